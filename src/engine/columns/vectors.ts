import { Dictionary } from "./dictionary.js";
import type { Memory } from "./memory.js";

export type Vector = NumberVector | TextVector;

const NUMBER_KINDS = ["long", "timestamp", "double", "float", "boolean"] as const;
export type NumberKind = (typeof NUMBER_KINDS)[number];

export function isNumberKind(type: string): type is NumberKind {
  return NUMBER_KINDS.includes(type as NumberKind);
}

const TWO_TO_32 = 2 ** 32;

/**
 * A column of fixed-width values, eight bytes a row: a 64-bit integer (microseconds for a timestamp, 0 or 1 for a
 * boolean) or a double. Whoever fills it sets `valid` for every row.
 */
export class NumberVector {
  readonly valid: Uint8Array;
  /** The low and the high half of each row. */
  readonly words: Int32Array;
  readonly doubles: Float64Array;
  readonly longs: BigInt64Array;

  constructor(
    readonly kind: NumberKind,
    memory: Memory,
    rows: number,
  ) {
    const buffer = memory.buffer(rows * 8);
    this.valid = new Uint8Array(memory.buffer(rows));
    this.words = new Int32Array(buffer);
    this.doubles = new Float64Array(buffer);
    this.longs = new BigInt64Array(buffer);
  }

  /** Sets a row to what DuckDB gave for `asVectorValue`. */
  set(row: number, value: bigint | number | null): void {
    if (typeof value === "bigint") this.longs[row] = value;
    else if (value !== null) this.doubles[row] = value;
    this.valid[row] = value === null ? 0 : 1;
  }

  fill(value: bigint, rows: number): this {
    this.longs.fill(value, 0, rows);
    this.valid.fill(1, 0, rows);
    return this;
  }

  /** `value` must be a safe integer. */
  setInteger(row: number, value: number): void {
    this.words[row * 2] = value;
    this.words[row * 2 + 1] = Math.floor(value / TWO_TO_32);
    this.valid[row] = 1;
  }

  /** Sets `units * scale + rest` exactly, even where that is no safe integer. */
  setScaled(row: number, units: number, scale: number, rest: number): void {
    const value = units * scale + rest;
    if (Math.abs(value) < 9e15) return this.setInteger(row, value);
    this.longs[row] = BigInt(units) * BigInt(scale) + BigInt(rest);
    this.valid[row] = 1;
  }

  setNulls(from: number, to: number): void {
    this.valid.fill(0, from, to);
  }

  /** The first null row from `from` and before `to`, or -1. */
  nextNull(from: number, to: number): number {
    // A native search costs a call, which does not pay where nulls are close together.
    for (const near = Math.min(to, from + 32); from < near; from++) if (this.valid[from] === 0) return from;
    const found = Buffer.from(this.valid.buffer, from, to - from).indexOf(0);
    return found < 0 ? -1 : from + found;
  }

  isNull(row: number): boolean {
    return this.valid[row] === 0;
  }

  hasNullAmong(rows: Int32Array): boolean {
    const { valid } = this;
    for (let index = 0; index < rows.length; index++) if (valid[rows[index]!] === 0) return true;
    return false;
  }

  /** Marks each of `rows` with 1 in `marks` if it is not null, lists those in `present`, and gives their number. */
  findPresent(rows: Int32Array, marks: Int32Array, present: Int32Array): number {
    const { valid } = this;
    let count = 0;
    for (let index = 0; index < rows.length; index++) {
      count = (count + (marks[index] = valid[(present[count] = rows[index]!)]!)) | 0;
    }
    return count;
  }
}

/** A column of byte strings: for each row, the number of a dictionary entry, or -1 for null. */
export class TextVector {
  readonly ids: Int32Array;

  constructor(
    readonly kind: "string" | "binary",
    memory: Memory,
    rows: number,
    readonly dictionary: Dictionary = new Dictionary(memory),
  ) {
    this.ids = memory.integers(rows);
  }

  /** Sets a row from a string. Quick where it is one of a few, as labels are. */
  setText(row: number, text: string | undefined): void {
    if (text !== this.#lastText) {
      this.#lastText = text;
      this.#lastId = text === undefined ? -1 : this.#idOf(text);
    }
    this.ids[row] = this.#lastId;
  }

  setNulls(from: number, to: number): void {
    this.ids.fill(-1, from, to);
  }

  nextNull(from: number, to: number): number {
    for (const near = Math.min(to, from + 32); from < near; from++) if (this.ids[from]! < 0) return from;
    const found = this.ids.subarray(from, to).indexOf(-1);
    return found < 0 ? -1 : from + found;
  }

  isNull(row: number): boolean {
    return this.ids[row]! < 0;
  }

  hasNullAmong(rows: Int32Array): boolean {
    const { ids } = this;
    for (let index = 0; index < rows.length; index++) if (ids[rows[index]!]! < 0) return true;
    return false;
  }

  findPresent(rows: Int32Array, marks: Int32Array, present: Int32Array): number {
    const { ids } = this;
    let count = 0;
    for (let index = 0; index < rows.length; index++) {
      count = (count + (marks[index] = ~ids[(present[count] = rows[index]!)]! >>> 31)) | 0;
    }
    return count;
  }

  #idOf(text: string): number {
    if (text.length > 32) return this.dictionary.addValue(text);
    let id = this.#shortTexts.get(text);
    if (id === undefined && this.#shortTexts.size < 256)
      this.#shortTexts.set(text, (id = this.dictionary.addValue(text)));
    return id ?? this.dictionary.addValue(text);
  }

  #shortTexts = new Map<string, number>();
  #lastText: string | undefined;
  #lastId = -1;
}

export function constantText(memory: Memory, rows: number, text: string): TextVector {
  const vector = new TextVector("string", memory, rows);
  vector.ids.fill(vector.dictionary.addValue(text), 0, rows);
  return vector;
}

/** The numbers of the rows below `count`, in order: all, or those whose entry in `marks` is from `least` to `most`. */
export function selectRows(memory: Memory, count: number, marks?: Uint8Array, least = 1, most = least): Int32Array {
  const rows = memory.integers(count);
  let selected = 0;
  for (let row = 0; row < count; row++) {
    if (marks === undefined || (marks[row]! >= least && marks[row]! <= most)) rows[selected++] = row;
  }
  return rows.subarray(0, selected);
}

/** Whether `row` is among `rows`, which are in order. */
export function hasRow(rows: Int32Array, row: number): boolean {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle]! < row) low = middle + 1;
    else high = middle;
  }
  return rows[low] === row;
}
