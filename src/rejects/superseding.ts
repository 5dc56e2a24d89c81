import type { Snapshot } from "../tables/snapshot.js";
import { closureFiles, rejectFiles } from "./files.js";

// A job's rejects are superseded by one mark in its table's log: the number below which none stands for a record.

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
