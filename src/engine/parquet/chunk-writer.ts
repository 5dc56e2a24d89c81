import { compressSync } from "snappy";
import { Memory } from "../columns/memory.js";
import { hasRow, NumberVector, TextVector, type Vector } from "../columns/vectors.js";
import { DistinctNumbers } from "./distinct-numbers.js";
import { ENCODINGS, gather, integerRange, writeDeltas, writePlain, type Range } from "./number-pages.js";
import { PageBuffer } from "./page-buffer.js";
import { lookUp, usedEntries, writeEntries, writeIndices, writeTexts } from "./text-pages.js";
import { i32, struct, type Value } from "./thrift.js";

const PAGE_ROWS = 16 * 1024;
const PAGE_TYPES = { data: 0, dictionary: 2 } as const;

/** One column of one row group. */
export interface Chunk {
  buffers: Uint8Array[];
  size: number;
  uncompressedSize: number;
  dictionarySize: number;
  encodings: Set<number>;
  nullCount: number;
  /** For longs and timestamps that are not all null. */
  range?: Range;
}

/** Turns the chosen rows of a vector into pages. */
export class ChunkWriter {
  #memory = new Memory();
  #chunkMemory = new Memory();
  #page: PageBuffer;
  #present: Int32Array;
  #scratch: Int32Array;
  #values: NumberVector;

  constructor(readonly compressed: boolean) {
    const memory = this.#memory;
    this.#page = new PageBuffer(memory);
    this.#present = memory.integers(PAGE_ROWS);
    this.#scratch = memory.integers(PAGE_ROWS);
    this.#values = new NumberVector("long", memory, PAGE_ROWS);
  }

  write(vector: Vector, rows: Int32Array): Chunk {
    this.#chunkMemory.release();
    const encodings = new Set<number>([ENCODINGS.rle]);
    const chunk: Chunk = { buffers: [], size: 0, uncompressedSize: 0, dictionarySize: 0, encodings, nullCount: 0 };
    const writeValues =
      vector instanceof TextVector ? this.#startTexts(chunk, vector, rows) : this.#startNumbers(chunk, vector, rows);

    for (let start = 0; start < rows.length; start += PAGE_ROWS) {
      const pageRows = rows.subarray(start, start + PAGE_ROWS);
      const present = this.#writeLevels(vector, pageRows);
      chunk.nullCount += pageRows.length - present.length;
      const encoding = writeValues(present);
      encodings.add(encoding);
      const header = { 1: i32(pageRows.length), 2: i32(encoding), 3: i32(ENCODINGS.rle), 4: i32(ENCODINGS.rle) };
      this.#finishPage(chunk, PAGE_TYPES.data, { 5: struct(header) });
    }
    return chunk;
  }

  release(): void {
    this.#memory.release();
    this.#chunkMemory.release();
  }

  /** Says which rows hold a value, and gives those rows. */
  #writeLevels(vector: Vector, rows: Int32Array): Int32Array {
    const page = this.#page;
    if (!hasNulls(vector, rows)) {
      page.withLength(() => page.run(1, rows.length, 1));
      return rows;
    }
    const levels = this.#scratch;
    const count = vector.findPresent(rows, levels, this.#present);
    page.withLength(() => page.hybrid(levels, rows.length, 1));
    return this.#present.subarray(0, count);
  }

  #startTexts(chunk: Chunk, vector: TextVector, rows: Int32Array): (present: Int32Array) => number {
    const used = usedEntries(this.#chunkMemory, vector, rows);
    if (used) {
      writeEntries(this.#page, vector, used.entries);
      this.#finishDictionary(chunk, used.entries.length);
    }
    return (present) => {
      if (used) writeIndices(this.#page, vector, used, present, this.#scratch);
      else writeTexts(this.#page, vector, present, this.#scratch);
      return used ? ENCODINGS.dictionary : ENCODINGS.plain;
    };
  }

  #startNumbers(chunk: Chunk, vector: NumberVector, rows: Int32Array): (present: Int32Array) => number {
    const distinct = vector.kind === "double" && this.compressed && DistinctNumbers.of(this.#chunkMemory, vector, rows);
    if (!distinct) return (present) => this.#writeNumbers(chunk, vector, present);
    writePlain(this.#page, vector.kind, distinct.values, distinct.count, this.#scratch);
    this.#finishDictionary(chunk, distinct.count);
    return (present) => {
      lookUp(distinct.ids, present, this.#scratch);
      this.#page.indices(this.#scratch, present.length, distinct.count);
      return ENCODINGS.dictionary;
    };
  }

  #finishDictionary(chunk: Chunk, entries: number): void {
    this.#finishPage(chunk, PAGE_TYPES.dictionary, { 7: struct({ 1: i32(entries), 2: i32(ENCODINGS.plain) }) });
    chunk.encodings.add(ENCODINGS.plain);
    chunk.dictionarySize = chunk.size;
  }

  #writeNumbers(chunk: Chunk, vector: NumberVector, present: Int32Array): number {
    const values = this.#values;
    gather(vector, present, values);
    if (present.length > 0 && (vector.kind === "long" || vector.kind === "timestamp")) {
      const worthPacking = this.compressed && present.length > 256;
      const packedRange = worthPacking ? writeDeltas(this.#page, values, present.length, this.#scratch) : undefined;
      chunk.range = widen(chunk.range, packedRange ?? integerRange(values, present.length));
      if (packedRange) return ENCODINGS.delta;
    }
    writePlain(this.#page, vector.kind, values, present.length, this.#scratch);
    return ENCODINGS.plain;
  }

  #finishPage(chunk: Chunk, type: number, details: Record<number, Value>): void {
    const body = this.#page.take();
    const stored = this.compressed ? compressSync(body) : Buffer.from(body);
    const header = Buffer.from(struct({ 1: i32(type), 2: i32(body.length), 3: i32(stored.length), ...details }).bytes);
    chunk.buffers.push(header, stored);
    chunk.size += header.length + stored.length;
    chunk.uncompressedSize += header.length + body.length;
  }
}

/** Rows that were left out often have nulls, and the others seldom do. */
function hasNulls(vector: Vector, rows: Int32Array): boolean {
  const end = rows.at(-1)! + 1;
  for (let row = vector.nextNull(rows[0]!, end), tries = 0; row >= 0; row = vector.nextNull(row + 1, end)) {
    if (hasRow(rows, row)) return true;
    if (tries++ > 64) return vector.hasNullAmong(rows);
  }
  return false;
}

export function widen(range: Range | undefined, other: Range): Range {
  if (!range) return other;
  return { min: other.min < range.min ? other.min : range.min, max: other.max > range.max ? other.max : range.max };
}
