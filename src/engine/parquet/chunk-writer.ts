import { compressSync } from "snappy";
import type { Memory } from "../columns/memory.js";
import { TextVector, type NumberVector, type Vector } from "../columns/vectors.js";
import { ENCODINGS, integerRange, writeDeltas, writePlain, type Range } from "./number-pages.js";
import { PageBuffer } from "./page-buffer.js";
import { usedEntries, writeEntries, writeIndices, writeTexts } from "./text-pages.js";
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
  #page: PageBuffer;
  #present: Int32Array;
  #scratch: Int32Array;

  constructor(
    readonly memory: Memory,
    readonly compressed: boolean,
  ) {
    this.#page = new PageBuffer(memory);
    this.#present = memory.integers(PAGE_ROWS);
    this.#scratch = memory.integers(PAGE_ROWS);
  }

  write(vector: Vector, rows: Int32Array): Chunk {
    const encodings = new Set<number>([ENCODINGS.rle]);
    const chunk: Chunk = { buffers: [], size: 0, uncompressedSize: 0, dictionarySize: 0, encodings, nullCount: 0 };
    const writeValues =
      vector instanceof TextVector
        ? this.#startTexts(chunk, vector, rows)
        : (present: Int32Array): number => this.#writeNumbers(chunk, vector, present);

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

  /** Says which rows hold a value, and gives those rows. */
  #writeLevels(vector: Vector, rows: Int32Array): Int32Array {
    const levels = this.#scratch;
    const present = this.#present;
    let count = 0;
    if (vector instanceof TextVector) {
      const { ids } = vector;
      for (let index = 0; index < rows.length; index++) {
        present[count] = rows[index]!;
        count += levels[index] = ~ids[rows[index]!]! >>> 31;
      }
    } else {
      const { valid } = vector;
      for (let index = 0; index < rows.length; index++) {
        present[count] = rows[index]!;
        count += levels[index] = valid[rows[index]!]!;
      }
    }
    const page = this.#page;
    page.withLength(() => (count === rows.length ? page.run(1, count, 1) : page.hybrid(levels, rows.length, 1)));
    return present.subarray(0, count);
  }

  #startTexts(chunk: Chunk, vector: TextVector, rows: Int32Array): (present: Int32Array) => number {
    const used = usedEntries(this.memory, vector, rows);
    if (used) {
      writeEntries(this.#page, vector, used.entries);
      this.#finishPage(chunk, PAGE_TYPES.dictionary, {
        7: struct({ 1: i32(used.entries.length), 2: i32(ENCODINGS.plain) }),
      });
      chunk.encodings.add(ENCODINGS.plain);
      chunk.dictionarySize = chunk.size;
    }
    return (present) => {
      if (used) writeIndices(this.#page, vector, used, present, this.#scratch);
      else writeTexts(this.#page, vector, present, this.#scratch);
      return used ? ENCODINGS.dictionary : ENCODINGS.plain;
    };
  }

  #writeNumbers(chunk: Chunk, vector: NumberVector, present: Int32Array): number {
    if (present.length > 0 && (vector.kind === "long" || vector.kind === "timestamp")) {
      chunk.range = widen(chunk.range, integerRange(vector, present));
      const worthPacking = this.compressed && present.length > 256;
      if (worthPacking && writeDeltas(this.#page, vector, present, this.#scratch)) return ENCODINGS.delta;
    }
    writePlain(this.#page, vector, present, this.#scratch);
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

export function widen(range: Range | undefined, other: Range): Range {
  if (!range) return other;
  return { min: other.min < range.min ? other.min : range.min, max: other.max > range.max ? other.max : range.max };
}
