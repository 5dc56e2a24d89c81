import type { FilterReason } from "../../contract/tally.js";
import type { Memory } from "../../engine/columns/memory.js";
import type { RecordError } from "../../rejects/reject.js";
import type { SitedRule } from "./rules.js";

const STAGES = ["parse", "transform", "check", "load"];

/** What is known against a record. */
export interface Finding {
  record: number;
  /** In the order of the stages. */
  errors: RecordError<SitedRule>[];
  leftOutBy?: FilterReason;
}

const NO_ERRORS: Finding["errors"] = [];

/**
 * Gathers what is found against the records of a batch, in any order. Records that went wrong alike share one list of
 * errors, which is never changed: a batch may have no other records, and each object that it keeps costs.
 */
export class Findings {
  #all: Finding[] = [];
  /** By record, its place in `#all`, from 1. */
  #places: Int32Array;

  constructor(memory: Memory, count: number) {
    this.#places = memory.integers(count).subarray(0, count).fill(0);
  }

  of(record: number): Finding {
    const place = this.#places[record]!;
    if (place > 0) return this.#all[place - 1]!;
    const finding: Finding = { record, errors: NO_ERRORS, leftOutBy: undefined };
    this.#places[record] = this.#all.push(finding);
    return finding;
  }

  /** An error that only follows from one that the record already has is left out. */
  add(record: number, errors: Finding["errors"]): void {
    const finding = this.of(record);
    const earlier = finding.errors;
    if (earlier.length === 0) finding.errors = errors;
    else if (!earlier.some(({ cause }) => cause.unreadable || errors[0]!.cause.followsFrom?.includes(cause.field!))) {
      finding.errors = [...earlier, ...errors].sort(
        (a, b) => STAGES.indexOf(a.cause.stage) - STAGES.indexOf(b.cause.stage),
      );
    }
  }

  inOrder(): Finding[] {
    const all = this.#all;
    if (all.length * 16 < this.#places.length) return all.toSorted((a, b) => a.record - b.record);
    const ordered: Finding[] = [];
    for (const place of this.#places) if (place > 0) ordered.push(all[place - 1]!);
    return ordered;
  }
}
