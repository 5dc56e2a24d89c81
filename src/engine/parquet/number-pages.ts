import type { NumberVector } from "../columns/vectors.js";
import type { PageBuffer } from "./page-buffer.js";
import { varint } from "./thrift.js";

export const ENCODINGS = { plain: 0, rle: 3, delta: 5, dictionary: 8 } as const;

const BLOCK = 1024;
const MINIBLOCKS = 4;

/** The least and greatest of some 64-bit integers. */
export interface Range {
  min: bigint;
  max: bigint;
}

/** `rows` holds at least one row, and no null. */
export function integerRange({ words, longs }: NumberVector, rows: Int32Array): Range {
  let least = rows[0]!;
  let greatest = least;
  let [minLow, minHigh] = [words[least * 2]! >>> 0, words[least * 2 + 1]!];
  let [maxLow, maxHigh] = [minLow, minHigh];
  for (let index = 1; index < rows.length; index++) {
    const row = rows[index]!;
    const low = words[row * 2]! >>> 0;
    const high = words[row * 2 + 1]!;
    if (high < minHigh || (high === minHigh && low < minLow)) {
      least = row;
      minLow = low;
      minHigh = high;
    } else if (high > maxHigh || (high === maxHigh && low > maxLow)) {
      greatest = row;
      maxLow = low;
      maxHigh = high;
    }
  }
  return { min: longs[least]!, max: longs[greatest]! };
}

export function writePlain(page: PageBuffer, vector: NumberVector, rows: Int32Array, scratch: Int32Array): void {
  const { kind, words, doubles } = vector;
  if (kind === "boolean") {
    for (let index = 0; index < rows.length; index++) scratch[index] = words[rows[index]! * 2]!;
    return page.pack(scratch, 0, rows.length, 1);
  }
  const { view } = page.reserve(rows.length * 8);
  let at = page.length;
  if (kind === "float") {
    for (let index = 0; index < rows.length; index++, at += 4) view.setFloat32(at, doubles[rows[index]!]!, true);
  } else {
    for (let index = 0; index < rows.length; index++, at += 8) {
      const word = rows[index]! * 2;
      view.setInt32(at, words[word]!, true);
      view.setInt32(at + 4, words[word + 1]!, true);
    }
  }
  page.length = at;
}

/**
 * Writes integers as packed differences, which is both smaller and quicker than compressing eight bytes for each.
 * Gives false, having written nothing, if neighbours are too far apart for 32-bit arithmetic.
 */
export function writeDeltas(
  page: PageBuffer,
  { words, longs }: NumberVector,
  rows: Int32Array,
  deltas: Int32Array,
): boolean {
  const count = rows.length - 1;
  for (let index = 0; index < count; index++) {
    const from = rows[index]! * 2;
    const to = rows[index + 1]! * 2;
    const delta = (words[to + 1]! - words[from + 1]!) * 2 ** 32 + ((words[to]! >>> 0) - (words[from]! >>> 0));
    if (Math.abs(delta) >= 2 ** 30) return false;
    deltas[index] = delta;
  }
  page.write([...varint(BLOCK), MINIBLOCKS, ...varint(rows.length), ...zigzag(longs[rows[0]!]!)]);
  for (let start = 0; start < count; start += BLOCK) writeBlock(page, deltas, start, Math.min(count, start + BLOCK));
  return true;
}

function writeBlock(page: PageBuffer, deltas: Int32Array, start: number, end: number): void {
  let least = deltas[start]!;
  for (let index = start + 1; index < end; index++) least = Math.min(least, deltas[index]!);
  let bits = 0;
  for (let index = start; index < end; index++) bits |= deltas[index]! -= least;
  const width = 32 - Math.clz32(bits);
  // The last miniblock that holds a value is written in full; those after it are left out.
  const size = BLOCK / MINIBLOCKS;
  const used = Math.ceil((end - start) / size);
  deltas.fill(0, end, start + used * size);
  page.write([
    ...zigzag(BigInt(least)),
    ...Array.from({ length: MINIBLOCKS }, (_, index) => (index < used ? width : 0)),
  ]);
  page.pack(deltas, start, used * size, width);
}

function zigzag(value: bigint): number[] {
  const bytes: number[] = [];
  let rest = (value << 1n) ^ (value >> 63n);
  for (; rest >= 128n; rest >>= 7n) bytes.push(Number(rest & 127n) + 128);
  return [...bytes, Number(rest)];
}
