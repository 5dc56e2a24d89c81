import { assertFormat, FORMAT } from "./actions.js";
import type { DataFile, SideFile } from "./change.js";
import type { Snapshot } from "./snapshot.js";

export const RESTORABLE_DAYS = 30;
export const RESTORABLE_MS = RESTORABLE_DAYS * 86_400_000;

const KIND = "deleted";

/** When the table was dropped, in epoch milliseconds. */
export const DROPPED_AT = "table/droppedAt";

/** Which commit took some rows out of the table. */
export interface Deletion {
  jobId: string;
  version: number;
  /** In epoch milliseconds. */
  at: number;
}

/** Softly deleted rows. They are a data file like any other, kept as a side file, so a whole one moves without a copy. */
export interface DeletedFile extends DataFile {
  deletion: Deletion;
}

export function deletedSideFile({ path, size, rows, stats }: DataFile, { jobId, version, at }: Deletion): SideFile {
  return { path, size, kind: KIND, jobId, details: { format: FORMAT, rows, stats, version, at } };
}

export function deletedFiles({ sides }: Pick<Snapshot, "sides">): DeletedFile[] {
  return sides.flatMap(({ path, size, kind, jobId, details }) => {
    if (kind !== KIND) return [];
    const { format, rows, stats, version, at } = details as DataFile & Deletion & { format: number };
    assertFormat(format, `The deleted file ${path}`);
    return [{ path, size, rows, stats, deletion: { jobId, version, at } }];
  });
}

/** Whether any stored row, softly deleted or not, depends on the table's columns. */
export function holdsRows(snapshot: Snapshot): boolean {
  return snapshot.files.length > 0 || snapshot.sides.some(({ kind }) => kind === KIND);
}
