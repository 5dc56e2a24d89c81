import type { SideFile } from "../tables/change.js";
import type { Snapshot } from "../tables/snapshot.js";

/**
 * Rejects live beside a table's rows, in side files of two kinds that never change. A reject file has a row for each
 * error. A closure file lists the numbers of rejects that were resolved or dismissed.
 */
export const REJECTS_FOLDER = "_rejects";

const FORMAT = 1;

/** A file that is written and not yet committed. It holds `count` rejects, numbered from `from` up to `to`. */
export interface StagedFile {
  path: string;
  size: number;
  count: number;
  /** How many of them are warnings, which are never open. */
  warnings?: number;
  from: number;
  to: number;
}

/** A split counts its rejects, records and lines from its own start. These are added when its files are read. */
export interface Bases {
  number: number;
  record: number;
  line: number;
}

export const NO_BASES: Bases = { number: 0, record: 0, line: 0 };

export interface RejectFile extends StagedFile {
  /** The job that lists them. */
  jobId: string;
  ownerId: string;
  bases: Bases;
}

export interface ClosureFile extends StagedFile {
  state: "resolved" | "dismissed";
  /** The replay that resolved them. */
  by?: string;
}

/** The side file that lists these rejects under `jobId`, which is their owner or one of its replays. */
export function rejectSideFile(jobId: string, ownerId: string, staged: StagedFile, bases: Bases): SideFile {
  const { path, size, count, warnings, from, to } = staged;
  const range = { from: from + bases.number, to: to + bases.number };
  const details = { format: FORMAT, ownerId, bases, count, warnings, ...range };
  return { path, size, kind: "rejects", jobId, details };
}

export function closureSideFile(ownerId: string, { path, size, count, from, to, state, by }: ClosureFile): SideFile {
  return { path, size, kind: "closures", jobId: ownerId, details: { format: FORMAT, count, from, to, state, by } };
}

/** In source order. */
export function rejectFiles(snapshot: Snapshot, jobId: string): RejectFile[] {
  return filesOf<RejectFile>(snapshot, jobId, "rejects").sort((a, b) => a.from - b.from);
}

export function closureFiles(snapshot: Snapshot, ownerId: string): ClosureFile[] {
  return filesOf<ClosureFile>(snapshot, ownerId, "closures");
}

function filesOf<T extends StagedFile>(snapshot: Snapshot, jobId: string, kind: string): T[] {
  return snapshot.sideFiles(jobId, kind).map(({ path, size, details }) => {
    const { format, ...rest } = details as { format: number };
    if (format > FORMAT) throw new Error(`The rejects of job ${jobId} were stored by a later version of Tallyhouse.`);
    return { ...rest, path, size, jobId } as unknown as T;
  });
}
