import { isDeepStrictEqual } from "node:util";
import type { Stores } from "../../catalog/stores.js";
import { emptyTally, type Tally } from "../../contract/tally.js";
import type { Positions, TopicPosition } from "../../sources/streams/stream.js";
import { Conflict, TableDropped } from "../../tables/change.js";
import { readReceipt } from "../../tables/read.js";
import type { Snapshot } from "../../tables/snapshot.js";
import type { Attempt } from "../batch/plan.js";

// What a table's log remembers of its stream, in marks that each commit moves together with its rows.

const FORMAT = 1;
const PROGRESS_MARK = "stream";

/** How far the table's latest stream has got. */
export interface Progress {
  jobId: string;
  attempt: number;
  /** Of all the job's attempts. */
  tally: Tally;
  /** How many bad records this attempt has had, and how its latest records went. */
  bad: number;
  recent: { read: number; bad: number }[];
  /** When the job last had a bad record, in epoch milliseconds. */
  lastBadAt?: number;
}

function readMark<T>(snapshot: Snapshot, name: string): T | undefined {
  if (snapshot.marks[name] === undefined) return undefined;
  const { format, ...content } = snapshot.marks[name] as { format: number };
  if (format > FORMAT) throw new Error("This table's stream was run by a later version of Tallyhouse.");
  return content as T;
}

/** Whether the job has committed where it starts. */
export function hasBegun(snapshot: Snapshot, jobId: string): boolean {
  return readMark<Progress>(snapshot, PROGRESS_MARK)?.jobId === jobId;
}

/** A new attempt goes on with the job's totals, and counts towards its limits from zero. */
export async function progressOf(
  stores: Stores,
  { jobId, attempt, table }: Attempt,
  snapshot: Snapshot,
): Promise<Progress> {
  const saved = readMark<Progress>(snapshot, PROGRESS_MARK);
  const fresh = { jobId, attempt, bad: 0, recent: [] };
  if (saved?.jobId === jobId) return saved.attempt === attempt ? saved : { ...saved, ...fresh };
  return { ...fresh, tally: (await readReceipt(stores, table, jobId))?.tally ?? emptyTally() };
}

export function progressMarks(progress: Progress): Record<string, unknown> {
  return { [PROGRESS_MARK]: { format: FORMAT, ...progress } };
}

/** Offsets belong to the pair of table and topic, so they outlast the job that saved them. */
export function positionsOf(snapshot: Snapshot, family: string): Positions {
  const prefix = `offsets/${family}/`;
  const names = Object.keys(snapshot.marks).filter((name) => name.startsWith(prefix));
  return new Map(names.map((name) => [name.slice(prefix.length), readMark<TopicPosition>(snapshot, name)!]));
}

/** The marks of the topics that have moved. */
export function positionMarks(family: string, before: Positions, after: Positions): Record<string, unknown> {
  const moved = [...after].filter(([topic, position]) => position !== before.get(topic));
  return Object.fromEntries(
    moved.map(([topic, position]) => [`offsets/${family}/${topic}`, { format: FORMAT, ...position }]),
  );
}

/** The precondition of a stream's commit. Of two workers that have read the same messages, only one gets past it. */
export function requireUnmoved(known: Snapshot, current: Snapshot, family: string): void {
  if (current.version === known.version) return;
  if (current.dropped) throw new TableDropped(`The table "${current.definition.name}" was dropped.`);
  const stateOf = (snapshot: Snapshot): unknown => [snapshot.marks[PROGRESS_MARK], positionsOf(snapshot, family)];
  if (!isDeepStrictEqual(stateOf(known), stateOf(current))) throw new Conflict("The stream's offsets were moved.");
  if (current.definition.version !== known.definition.version) throw new Conflict("The table's columns have changed.");
}
