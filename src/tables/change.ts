import type { Tally } from "../contract/tally.js";
import type { TableDefinition } from "./definition.js";
import type { FileStats, TimeRange } from "./stats.js";

export interface DataFile {
  /** Relative to the table, from `newFilePath`. */
  path: string;
  size: number;
  rows: number;
  stats: FileStats;
}

/** A file of our own that is committed together with the rows, such as a job's rejects. The table only keeps it live. */
export interface SideFile {
  path: string;
  size: number;
  kind: string;
  jobId: string;
  /** Plain JSON. It stays in memory, so keep it small. */
  details: unknown;
}

/** The one entry in which an attempt ends. */
export interface Receipt {
  jobId: string;
  attempt: number;
  state: "completed" | "failed" | "canceled" | "suspended";
  /** ISO 8601. */
  finishedAt: string;
  tally: Tally;
  /** Of the input files whose content the table now holds. */
  loadedDigests?: string[];
  /** Plain JSON, of any size. Only `readReceipt` reads it. */
  details: unknown;
}

/** What a snapshot remembers of a job's latest receipt. `version` is that of the entry which holds the whole. */
export type Ending = Omit<Receipt, "tally" | "details"> & { version: number; rows: number };

/** Whether this attempt is over. A job that has completed has loaded its input, so no later attempt may load it again. */
export function endsAttempt(ending: Pick<Receipt, "attempt" | "state">, attempt: number): boolean {
  return ending.attempt >= attempt || ending.state === "completed";
}

/** Everything that one commit does. */
export interface Change {
  /** A word for the table's history, such as `WRITE`. */
  operation: string;
  /** The attempt that writes. `tally` counts this commit alone, and must be there if `add` is. */
  by?: { jobId: string; attempt: number; tally?: Tally };
  receipt?: Receipt;
  /** The commit numbers it, and leaves it out if nothing in it is new. */
  definition?: TableDefinition;
  /** New rows. */
  add?: DataFile[];
  /** Rows that no record of this commit stands for: what a rewrite keeps of the files that it removes. */
  keep?: DataFile[];
  remove?: readonly { path: string }[];
  /** Set where `keep` holds exactly the rows of `remove`, so that readers which follow the log can skip the entry. */
  dataChange?: false;
  /** Set by a replace, delete or restore: every row that it adds or removes is in one of these. */
  touched?: TimeRange[];
  /** By the job that wrote them, how many rows it takes out of the table. Below zero where it brings them back. */
  removedRows?: Record<string, number>;
  addSide?: SideFile[];
  removeSide?: readonly { path: string }[];
  /** Jobs whose endings `archiveEnding` has stored, and which snapshots may now forget. */
  archive?: string[];
  /** Small lasting state as plain JSON, such as a stream's positions. Null removes a mark; those not named stay. */
  marks?: Record<string, unknown>;
  /** From now on, files staged before this time (epoch milliseconds) cannot be committed. */
  cutoff?: number;
  /** Drops the table for good. From then on it takes only changes that say so again, as its clean-up does. */
  dropped?: true;
}

/** The table is no longer as the writer found it. Nothing was committed. */
export class Conflict extends Error {
  override readonly name: string = "Conflict";
}

export class TableDropped extends Conflict {
  override readonly name = "TableDropped";
}

/** The writer is fenced: its attempt, or a later one, has a receipt. */
export class AttemptEnded extends Error {
  override readonly name = "AttemptEnded";

  constructor(readonly ending: Ending) {
    super(`Attempt ${ending.attempt} of job ${ending.jobId} has already ended as ${ending.state}.`);
  }
}

export function totalRows(files: readonly DataFile[]): number {
  return files.reduce((sum, file) => sum + file.rows, 0);
}

export function totalBytes(files: readonly { size: number }[]): number {
  return files.reduce((sum, file) => sum + file.size, 0);
}

/** One change that does what all of these do. Their files and marks add up; of anything else, the last one's stands. */
export function combined(first: Change, ...others: Partial<Change>[]): Change {
  const parts = [first, ...others];
  return {
    ...(Object.assign({}, ...parts) as Change),
    keep: parts.flatMap(({ keep = [] }) => keep),
    remove: parts.flatMap(({ remove = [] }) => remove),
    addSide: parts.flatMap(({ addSide = [] }) => addSide),
    removeSide: parts.flatMap(({ removeSide = [] }) => removeSide),
    marks: Object.fromEntries(parts.flatMap(({ marks = {} }) => Object.entries(marks))),
  };
}

/** Runs of files, in order, each of which ends once it has this many bytes. */
export function inGroups<File extends { size: number }>(files: readonly File[], bytes: number): File[][] {
  const groups: File[][] = [];
  let filled = Infinity;
  for (const file of files) {
    if (filled >= bytes) {
      groups.push([]);
      filled = 0;
    }
    groups.at(-1)!.push(file);
    filled += file.size;
  }
  return groups;
}
