import { inflateRawSync } from "node:zlib";
import { FileError } from "../../contract/errors.js";
import { readRange } from "../byte-readers.js";
import { unsnappyBlock } from "../compression/snappy.js";
import { loadUnzstdSync } from "../compression/zstd.js";
import type { Input } from "../format.js";
import { notOfFormat, SIGNATURE_BYTES } from "../signatures.js";
import { Message } from "./messages.js";

// The numbers in this file are the field numbers and enum values of orc_proto.proto.

export const MAGIC = "ORC";
export const NONE = 0;
const [ZLIB, SNAPPY, LZ4, ZSTD] = [1, 2, 4, 5];
const MOST_FOOTER_BYTES = 64 * 1024 * 1024;

export interface Stripe {
  start: number;
  end: number;
  rows: number;
  information: Message;
}

/** What follows the data of an ORC file. */
export interface Tail {
  postscript: Message;
  footer: Message;
  types: Message[];
  stripes: Stripe[];
}

/** Throws `FileError` for anything but a whole ORC file. */
export async function readTail(input: Input): Promise<Tail> {
  const { size } = input;
  const head = await readRange(input, 0, Math.min(size, SIGNATURE_BYTES));
  if (head.toString("latin1", 0, 3) !== MAGIC) throw notOfFormat("ORC", head);
  const last = await readRange(input, Math.max(0, size - 256), size);
  const length = last.at(-1)!;
  if (length + 4 > size || !last.subarray(-1 - length).includes(`\x03${MAGIC}`))
    throw new FileError("The ORC file has no footer: it was cut short, or is still being written.");
  const postscript = await unlessDamaged(() => new Message(last.subarray(-1 - length, -1)));
  const [end, footerLength] = [size - 1 - length, postscript.number(1)];
  if (footerLength > Math.min(end, MOST_FOOTER_BYTES)) throw damagedFooter();
  const stored = await readRange(input, end - footerLength, end);

  return unlessDamaged(async () => {
    const footer = new Message(await decompress(stored, postscript.number(2)));
    if (footer.bytes(10).length > 0) throw new FileError("The ORC file is encrypted. Decrypt it first.");
    const stripes = footer.messages(3).map((information) => {
      const [start, index, data, own, rows] = [1, 2, 3, 4, 5].map((id) => information.number(id)) as number[];
      return { start: start!, end: start! + index! + data! + own!, rows: rows!, information };
    });
    if (stripes.some((stripe) => stripe.end > end || stripe.information.number(4) > MOST_FOOTER_BYTES))
      throw damagedFooter();
    return { postscript, footer, types: footer.messages(4), stripes: stripes.filter(({ rows }) => rows > 0) };
  });
}

export async function decompress(bytes: Buffer, codec: number): Promise<Buffer> {
  if (codec === NONE) return bytes;
  const pieces: Buffer[] = [];
  for (let [at, room] = [0, MOST_FOOTER_BYTES]; at < bytes.length; room -= pieces.at(-1)!.length) {
    const header = bytes.readUIntLE(at, 3);
    const chunk = bytes.subarray(at + 3, (at += 3 + (header >> 1)));
    if (header & 1) pieces.push(chunk);
    else if (codec === ZLIB) pieces.push(inflateRawSync(chunk, { maxOutputLength: room }));
    else if (codec === SNAPPY) pieces.push(unsnappyBlock(chunk, room));
    else if (codec === ZSTD) pieces.push((await loadUnzstdSync())(chunk, room));
    else if (codec === LZ4) pieces.push(unlz4(chunk, room));
    else
      throw new FileError(
        "The ORC file is compressed with none of zlib, Snappy, LZ4 and zstd. Write it again with one.",
      );
  }
  return Buffer.concat(pieces);
}

/** Runs of literal bytes, each but the last followed by a copy of earlier ones. */
function unlz4(block: Buffer, mostBytes: number): Buffer {
  const content = Buffer.allocUnsafe(Math.min(mostBytes, block.length * 255));
  let [at, length] = [0, 0];
  const extended = (count: number): number => {
    for (let more = count === 15; more; more = block[at - 1] === 255) count += block.readUInt8(at++);
    return count;
  };
  for (;;) {
    const token = block.readUInt8(at++);
    const literals = extended(token >> 4);
    length += block.copy(content, length, at, (at += literals));
    if (at >= block.length) return content.subarray(0, length);
    const distance = block.readUInt16LE((at += 2) - 2);
    for (let left = extended(token & 15) + 4; left > 0; left--)
      length = content.writeUInt8(content.readUInt8(length - distance), length);
  }
}

export async function unlessDamaged<T>(parse: () => T | Promise<T>): Promise<T> {
  try {
    return await parse();
  } catch (error) {
    throw error instanceof FileError ? error : damagedFooter();
  }
}

export function damagedFooter(): FileError {
  return new FileError("The ORC file's footer is damaged.");
}
