import assert from "node:assert";
import type { Schemas } from "./schemas.js";

export type FilterReason = keyof Schemas["FilteredBy"];

type Totals = Schemas["Totals"];

/** What became of some records. `numRowsRead` is counted by the reader, never derived from the others. */
export interface Tally extends Totals {
  filteredBy: Partial<Record<FilterReason, number>>;
}

export function emptyTally(): Tally {
  return {
    numRowsRead: 0,
    numRowsProcessed: 0,
    numRowsProcessedWithWarning: 0,
    numRowsSkippedByError: 0,
    numRowsSkippedByFilter: 0,
    numRowsPersisted: 0,
    numBytesProcessed: 0,
    filteredBy: {},
  };
}

export function sumTallies(tallies: Iterable<Tally>): Tally {
  const sum = emptyTally();
  for (const { filteredBy, ...totals } of tallies) {
    for (const name of Object.keys(totals) as (keyof typeof totals)[]) sum[name] += totals[name];
    for (const reason of Object.keys(filteredBy) as FilterReason[]) {
      sum.filteredBy[reason] = (sum.filteredBy[reason] ?? 0) + filteredBy[reason]!;
    }
  }
  return sum;
}

/** Records that became, or went into, a row. */
export function accepted(tally: Totals): number {
  return tally.numRowsProcessed + tally.numRowsProcessedWithWarning;
}

/** Records that count against a job's error limits. */
export function bad(tally: Totals): number {
  return tally.numRowsSkippedByError + tally.numRowsProcessedWithWarning;
}

export function assertBalanced(tally: Tally): void {
  const accounted = accepted(tally) + tally.numRowsSkippedByError + tally.numRowsSkippedByFilter;
  assert.equal(accounted, tally.numRowsRead, `The tally does not add up: ${JSON.stringify(tally)}`);
}
