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

/** The number that the job's next reject gets. */
export function nextNumber(snapshot: Snapshot, jobId: string): number {
  return Math.max(rejectFiles(snapshot, jobId).at(-1)?.to ?? 0, supersededBelow(snapshot, jobId));
}

function supersededMark(ownerId: string): string {
  return `superseded/${ownerId}`;
}

function undoneMark(ownerId: string): string {
  return `undone/${ownerId}`;
}

/** Every mark that the job's rejects may have. */
export function rejectMarks(ownerId: string): string[] {
  return [supersededMark(ownerId), undoneMark(ownerId)];
}

export function supersededBelow(snapshot: Snapshot, ownerId: string): number {
  return (snapshot.marks[supersededMark(ownerId)] as number | undefined) ?? 0;
}

/** The marks with which a commit supersedes every reject that the job has so far. */
export function supersede(snapshot: Snapshot, ownerId: string): Record<string, number> {
  const next = nextNumber(snapshot, ownerId);
  return next > supersededBelow(snapshot, ownerId) ? { [supersededMark(ownerId)]: next } : {};
}

/** As `supersede`, but so that `reinstate` can take it back. */
export function supersedeByUndo(snapshot: Snapshot, ownerId: string): Record<string, unknown> {
  const marks = supersede(snapshot, ownerId);
  const to = marks[supersededMark(ownerId)];
  return to === undefined
    ? {}
    : { ...marks, [undoneMark(ownerId)]: { from: supersededForGood(snapshot, ownerId), to } };
}

/** The rejects below this number stay superseded whatever is restored, since their records were read again. */
export function supersededForGood(snapshot: Snapshot, ownerId: string): number {
  const below = supersededBelow(snapshot, ownerId);
  const undone = snapshot.marks[undoneMark(ownerId)] as { from: number; to: number } | undefined;
  return undone?.to === below ? undone.from : below;
}

/** The marks with which a commit gives the rejects of an undone job the states that they had before. */
export function reinstate(snapshot: Snapshot, ownerId: string): Record<string, unknown> {
  const from = supersededForGood(snapshot, ownerId);
  if (from === supersededBelow(snapshot, ownerId)) return {};
  return { [supersededMark(ownerId)]: from, [undoneMark(ownerId)]: null };
}

/** Changes whenever the state of one of the owner's rejects does. A commit that closes rejects checks that it has not. */
export function stateStamp(snapshot: Snapshot, ownerId: string): string {
  const closures = closureFiles(snapshot, ownerId);
  const closed = closures.reduce((sum, { count }) => sum + count, 0);
  const closers = [...new Set(closures.map(({ by }) => by ?? "dismissal"))].sort();
  return [supersededBelow(snapshot, ownerId), closed, ...closers].join();
}
