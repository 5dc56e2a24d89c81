import type { NumberKind, NumberVector } from "../columns/vectors.js";
import type { PageBuffer } from "./page-buffer.js";
import { varint } from "./thrift.js";

export const ENCODINGS = { plain: 0, rle: 3, delta: 5, dictionary: 8 } as const;

const BLOCK = 1024;
const MINIBLOCKS = 4;
const MINIBLOCK = BLOCK / MINIBLOCKS;
const FAR = 2 ** 30;
const TWO_TO_32 = 2 ** 32;

/** Places in `extremes`: of a page's values so far, and of its latest block's deltas. */
const LEAST = 0;
const GREATEST = 1;
const LEAST_DELTA = 2;
const GREATEST_DELTA = 3;

/** The least and greatest of some 64-bit integers. */
export interface Range {
  min: bigint;
  max: bigint;
}

/** Copies the values of `rows` to the start of `target`, natively where many of them are neighbours. */
export function gather({ words }: NumberVector, rows: Int32Array, { words: target }: NumberVector): void {
  for (let index = 0; index < rows.length;) {
    const first = rows[index]!;
    let run = 0;
    for (let step = 4096; step >= 32; step >>= 1)
      while (index + run + step <= rows.length && rows[index + run + step - 1] === first + run + step - 1) run += step;
    if (run > 0) target.set(words.subarray(first * 2, (first + run) * 2), index * 2);
    index += run;
    const end = Math.min(rows.length, index + (run > 0 ? 32 : 512));
    gatherEach(words, rows, index, (index = end), target);
  }
}

function gatherEach(words: Int32Array, rows: Int32Array, from: number, to: number, target: Int32Array): void {
  for (let index = from | 0; index < (to | 0); index++) {
    const word = rows[index]! << 1;
    target[index << 1] = words[word]!;
    target[(index << 1) | 1] = words[word | 1]!;
  }
}

/** Of the first `count` values, which is at least one. */
export function integerRange({ words, longs }: NumberVector, count: number): Range {
  const isBelow = (a: number, b: number): boolean =>
    words[a + 1] === words[b + 1] ? words[a]! >>> 0 < words[b]! >>> 0 : words[a + 1]! < words[b + 1]!;
  let least = 0;
  let greatest = 0;
  for (let word = 2; word < count * 2; word += 2) {
    if (isBelow(word, least)) least = word;
    else if (isBelow(greatest, word)) greatest = word;
  }
  return { min: longs[least / 2]!, max: longs[greatest / 2]! };
}

export function writePlain(
  page: PageBuffer,
  kind: NumberKind,
  { words, doubles }: NumberVector,
  count: number,
  scratch: Int32Array,
): void {
  if (kind === "boolean") {
    for (let index = 0; index < count; index++) scratch[index] = words[index * 2]!;
    return page.pack(scratch, 0, count, 1);
  }
  const values = kind === "float" ? new Float32Array(doubles.subarray(0, count)) : words.subarray(0, count * 2);
  page.write(new Uint8Array(values.buffer, 0, values.byteLength));
}

/**
 * Writes integers as packed differences, which is both smaller and quicker than compressing eight bytes for each, and
 * gives their range. Gives nothing, and writes nothing, if neighbours are too far apart for 32-bit arithmetic.
 */
export function writeDeltas(
  page: PageBuffer,
  { words, longs }: NumberVector,
  count: number,
  deltas: Int32Array,
): Range | undefined {
  const begun = page.length;
  page.write([...varint(BLOCK), MINIBLOCKS, ...varint(count), ...zigzag(longs[0]!)]);
  const extremes = new Float64Array(4);
  for (let start = 1; start < count; start += BLOCK) {
    const size = Math.min(BLOCK, count - start);
    findDeltas(words, start, size, deltas, extremes);
    const least = extremes[LEAST_DELTA]!;
    const greatest = extremes[GREATEST_DELTA]!;
    if (least <= -FAR || greatest >= FAR) return void (page.length = begun);
    writeBlock(page, deltas, size, least | 0, 32 - Math.clz32(greatest - least));
  }
  return { min: longs[0]! + BigInt(extremes[LEAST]!), max: longs[0]! + BigInt(extremes[GREATEST]!) };
}

/** Each value is taken as its distance from the first, which a double holds exactly for as long as the deltas are small. */
function findDeltas(words: Int32Array, start: number, size: number, deltas: Int32Array, extremes: Float64Array): void {
  const firstLow = words[0]! >>> 0;
  const firstHigh = words[1]!;
  let word = start << 1;
  let previous = (words[word - 1]! - firstHigh) * TWO_TO_32 + ((words[word - 2]! >>> 0) - firstLow);
  let min = extremes[LEAST]!;
  let max = extremes[GREATEST]!;
  let least = Infinity;
  let greatest = -Infinity;
  for (let index = 0; index < (size | 0); index++, word = (word + 2) | 0) {
    const value = (words[word | 1]! - firstHigh) * TWO_TO_32 + ((words[word]! >>> 0) - firstLow);
    const delta = value - previous;
    previous = value;
    deltas[index] = delta;
    if (delta < least) least = delta;
    if (delta > greatest) greatest = delta;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  extremes[LEAST] = min;
  extremes[GREATEST] = max;
  extremes[LEAST_DELTA] = least;
  extremes[GREATEST_DELTA] = greatest;
}

/** The last miniblock that holds a value is written in full; those after it are left out. */
function writeBlock(page: PageBuffer, deltas: Int32Array, size: number, least: number, width: number): void {
  const used = Math.ceil(size / MINIBLOCK);
  deltas.fill(least, size, used * MINIBLOCK);
  const header = varint(least < 0 ? -2 * least - 1 : 2 * least);
  for (let miniblock = 0; miniblock < MINIBLOCKS; miniblock++) header.push(miniblock < used ? width : 0);
  page.write(header);
  page.pack(deltas, least, used * MINIBLOCK, width);
}

function zigzag(value: bigint): number[] {
  const bytes: number[] = [];
  let rest = (value << 1n) ^ (value >> 63n);
  for (; rest >= 128n; rest >>= 7n) bytes.push(Number(rest & 127n) + 128);
  return [...bytes, Number(rest)];
}
