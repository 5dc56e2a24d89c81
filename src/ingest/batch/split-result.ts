import { sumTallies, type Tally } from "../../contract/tally.js";
import type { PartReport } from "../../formats/format.js";
import type { StagedFile } from "../../rejects/files.js";
import type { DataFile } from "../../tables/change.js";
import type { CauseCount } from "../pipeline/causes.js";
import type { Stop } from "../pipeline/verdicts.js";

export interface PartResult extends Omit<PartReport, "error"> {
  input: number;
  tally: Tally;
  error?: string;
}

/** What a split has read and staged, as plain JSON. Every file that it names is in storage. */
export interface SplitResult {
  /** A run is planned once, unless Redis loses the plan while a worker still follows it. */
  planId: string;
  /** Until then, this is how far it has got. */
  done: boolean;
  parts: PartResult[];
  files: DataFile[];
  rejects: StagedFile[];
  resolved: StagedFile[];
  causes: CauseCount[];
  /** Why it stopped early, at its last record. */
  stop?: Stop;
  /** Fields by name: those found beyond the recipe's, those that the source had at all, and those that nothing reads. */
  late: string[];
  seen: string[];
  ignored: string[];
  /** The columns that have a value in some row. */
  filled: string[];
}

export function tallyOfSplits(results: Pick<SplitResult, "parts">[]): Tally {
  return sumTallies(results.flatMap(({ parts }) => parts.map(({ tally }) => tally)));
}
