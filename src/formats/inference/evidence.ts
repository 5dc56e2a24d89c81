import type { ValueType } from "../../contract/values.js";
import { Memory, type Bytes } from "../../engine/columns/memory.js";
import { NumberVector } from "../../engine/columns/vectors.js";
import { respellNumber } from "../csv/number-spelling.js";
import type { SampledField } from "../format.js";
import type { Layout } from "../text/layout.js";
import { plainBoolean, plainDouble, plainLong, plainTimestamp } from "../text/shortcuts.js";
import { spellingOfTime } from "./dates.js";
import { NULL_MARKERS } from "./null-markers.js";
import { NumberEvidence } from "./number-evidence.js";
import { TimeEvidence } from "./time-evidence.js";

export const CANDIDATES = ["long", "double", "boolean", "timestamp"] as const;
export type Candidate = (typeof CANDIDATES)[number];

/** No other text converts to any candidate. */
const WORTH_ASKING = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$|^\d{4}-\d\d-\d\d/i;
const LONGEST_MARKER = 6;
const LONGEST_VALUE = 400;

const probe = new NumberVector("double", new Memory(), 1);

/** What the sampled values of one field say about its type. */
export class Evidence {
  /** Values that JSON marks as strings, or as objects and arrays. */
  quoted = 0;
  nested = 0;
  /** Values that are not plain, with how often each occurs, for `convert` to judge. */
  readonly doubts = new Map<string, number>();
  /** Likewise, the cells that may stand for null. */
  readonly markers = new Map<string, number>();

  #values = 0;
  #booleans = 0;
  #numbers = new NumberEvidence();
  #times = new TimeEvidence();

  /** Weighs a value that occurs `count` times. */
  add({ bytes, view }: Bytes, start: number, end: number, count: number, layout: Layout): void {
    if (start === end) return;
    this.#values += count;
    const first = bytes[start] === 0x2d ? start + 1 : start;
    const leadingZero = bytes[first] === 0x30 && first + 1 < end && (bytes[first + 1]! - 0x30) >>> 0 < 10;
    const point = (layout.decimalSeparator ?? ".").charCodeAt(0);
    if (plainLong(bytes, start, end, probe, 0)) this.#numbers.addWhole(probe.longs[0]!, count, leadingZero);
    else if (plainDouble(bytes, start, end, probe, 0, point))
      this.#numbers.addFraction(probe.doubles[0]!, count, leadingZero);
    else if (plainTimestamp(view, start, end, probe, 0)) this.#times.iso += count;
    else if (plainBoolean(view, start, end, probe, 0)) this.#booleans += count;
    else if (end - start <= LONGEST_MARKER || (end - start <= LONGEST_VALUE && hasEarlyDigit(bytes, start, end)))
      this.#addText(bytes.toString("utf8", start, end), count, layout);
  }

  #addText(text: string, count: number, layout: Layout): void {
    const isCell = layout.format === "csv";
    if (isCell && layout.nullValues === undefined && NULL_MARKERS.has(text)) return tally(this.markers, text, count);
    const spelt = isCell ? respellNumber(text, layout) : text;
    if (spelt !== undefined && WORTH_ASKING.test(spelt)) {
      if (spelt !== text) this.#numbers.noteRespelt(text, layout);
      tally(this.doubts, spelt, count);
    } else if (!this.#times.add(spellingOfTime(text), count)) this.#numbers.addMiss(text, count, isCell);
  }

  /** Weighs a doubt, given the first candidate that it converts to. */
  settle(text: string, fits: Candidate | undefined): void {
    const count = this.doubts.get(text)!;
    if (fits === "timestamp") this.#times.iso += count;
    else if (!this.#numbers.addText(text, count, fits)) this.#times.add(spellingOfTime(text), count);
  }

  /** The type that nearly all values have, provided that it changes none of them. `nulls` are not counted as values. */
  conclude(nulls: string[] = []): Omit<SampledField, "name"> {
    const filled = nulls.reduce((sum, marker) => sum - (this.markers.get(marker) ?? 0), this.#values);
    const isUsual = (count: number): boolean =>
      count > 0 && (count >= filled * 0.95 || (filled >= 5 && count === filled - 1));
    const of = (type: ValueType, more?: Partial<SampledField>): Omit<SampledField, "name"> => ({
      type,
      filled,
      ...more,
    });
    if (isUsual(this.nested)) return of("json");
    if (isUsual(this.#times.iso)) return of("timestamp");
    if (isUsual(this.#times.count)) return of("string", { times: this.#times.conclude() });
    const { type, ...numbers } = this.#numbers.conclude(filled, isUsual);
    // A writer that quotes "123" or "true" means text.
    if (this.quoted * 2 > filled) {
      const doubt = type === "string" ? undefined : ({ kind: "quoted", misses: this.quoted } as const);
      return of("string", { epoch: numbers.epoch, doubt });
    }
    if (isUsual(this.#booleans)) return of("boolean");
    const misses = filled - this.#times.count;
    return misses * 2 < filled ? of("string", { doubt: { kind: "some times", misses } }) : of(type, numbers);
  }
}

/** Every number and time that is worth a closer look has one, as in `Wednesday, September 3`. */
function hasEarlyDigit(bytes: Uint8Array, start: number, end: number): boolean {
  for (let position = start; position < Math.min(end, start + 24); position++)
    if ((bytes[position]! - 0x30) >>> 0 < 10) return true;
  return false;
}

function tally(counts: Map<string, number>, text: string, count: number): void {
  counts.set(text, (counts.get(text) ?? 0) + count);
}
