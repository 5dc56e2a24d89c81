import type { ValueType } from "../../contract/values.js";
import { Memory, type Bytes } from "../../engine/columns/memory.js";
import { NumberVector } from "../../engine/columns/vectors.js";
import { plainBoolean, plainDouble, plainLong, plainTimestamp } from "../text/shortcuts.js";

export const CANDIDATES = ["long", "double", "boolean", "timestamp"] as const;
export type Candidate = (typeof CANDIDATES)[number];

/** No text that starts otherwise converts to any candidate. */
const WORTH_ASKING = /^\s*([-+]?\.?\d|true|false)/i;
const WHOLE_NUMBER = /^\s*[-+]?\d+\s*$/;
/** Postal codes, account numbers and telephone numbers: a number would lose what they start with. */
const CODE = /^\s*([-+]?0\d|\+\d{7})/;

const probe = new NumberVector("double", new Memory(), 1);

/** What the sampled values of one field say about its type. */
export class Evidence {
  filled = 0;
  /** Values that JSON marks as strings, or as objects and arrays. */
  quoted = 0;
  nested = 0;
  /** Values that are not plain, with how often each occurs, for `convert` to judge. */
  readonly doubts = new Map<string, number>();

  #fits = { number: 0, boolean: 0, timestamp: 0 };
  #hasFraction = false;
  #changesAsNumber = false;
  #changesAsDouble = false;

  /** Weighs a value that occurs `count` times. `point` is the decimal separator. */
  add({ bytes, view }: Bytes, start: number, end: number, count: number, point: string): void {
    if (start === end) return;
    this.filled += count;
    const first = bytes[start] === 0x2d ? start + 1 : start;
    const leadingZero = bytes[first] === 0x30 && first + 1 < end && (bytes[first + 1]! - 0x30) >>> 0 < 10;
    if (plainLong(bytes, start, end, probe, 0)) {
      this.#addWhole(count, leadingZero, end - first > 15 && !survivesAsDouble(probe.longs[0]!));
    } else if (plainDouble(bytes, start, end, probe, 0, point.charCodeAt(0))) this.#addFraction(count, leadingZero);
    else if (plainTimestamp(bytes, start, end, probe, 0)) this.#fits.timestamp += count;
    else if (plainBoolean(view, start, end, probe, 0)) this.#fits.boolean += count;
    else if (bytes[start]! <= 0x39 || end - start < 10) {
      const text = bytes.toString("utf8", start, end);
      const spelt = point === "." ? text : text.replace(/[.,]/g, (mark) => (mark === "," ? "." : ","));
      if (WORTH_ASKING.test(text)) this.doubts.set(spelt, (this.doubts.get(spelt) ?? 0) + count);
    }
  }

  /** Weighs a doubt, given the first candidate that it converts to. */
  settle(text: string, fits: Candidate | undefined): void {
    const count = this.doubts.get(text)!;
    if (WHOLE_NUMBER.test(text)) {
      this.#addWhole(count, CODE.test(text) || fits !== "long", !survivesAsDouble(BigInt(text)));
    } else if (fits === "long" || fits === "double") this.#addFraction(count, CODE.test(text));
    else if (fits) this.#fits[fits] += count;
  }

  /** The type that nearly all values have, provided that it changes none of them. */
  conclude(): ValueType {
    const { filled } = this;
    const isUsual = (count: number): boolean =>
      count > 0 && (count >= filled * 0.95 || (filled >= 5 && count === filled - 1));
    if (isUsual(this.nested)) return "json";
    if (isUsual(this.#fits.timestamp)) return "timestamp";
    // A writer that quotes "123" or "true" means text.
    if (this.quoted * 2 > filled) return "string";
    if (isUsual(this.#fits.boolean)) return "boolean";
    if (!isUsual(this.#fits.number) || this.#changesAsNumber) return "string";
    return !this.#hasFraction ? "long" : this.#changesAsDouble ? "string" : "double";
  }

  #addWhole(count: number, changesAsNumber: boolean, changesAsDouble: boolean): void {
    this.#fits.number += count;
    this.#changesAsNumber ||= changesAsNumber;
    this.#changesAsDouble ||= changesAsDouble;
  }

  #addFraction(count: number, changesAsNumber: boolean): void {
    this.#fits.number += count;
    this.#hasFraction = true;
    this.#changesAsNumber ||= changesAsNumber;
  }
}

function survivesAsDouble(value: bigint): boolean {
  return Number.isFinite(Number(value)) && BigInt(Number(value)) === value;
}
