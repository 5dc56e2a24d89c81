import type { Dictionary } from "../../engine/columns/dictionary.js";
import type { NumberVector } from "../../engine/columns/vectors.js";
import { plainTimestamp, POWERS_OF_TEN } from "./shortcuts.js";
import { DIGITS_AT, HAS_DIGITS, isEscaped, KIND_BITS, NULL } from "./tokens.js";

// Each function moves tokens into the rows from `row` on, and gives the first row that it leaves, or `to`. The token of
// row 0 would be at `base`. They call nothing that is not inlined, so that V8 keeps their state in registers.

export function copyLongs(tokens: Int32Array, base: number, vector: NumberVector, row: number, to: number): number {
  const { words, valid } = vector;
  for (row |= 0, to |= 0, base |= 0; row < to; row++) {
    const word = row << 1;
    const token = (base + word) | 0;
    const shape = tokens[(token + 1) | 0]!;
    const present = hasDigits(shape);
    if ((isOther(shape, present) | (tokens[(token + DIGITS_AT + 1) | 0]! & (0 - present))) !== 0) break;
    const digits = tokens[(token + DIGITS_AT) | 0]!;
    words[word] = digits;
    words[word | 1] = digits >> 31;
    valid[row] = present;
  }
  return row;
}

export function copyDoubles(tokens: Int32Array, base: number, vector: NumberVector, row: number, to: number): number {
  const { doubles, valid } = vector;
  for (row |= 0, to |= 0, base |= 0; row < to; row++) {
    const token = (base + (row << 1)) | 0;
    const shape = tokens[(token + 1) | 0]!;
    const present = hasDigits(shape);
    if (isOther(shape, present) !== 0) break;
    doubles[row] = tokens[(token + DIGITS_AT) | 0]! / POWERS_OF_TEN[tokens[(token + DIGITS_AT + 1) | 0]! & 15]!;
    valid[row] = present;
  }
  return row;
}

// Nulls come in no order, and a branch on each would cost more than storing a value that nobody reads.

function hasDigits(shape: number): number {
  return (shape & HAS_DIGITS) >> 3;
}

/** Not 0 for a token that is neither digits nor null. */
function isOther(shape: number, digits: number): number {
  return (shape >> 1) & (digits - 1);
}

const SHORT = 12;
const MOST_PROBES = 4;

/** By length, which bytes of three words are a short text's. */
const MASKS = Int32Array.from({ length: (SHORT + 1) * 4 }, (_, index) => {
  const bytes = (index >> 2) - (index & 3) * 4;
  return bytes >= 4 ? -1 : bytes <= 0 ? 0 : 2 ** (bytes * 8) - 1;
});

/** Remembers the ids of short texts in front of their dictionary, as three words, then the id beside the length. */
export class ShortTexts {
  #recent = new Int32Array(4 * 64).fill(-1);
  /** Where the text that ended the last copy belongs, if it was short. */
  #missed = -1;

  copyKnown(view: DataView, tokens: Int32Array, base: number, ids: Int32Array, row: number, to: number): number {
    const recent = this.#recent;
    const mask = (recent.length - 4) | 0;
    this.#missed = -1;
    for (row |= 0, to |= 0, base |= 0; row < to; row++) {
      const token = (base + (row << 1)) | 0;
      const shape = tokens[(token + 1) | 0]!;
      if (shape <= NULL) {
        ids[row] = -1;
        continue;
      }
      const length = shape >> KIND_BITS;
      if (length > SHORT || isEscaped(shape)) break;
      const start = tokens[token]!;
      const a = view.getInt32(start, true) & MASKS[length << 2]!;
      const b = view.getInt32((start + 4) | 0, true) & MASKS[(length << 2) | 1]!;
      const c = view.getInt32((start + 8) | 0, true) & MASKS[(length << 2) | 2]!;
      let at = (Math.imul(a ^ Math.imul(b ^ (c << 5), 0x85ebca6b), 0x9e3779b1) >>> 14) & mask;
      let known = recent[at | 3]!;
      let differs = (recent[at]! ^ a) | (recent[at | 1]! ^ b) | (recent[at | 2]! ^ c) | ((known & 15) ^ length);
      for (let probes = 1; differs !== 0 && known >= 0 && probes < MOST_PROBES; probes++) {
        known = recent[(at = (at + 4) & mask) | 3]!;
        differs = (recent[at]! ^ a) | (recent[at | 1]! ^ b) | (recent[at | 2]! ^ c) | ((known & 15) ^ length);
      }
      if (differs === 0) {
        ids[row] = known >> 4;
        continue;
      }
      recent[at] = a;
      recent[at | 1] = b;
      recent[at | 2] = c;
      this.#missed = at;
      break;
    }
    return row;
  }

  /** Must follow each copy that left a row, with what that row's text turned out to be. */
  learn(id: number, length: number): void {
    if (this.#missed < 0) return;
    this.#recent[this.#missed | 3] = (id << 4) | length;
    // A larger table starts empty, and learns the texts again.
    if (id * 16 > this.#recent.length) this.#recent = new Int32Array(this.#recent.length * 4).fill(-1);
  }
}

/** For a dictionary that has given up sharing. */
export function copyNewTexts(
  view: DataView,
  tokens: Int32Array,
  base: number,
  { ids, dictionary }: { ids: Int32Array; dictionary: Dictionary },
  row: number,
  to: number,
): number {
  const { offsets, entries } = dictionary;
  const { view: target, capacity } = entries;
  let count = dictionary.count | 0;
  let at = offsets[count]!;
  for (row |= 0, base |= 0, to = Math.min(to, row + offsets.length - count - 2) | 0; row < to; row++) {
    const token = (base + (row << 1)) | 0;
    const shape = tokens[(token + 1) | 0]!;
    if (shape <= NULL) {
      ids[row] = -1;
      continue;
    }
    const length = shape >> KIND_BITS;
    const next = (at + 4 + length) | 0;
    if (length > 160 || next > capacity || isEscaped(shape)) break;
    target.setInt32(at, length, true);
    let from = tokens[token]!;
    for (at = (at + 4) | 0; at < next; at = (at + 8) | 0, from = (from + 8) | 0) {
      target.setInt32(at, view.getInt32(from, true), true);
      target.setInt32((at + 4) | 0, view.getInt32((from + 4) | 0, true), true);
    }
    ids[row] = count++;
    offsets[count] = at = next;
  }
  dictionary.count = count;
  return row;
}

export function copyTimestamps(
  view: DataView,
  tokens: Int32Array,
  base: number,
  vector: NumberVector,
  row: number,
  to: number,
): number {
  for (row |= 0, to |= 0, base |= 0; row < to; row++) {
    const token = (base + (row << 1)) | 0;
    const start = tokens[token]!;
    if (!plainTimestamp(view, start, (start + (tokens[(token + 1) | 0]! >> KIND_BITS)) | 0, vector, row)) break;
  }
  return row;
}
