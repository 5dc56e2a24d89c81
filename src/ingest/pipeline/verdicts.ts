import { emptyTally, type FilterReason, type Tally } from "../../contract/tally.js";
import type { Finding } from "./findings.js";
import { stricter } from "./policy.js";

/** What becomes of a record. The first two give a row. */
export const ACCEPTED = 0;
export const WARNED = 1;
const KEPT = 2;
export const DISCARDED = 3;
const FILTERED = 4;
const REASONS: FilterReason[] = ["filterExpression", "interval", "rejectionPeriod", "tombstone"];

/** Why reading stops at a record: it is one more than the job tolerates, or its error's policy is `fail`. */
export type Stop = "limit" | "policy";

export interface Judgement {
  /** By record, for those before `end`. */
  verdicts: Uint8Array;
  /** Records from here on come after the one that stopped the job. They count as not read. */
  end: number;
  stop?: Stop;
  /** The records that are warned, kept or discarded. */
  bad: Finding[];
}

/** Applies the job's policies to a batch of `count` records, of which `allowance` more may be bad. */
export function decide(findings: Finding[], count: number, allowance: number): Judgement {
  const verdicts = new Uint8Array(count);
  const bad: Finding[] = [];
  for (const finding of findings) {
    const { record, errors, leftOutBy } = finding;
    // A record that is left out is not judged by its other fields, but the filter cannot be trusted on a bad one.
    const misled =
      leftOutBy === "filterExpression" && errors.some(({ cause }) => cause.ofFilter && cause.policy !== "null");
    if (leftOutBy && !misled) {
      verdicts[record] = FILTERED + REASONS.indexOf(leftOutBy);
      continue;
    }
    let policy = errors[0]!.cause.policy;
    for (let index = 1; index < errors.length; index++) policy = stricter(policy, errors[index]!.cause.policy);
    const stop = bad.push(finding) > allowance ? "limit" : policy === "fail" ? "policy" : undefined;
    verdicts[record] = stop || policy === "keep" ? KEPT : policy === "discard" ? DISCARDED : WARNED;
    if (stop) return { verdicts, end: record + 1, stop, bad };
  }
  return { verdicts, end: count, bad };
}

export function isFiltered(verdict: number): boolean {
  return verdict >= FILTERED;
}

/** The tally of records `from` to `to`, which the reader counted. It leaves rows and bytes to the caller. */
export function tallyOf(verdicts: Uint8Array, from: number, to: number): Tally {
  const counts = countVerdicts(verdicts, from, to);
  const filtered = REASONS.map((reason, index) => [reason, counts[FILTERED + index]!] as const).filter(
    ([, count]) => count > 0,
  );
  return {
    ...emptyTally(),
    numRowsRead: to - from,
    numRowsProcessed: counts[ACCEPTED]!,
    numRowsProcessedWithWarning: counts[WARNED]!,
    numRowsSkippedByError: counts[KEPT]! + counts[DISCARDED]!,
    numRowsSkippedByFilter: filtered.reduce((sum, [, count]) => sum + count, 0),
    filteredBy: Object.fromEntries(filtered),
  };
}

function countVerdicts(verdicts: Uint8Array, from: number, to: number): Int32Array {
  const counts = new Int32Array(FILTERED + REASONS.length);
  let accepted = 0;
  for (let record = from; record < to; record++) {
    if (verdicts[record] === ACCEPTED) accepted++;
    else counts[verdicts[record]!]!++;
  }
  return counts.fill(accepted, ACCEPTED, ACCEPTED + 1);
}
