import type { Memory } from "../columns/memory.js";
import { NumberVector } from "../columns/vectors.js";

const MOST_ENTRIES = 1 << 16;
const TABLE_BITS = 18;
const MOST_PROBES = 32;

/** A dictionary pays if each value occurs this often. How often some repeat in the first rows tells if they will. */
const LEAST_USES = 4;
const TRIAL_ROWS = 4096;

/** Numbers the distinct values of a column by their bits, as a dictionary page needs them. Prices and ratings have few. */
export class DistinctNumbers {
  count = 0;
  readonly values: NumberVector;
  /** By row that is not null, the number of its value. */
  readonly ids: Int32Array;
  /** Each entry's number plus one. */
  #table: Int32Array;

  /** Undefined where the values repeat too seldom. */
  static of(memory: Memory, vector: NumberVector, rows: Int32Array): DistinctNumbers | undefined {
    if (rows.length < 2 * TRIAL_ROWS) return undefined;
    const most = Math.min(MOST_ENTRIES, Math.floor(rows.length / LEAST_USES));
    const distinct = new DistinctNumbers(memory, rows.at(-1)! + 1);
    // So many draws from `most` values would show this many different ones.
    const mostInTrial = Math.ceil(most * (1 - Math.exp(-TRIAL_ROWS / most)));
    for (let start = 0; start < rows.length; start += TRIAL_ROWS) {
      if (!distinct.#add(vector, rows.subarray(start, start + TRIAL_ROWS), start ? most : mostInTrial))
        return undefined;
    }
    return distinct.count > 0 ? distinct : undefined;
  }

  private constructor(memory: Memory, rows: number) {
    this.values = new NumberVector("long", memory, MOST_ENTRIES);
    this.ids = memory.integers(rows);
    this.#table = memory.integers(1 << TABLE_BITS).fill(0, 0, 1 << TABLE_BITS);
  }

  #add({ words, valid }: NumberVector, rows: Int32Array, most: number): boolean {
    const table = this.#table;
    const { ids } = this;
    const known = this.values.words;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index]!;
      if (valid[row] === 0) continue;
      const low = words[row << 1]!;
      const high = words[(row << 1) | 1]!;
      let slot = Math.imul(Math.imul(high, 0x85ebca6b) ^ low ^ (low >>> 15), 0x9e3779b1) >>> (32 - TABLE_BITS);
      let id = (table[slot]! - 1) | 0;
      for (let probes = 0; id >= 0 && (known[id << 1] !== low || known[(id << 1) | 1] !== high); probes++) {
        if (probes === MOST_PROBES) return false;
        slot = (slot + 1) & ((1 << TABLE_BITS) - 1);
        id = (table[slot]! - 1) | 0;
      }
      if (id < 0) {
        if (this.count === most) return false;
        table[slot] = (id = this.count++) + 1;
        known[id << 1] = low;
        known[(id << 1) | 1] = high;
      }
      ids[row] = id;
    }
    return true;
  }
}
