import type { FilterReason } from "../../contract/tally.js";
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

/** Gathers what is found against the records of a batch, in any order. */
export class Findings {
  #all: Finding[] = [];
  /** By record, its place in `#all`, from 1. */
  #places: Int32Array;
  #inOrder = true;

  constructor(count: number) {
    this.#places = new Int32Array(count);
  }

  of(record: number): Finding {
    const place = this.#places[record]!;
    if (place > 0) return this.#all[place - 1]!;
    const finding: Finding = { record, errors: [], leftOutBy: undefined };
    this.#inOrder &&= record > (this.#all.at(-1)?.record ?? -1);
    this.#places[record] = this.#all.push(finding);
    return finding;
  }

  /** An error that only follows from one that the record already has is left out. */
  add(record: number, cause: SitedRule, value?: string): void {
    const finding = this.of(record);
    const { errors } = finding;
    if (errors.length === 0) finding.errors = [{ cause, value }];
    else if (!errors.some((error) => cause.followsFrom?.includes(error.cause.field!) || error.cause.unreadable)) {
      errors.push({ cause, value });
      errors.sort((a, b) => STAGES.indexOf(a.cause.stage) - STAGES.indexOf(b.cause.stage));
    }
  }

  inOrder(): Finding[] {
    return this.#inOrder ? this.#all : this.#all.toSorted((a, b) => a.record - b.record);
  }
}
