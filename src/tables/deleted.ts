import { assertFormat, FORMAT } from "./actions.js";
import type { DataFile, SideFile } from "./change.js";
import type { Snapshot } from "./snapshot.js";
import type { TimeRange } from "./stats.js";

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
  /** All the time that it emptied. An undo has none, since it takes one job's rows and leaves those beside them. */
  ranges?: TimeRange[];
}

/** Softly deleted rows. They are a data file like any other, kept as a side file, so a whole one moves without a copy. */
export interface DeletedFile extends DataFile {
  deletion: Deletion;
}

export function deletedSideFile({ path, size, rows, stats }: DataFile, { jobId, ...deletion }: Deletion): SideFile {
  return { path, size, kind: KIND, jobId, details: { format: FORMAT, rows, stats, ...deletion } };
}

export function deletedFiles({ sides }: Pick<Snapshot, "sides">): DeletedFile[] {
  return sides.flatMap(({ path, size, kind, jobId, details }) => {
    if (kind !== KIND) return [];
    const { format, rows, stats, ...deletion } = details as Pick<DataFile, "rows" | "stats"> &
      Deletion & { format: number };
    assertFormat(format, `The deleted file ${path}`);
    return [{ path, size, rows, stats, deletion: { ...deletion, jobId } }];
  });
}

/** Whether any stored row, softly deleted or not, depends on the table's columns. */
export function holdsRows(snapshot: Snapshot): boolean {
  return snapshot.files.length > 0 || snapshot.sides.some(({ kind }) => kind === KIND);
}
