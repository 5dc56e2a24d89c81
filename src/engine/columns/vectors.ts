import { Dictionary } from "./dictionary.js";
import type { Memory } from "./memory.js";

export type Vector = NumberVector | TextVector;
export type NumberKind = "long" | "timestamp" | "double" | "float" | "boolean";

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

  /** Sets the mark of each row that is null. */
  markNulls(marks: Uint8Array): void {
    for (let row = this.valid.indexOf(0); row >= 0 && row < marks.length; row = this.valid.indexOf(0, row + 1))
      marks[row] = 1;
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

  /** Sets a row from a string. Quick where it repeats the one before, as labels do. */
  setText(row: number, text: string | undefined): void {
    if (text !== this.#lastText) {
      this.#lastText = text;
      this.#lastId = text === undefined ? -1 : this.dictionary.addValue(text);
    }
    this.ids[row] = this.#lastId;
  }

  setNulls(from: number, to: number): void {
    this.ids.fill(-1, from, to);
  }

  markNulls(marks: Uint8Array): void {
    for (let row = 0; row < marks.length; row++) if (this.isNull(row)) marks[row] = 1;
  }

  isNull(row: number): boolean {
    return this.ids[row]! < 0;
  }

  #lastText: string | undefined;
  #lastId = -1;
}

export function constantText(memory: Memory, rows: number, text: string): TextVector {
  const vector = new TextVector("string", memory, rows);
  vector.ids.fill(vector.dictionary.addValue(text), 0, rows);
  return vector;
}

/** The numbers of the rows below `count` that pass `test`, in order. */
export function selectRows(memory: Memory, count: number, test: (row: number) => boolean = () => true): Int32Array {
  const rows = memory.integers(count);
  let selected = 0;
  for (let row = 0; row < count; row++) if (test(row)) rows[selected++] = row;
  return rows.subarray(0, selected);
}
