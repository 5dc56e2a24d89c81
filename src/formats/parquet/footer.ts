import { FileError } from "../../contract/errors.js";
import { binary, i32, i64, list, struct, type Value } from "../../engine/parquet/thrift.js";
import { readRange } from "../byte-readers.js";
import type { Input } from "../format.js";
import { notOfFormat, SIGNATURE_BYTES } from "../signatures.js";
import { readSchema, writeSchema, type Meaning, type Schema } from "./schema.js";
import { count, readStruct, structOf, structs, type Struct } from "./thrift-reader.js";

// The numbers in this file are the field ids of parquet.thrift.

export const MAGIC = "PAR1";
const TAIL_BYTES = 64 * 1024;
const MOST_FOOTER_BYTES = 128 * 1024 * 1024;
const ENCRYPTED = "The Parquet file is encrypted. Decrypt it first.";

interface Chunk {
  codec: number;
  values: number;
  uncompressedSize: number;
  size: number;
  dataOffset: number;
  dictionaryOffset?: number;
}

export interface RowGroup {
  rows: number;
  chunks: Chunk[];
  /** Where it lies in its file. */
  start: number;
  end: number;
  uncompressedSize: number;
}

export interface Footer {
  schema: Schema;
  /** Those that have rows. */
  groups: RowGroup[];
}

/** Throws `FileError` for anything but a whole Parquet file. `meanings`, by leaf, overrule what it says. */
export async function readFooter(input: Input, meanings: (Meaning | undefined)[] = []): Promise<Footer> {
  const { size } = input;
  const tail = await readRange(input, Math.max(0, size - TAIL_BYTES), size);
  const magic = tail.subarray(-4).toString("latin1");
  if (magic === "PARE") throw new FileError(ENCRYPTED);
  if (magic !== MAGIC || size < 12) {
    const head = await readRange(input, 0, Math.min(size, SIGNATURE_BYTES));
    if (head.toString("latin1", 0, 4) !== MAGIC) throw notOfFormat("Parquet", head);
    throw new FileError("The Parquet file has no footer: it was cut short, or is still being written.");
  }
  const length = tail.readUInt32LE(tail.length - 8);
  const start = size - 8 - length;
  try {
    if (start < MAGIC.length || length > MOST_FOOTER_BYTES) throw new RangeError(`it claims ${length} bytes`);
    const bytes = length + 8 <= tail.length ? tail.subarray(-length - 8, -8) : await readRange(input, start, size - 8);
    const file = readStruct(bytes);
    if (file[8]) throw new FileError(ENCRYPTED);
    const schema = readSchema(structs(file[2]), input.settings.binaryAsString ?? false, meanings);
    const groups = structs(file[4] ?? []).filter((group) => count(group[3]) > 0);
    return { schema, groups: groups.map((group) => readGroup(group, schema, start)) };
  } catch (error) {
    throw error instanceof RangeError
      ? new FileError(`The Parquet file's footer is damaged: ${error.message}.`)
      : error;
  }
}

function readGroup(group: Struct, schema: Schema, dataEnd: number): RowGroup {
  const rows = count(group[3]);
  const chunks = structs(group[1]).map(readChunk);
  if (chunks.length === 0 || chunks.length !== schema.chunks.length) throw new RangeError("a row group lacks columns");
  let [start, end, uncompressedSize] = [Infinity, 0, 0];
  for (const [index, chunk] of chunks.entries()) {
    if (schema.chunks[index]!.repeats ? chunk.values < rows : chunk.values !== rows)
      throw new RangeError("a column and its row group disagree on the number of rows");
    const first = chunk.dictionaryOffset ?? chunk.dataOffset;
    [start, end] = [Math.min(start, first), Math.max(end, first + chunk.size)];
    uncompressedSize += chunk.uncompressedSize;
  }
  if (end > dataEnd) throw new RangeError("it lists data that the file does not hold");
  return { rows, chunks, start, end, uncompressedSize };
}

function readChunk(chunk: Struct): Chunk {
  if (chunk[1]) throw new FileError("The Parquet file only lists other files. Load those instead.");
  const metadata = structOf(chunk[3]);
  const [dataOffset, dictionaryOffset] = [count(metadata[9]), count(metadata[11] ?? 0)];
  return {
    codec: count(metadata[4]),
    values: count(metadata[5]),
    uncompressedSize: count(metadata[6]),
    size: count(metadata[7]),
    dataOffset,
    // Some writers give 0, or the data's own offset, for a dictionary that they do not have.
    dictionaryOffset: dictionaryOffset >= MAGIC.length && dictionaryOffset < dataOffset ? dictionaryOffset : undefined,
  };
}

/** Describes a row group that now lies `shift` bytes further on. Statistics are left out: DuckDB would believe them. */
export function writeGroup({ rows, chunks, uncompressedSize }: RowGroup, schema: Schema, shift: number): Value {
  const described = chunks.map((chunk, index) => {
    const metadata = struct({
      1: i32(schema.chunks[index]!.type),
      2: list([i32(0)]),
      3: list([binary(`c${index}`)]),
      4: i32(chunk.codec),
      5: i64(chunk.values),
      6: i64(chunk.uncompressedSize),
      7: i64(chunk.size),
      9: i64(chunk.dataOffset + shift),
      11: chunk.dictionaryOffset === undefined ? undefined : i64(chunk.dictionaryOffset + shift),
    });
    return struct({ 2: i64(0), 3: metadata });
  });
  return struct({ 1: list(described), 2: i64(uncompressedSize), 3: i64(rows) });
}

/** All that follows the data in a file of these row groups. */
export function writeFooter(schema: Schema, groups: Value[], rows: number, textAsBytes: boolean): Buffer {
  const { bytes } = struct({ 1: i32(1), 2: list(writeSchema(schema, textAsBytes)), 3: i64(rows), 4: list(groups) });
  const length = Buffer.alloc(4);
  length.writeUInt32LE(bytes.length);
  return Buffer.concat([Buffer.from(bytes), length, Buffer.from(MAGIC)]);
}
