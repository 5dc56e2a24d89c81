import { open } from "node:fs/promises";
import type { Vector } from "../columns/vectors.js";
import { ChunkWriter, widen, type Chunk } from "./chunk-writer.js";
import type { Range } from "./number-pages.js";
import { binary, bool, i32, i64, list, struct, type Value } from "./thrift.js";

// The numbers in this file are the field ids and enum values of parquet.thrift.

const MAGIC = Buffer.from("PAR1");
const PHYSICAL_TYPES = { boolean: 0, long: 2, timestamp: 2, float: 4, double: 5, string: 6, binary: 6 } as const;
const OPTIONAL = 1;
const ANNOTATIONS: Partial<Record<Vector["kind"], Record<number, Value>>> = {
  string: { 6: i32(0), 10: struct({ 1: struct({}) }) },
  // Microseconds, adjusted to UTC.
  timestamp: { 6: i32(10), 10: struct({ 8: struct({ 1: bool(true), 2: struct({ 2: struct({}) }) }) }) },
};

export interface NamedVector {
  name: string;
  vector: Vector;
}

export interface ParquetOptions {
  /** Snappy, unless the file is only handed to DuckDB and deleted. */
  compressed: boolean;
  rowGroupRows?: number;
}

export interface WrittenFile {
  size: number;
  columns: { nullCount: number; range?: Range }[];
}

/**
 * Writes the chosen rows of flat columns as a Parquet file. It is how decoded columns reach DuckDB in bulk, and how they
 * reach a table where no expression stands between the two.
 */
export async function writeParquet(
  path: string,
  columns: NamedVector[],
  rows: Int32Array,
  { compressed, rowGroupRows = rows.length }: ParquetOptions,
): Promise<WrittenFile> {
  const writer = new ChunkWriter(compressed);
  const buffers: Uint8Array[] = [MAGIC];
  const written: WrittenFile = { size: MAGIC.length, columns: columns.map(() => ({ nullCount: 0 })) };
  const groups: Value[] = [];

  for (let start = 0; start < rows.length; start += rowGroupRows) {
    const groupRows = rows.subarray(start, start + rowGroupRows);
    let groupSize = 0;
    const chunks = columns.map((column, index) => {
      const chunk = writer.write(column.vector, groupRows);
      const description = describeChunk(column, chunk, groupRows.length, written.size, compressed);
      const totals = written.columns[index]!;
      totals.nullCount += chunk.nullCount;
      if (chunk.range) totals.range = widen(totals.range, chunk.range);
      buffers.push(...chunk.buffers);
      written.size += chunk.size;
      groupSize += chunk.uncompressedSize;
      return description;
    });
    groups.push(struct({ 1: list(chunks), 2: i64(groupSize), 3: i64(groupRows.length) }));
  }
  writer.release();

  const footer = Buffer.from(describeFile(columns, groups, rows.length).bytes);
  buffers.push(footer, new Uint8Array(Uint32Array.of(footer.length).buffer), MAGIC);
  written.size += footer.length + 4 + MAGIC.length;
  await writeAll(path, buffers, written.size);
  return written;
}

async function writeAll(path: string, buffers: Uint8Array[], size: number): Promise<void> {
  const file = await open(path, "wx");
  try {
    // A full disk cuts the write short with no error. Writing the rest then raises it.
    const { bytesWritten } = await file.writev(buffers);
    if (bytesWritten < size) await file.writeFile(Buffer.concat(buffers).subarray(bytesWritten));
  } finally {
    await file.close();
  }
}

function describeChunk(
  { name, vector }: NamedVector,
  chunk: Chunk,
  rows: number,
  offset: number,
  compressed: boolean,
): Value {
  const bound = (value: bigint): Value => binary(new Uint8Array(BigInt64Array.of(value).buffer));
  const { range, dictionarySize } = chunk;
  const metadata = struct({
    1: i32(PHYSICAL_TYPES[vector.kind]),
    2: list([...chunk.encodings].map(i32)),
    3: list([binary(name)]),
    4: i32(compressed ? 1 : 0),
    5: i64(rows),
    6: i64(chunk.uncompressedSize),
    7: i64(chunk.size),
    9: i64(offset + dictionarySize),
    11: dictionarySize > 0 ? i64(offset) : undefined,
    12: struct({ 3: i64(chunk.nullCount), 5: range && bound(range.max), 6: range && bound(range.min) }),
  });
  return struct({ 2: i64(0), 3: metadata });
}

function describeFile(columns: NamedVector[], groups: Value[], rows: number): Value {
  const root = struct({ 4: binary("schema"), 5: i32(columns.length) });
  const leaves = columns.map(({ name, vector: { kind } }) =>
    struct({ 1: i32(PHYSICAL_TYPES[kind]), 3: i32(OPTIONAL), 4: binary(name), ...ANNOTATIONS[kind] }),
  );
  return struct({
    1: i32(1),
    2: list([root, ...leaves]),
    3: i64(rows),
    4: list(groups),
    6: binary("tallyhouse version 1.0.0 (build 0)"),
    7: list(columns.map(() => struct({ 1: struct({}) }))),
  });
}
