import type { Memory } from "../columns/memory.js";
import type { TextVector } from "../columns/vectors.js";
import type { PageBuffer } from "./page-buffer.js";

const MOST_ENTRIES = 1 << 16;

/** The entries that some rows use, numbered afresh: a file holds no trace of rows that were left out of it. */
export interface UsedEntries {
  entries: Int32Array;
  renumbered: Int32Array;
}

/** Undefined where the values repeat too seldom for a dictionary page to pay. */
export function usedEntries(
  memory: Memory,
  { ids, dictionary }: TextVector,
  rows: Int32Array,
): UsedEntries | undefined {
  if (dictionary.count > MOST_ENTRIES) return undefined;
  const renumbered = memory.integers(dictionary.count).fill(-1, 0, dictionary.count);
  const entries = memory.integers(dictionary.count);
  let count = 0;
  for (let index = 0; index < rows.length; index++) {
    const id = ids[rows[index]!]!;
    if (id < 0 || renumbered[id]! >= 0) continue;
    renumbered[id] = count;
    entries[count++] = id;
  }
  return count > 0 && count * 2 <= rows.length ? { entries: entries.subarray(0, count), renumbered } : undefined;
}

/** Copies entries, which are already in Parquet's plain form, a run of neighbours at a time. */
export function writeEntries(page: PageBuffer, { dictionary }: TextVector, ids: Int32Array): void {
  const { entries, offsets } = dictionary;
  for (let index = 0; index < ids.length;) {
    const first = ids[index]!;
    let next = first;
    for (; index < ids.length && ids[index] === next; index++) next++;
    page.copy(entries, offsets[first]!, offsets[next]!);
  }
}

export function writeTexts(page: PageBuffer, vector: TextVector, rows: Int32Array, scratch: Int32Array): void {
  lookUp(vector.ids, rows, scratch);
  writeEntries(page, vector, scratch.subarray(0, rows.length));
}

export function writeIndices(
  page: PageBuffer,
  { ids }: TextVector,
  { entries, renumbered }: UsedEntries,
  rows: Int32Array,
  scratch: Int32Array,
): void {
  renumber(ids, renumbered, rows, scratch);
  page.indices(scratch, rows.length, entries.length);
}

export function lookUp(ids: Int32Array, rows: Int32Array, target: Int32Array): void {
  for (let index = 0; index < rows.length; index++) target[index] = ids[rows[index]!]!;
}

function renumber(ids: Int32Array, renumbered: Int32Array, rows: Int32Array, target: Int32Array): void {
  for (let index = 0; index < rows.length; index++) target[index] = renumbered[ids[rows[index]!]!]!;
}
