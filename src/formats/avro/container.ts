import { crc32, inflateRawSync } from "node:zlib";
import { FileError } from "../../contract/errors.js";
import { bunzip2 } from "../compression/bzip2.js";
import { cutShort, damaged } from "../compression/frames.js";
import { unsnappyBlock } from "../compression/snappy.js";
import { unxz } from "../compression/xz.js";
import { unzstd } from "../compression/zstd.js";
import type { Lookahead } from "../lookahead.js";
import { notOfFormat, SIGNATURE_BYTES } from "../signatures.js";
import { Cursor, DatumError, ENDS_EARLY } from "./cursor.js";

const MAGIC = "Obj\x01";
export const SYNC_BYTES = 16;
const MOST_HEADER_BYTES = 16 * 1024 * 1024;
/** Writers make blocks of about 64 kB, unless one record is larger. */
const MOST_BLOCK_BYTES = 256 * 1024 * 1024;
const TOO_LARGE = "a block is larger than 256 MB";

type Codec = (block: Buffer) => Buffer | Promise<Buffer>;

const CODECS = new Map<string, Codec>([
  ["null", (block) => block],
  ["deflate", inflateBlock],
  ["snappy", unsnappyChecked],
  ["zstandard", gathered(unzstd)],
  ["bzip2", gathered(bunzip2)],
  ["xz", gathered(unxz)],
]);

export interface Header {
  schema: string;
  codec: Codec;
  /** What follows the header and each block. */
  sync: Buffer;
}

export async function readHeader(input: Lookahead): Promise<Header> {
  await input.fill(SIGNATURE_BYTES);
  if (input.bytes.toString("latin1", 0, MAGIC.length) !== MAGIC) throw notOfFormat("Avro", input.bytes);
  const { metadata, sync } = await parse(input, MOST_HEADER_BYTES, (cursor) => {
    const metadata = new Map<string, string>();
    cursor.skip(MAGIC.length);
    for (let count = cursor.items(); count > 0; count = count - 1 || cursor.items())
      metadata.set(cursor.take().toString(), cursor.take().toString());
    return { metadata, sync: Buffer.from(cursor.take(SYNC_BYTES)) };
  });
  const name = metadata.get("avro.codec") || "null";
  const codec = CODECS.get(name);
  if (!codec) throw new FileError(`The Avro codec "${name.slice(0, 40)}" is none of ${[...CODECS.keys()].join(", ")}.`);
  return { schema: metadata.get("avro.schema") ?? "", codec, sync };
}

/** The next block, which is only given once it is known to be whole. */
export async function readBlock(input: Lookahead, { codec, sync }: Header): Promise<{ count: number; data: Buffer }> {
  // Records can be of no bytes at all, so their count needs a bound of its own.
  const [count, size] = await parse(input, 20, (cursor) => [cursor.size(2 ** 24), cursor.size(MOST_BLOCK_BYTES)]);
  if (!(await input.fill(size! + SYNC_BYTES))) throw cutShort("Avro");
  const block = input.take(size!);
  if (!input.take(SYNC_BYTES).equals(sync)) throw damaged("Avro", "a block does not end with the file's sync marker");
  return { count: count!, data: await codec(block) };
}

/** Moves to the first block that follows a sync marker, or to the end. */
export async function findBlock(input: Lookahead, { sync }: Header): Promise<void> {
  while (await input.fill(SYNC_BYTES)) {
    const found = input.bytes.indexOf(sync);
    if (found >= 0) return void input.take(found + SYNC_BYTES);
    input.take(input.bytes.length - SYNC_BYTES + 1);
  }
  input.take(Infinity);
}

/** Reads something whose length shows only by reading it. */
async function parse<T>(input: Lookahead, mostBytes: number, read: (cursor: Cursor) => T): Promise<T> {
  for (let complete = false; ; complete = !(await input.fill(input.bytes.length * 2 + 1))) {
    const cursor = new Cursor(input.bytes);
    try {
      const result = read(cursor);
      input.take(cursor.position);
      return result;
    } catch (error) {
      if (!(error instanceof DatumError)) throw error;
      if (error.message !== ENDS_EARLY || input.bytes.length > mostBytes) throw damaged("Avro", error.message);
      if (complete) throw cutShort("Avro");
    }
  }
}

function inflateBlock(block: Buffer): Buffer {
  try {
    return inflateRawSync(block, { maxOutputLength: MOST_BLOCK_BYTES, chunkSize: 128 * 1024 });
  } catch (error) {
    throw damaged("Avro", error instanceof RangeError ? TOO_LARGE : (error as Error).message);
  }
}

function unsnappyChecked(block: Buffer): Buffer {
  const data = unsnappyBlock(block.subarray(0, -4), MOST_BLOCK_BYTES);
  if (crc32(data) !== block.readUInt32BE(block.length - 4)) throw damaged("Avro", "a block's checksum is wrong");
  return data;
}

function gathered(decompress: (chunks: AsyncIterable<Buffer>) => AsyncIterable<Uint8Array>): Codec {
  return async (block) => {
    const pieces: Uint8Array[] = [];
    let size = 0;
    for await (const piece of decompress(only(block))) {
      if ((size += piece.length) > MOST_BLOCK_BYTES) throw damaged("Avro", TOO_LARGE);
      pieces.push(piece);
    }
    return Buffer.concat(pieces);
  };
}

async function* only(block: Buffer): AsyncGenerator<Buffer> {
  yield block;
}
