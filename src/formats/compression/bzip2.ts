import { Lookahead } from "../lookahead.js";
import { cutShort, damaged, notCompressedWith } from "./frames.js";

// The reference library, as WebAssembly, only decodes a whole stream at once. Blocks are independent of each other, so
// each is cut out and given to it as a stream of its own. They are not aligned to bytes: positions here count bits.

const BLOCK_MARK = 0x314159265359;
const END_MARK = 0x177245385090;
const HEADER = /^BZh[1-9]/;
/** A mark and a checksum. */
const LEAD_BITS = 80;
const MOST_BLOCK_BYTES = 2 * 1024 * 1024;
/** A block is at most 900 kB, in which five bytes can stand for a run of 259. */
const MOST_CONTENT_BYTES = 47_000_000;

/** Wherever a mark starts in a byte, the two bytes after it are one of these. */
const TELLTALES = new Uint8Array(1 << 16);
for (const mark of [BLOCK_MARK, END_MARK])
  for (let shift = 0; shift < 8; shift++) TELLTALES[Math.floor(mark / 2 ** (24 + shift)) % 2 ** 16] = 1;

type Library = { decompress(stream: Uint8Array, mostBytes: number): Uint8Array };
let loading: Promise<Library> | undefined;

export async function* bunzip2(chunks: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  const library = await (loading ??= import("@foxglove/wasm-bz2").then((module) => module.default.init()));
  const input = new Lookahead(chunks);
  while (await input.fill(1)) {
    if (!(await input.fill(4))) throw cutShort("bzip2");
    if (!HEADER.test(input.bytes.toString("latin1", 0, 4)))
      throw input.position === 0 ? notCompressedWith("bzip2", input.bytes) : damaged("bzip2", "other data follows it");
    input.take(4);
    yield* readStream(library, input);
    while ((await input.fill(1)) && input.bytes[0] === 0) {
      const start = input.bytes.findIndex((byte) => byte !== 0);
      input.take(start < 0 ? Infinity : start);
    }
  }
}

async function* readStream(library: Library, input: Lookahead): AsyncGenerator<Uint8Array> {
  for (let [start, combined] = [0, 0]; ;) {
    await input.fill(MOST_BLOCK_BYTES);
    const { bytes } = input;
    if (bytes.length * 8 < start + LEAD_BITS) throw cutShort("bzip2");
    const [mark, checksum] = [bitsAt(bytes, start, 48), bitsAt(bytes, start + 48, 32)];
    if (mark === END_MARK && checksum === combined) return void input.take(Math.ceil((start + LEAD_BITS) / 8));
    if (mark !== BLOCK_MARK) throw damaged("bzip2", "a block is missing");
    const { content, end } = readBlock(library, bytes, start, checksum);
    yield content;
    combined = (((combined << 1) | (combined >>> 31)) ^ checksum) >>> 0;
    input.take(end >> 3);
    start = end & 7;
  }
}

/** A block ends at the next mark, unless its own bits happen to spell one. */
function readBlock(
  library: Library,
  bytes: Buffer,
  start: number,
  checksum: number,
): { content: Uint8Array; end: number } {
  let end = nextMark(bytes, start + LEAD_BITS);
  if (end === undefined && bytes.length < MOST_BLOCK_BYTES) throw cutShort("bzip2");
  for (let tries = 0; end !== undefined && tries < 3; tries++, end = nextMark(bytes, end + 1)) {
    try {
      return { content: library.decompress(asStream(bytes, start, end, checksum), MOST_CONTENT_BYTES), end };
    } catch {
      continue;
    }
  }
  throw damaged("bzip2");
}

function nextMark(bytes: Buffer, from: number): number | undefined {
  for (let index = from >> 3; index + 6 < bytes.length; index++) {
    if (TELLTALES[(bytes[index + 1]! << 8) | bytes[index + 2]!] === 0) continue;
    for (let at = Math.max(from, index * 8); at < index * 8 + 8; at++)
      if ([BLOCK_MARK, END_MARK].includes(bitsAt(bytes, at, 48))) return at;
  }
  return undefined;
}

function bitsAt(bytes: Buffer, start: number, count: number): number {
  let value = 0;
  for (let at = start; at < start + count; at++) value = value * 2 + ((bytes[at >> 3]! >> (7 - (at & 7))) & 1);
  return value;
}

function asStream(bytes: Buffer, start: number, end: number, checksum: number): Buffer {
  const [whole, shift] = [(end - start) >> 3, start & 7];
  const stream = Buffer.alloc(4 + whole + 11);
  stream.write("BZh9");
  for (let index = 0, from = start >> 3; index < whole; index++, from++)
    stream[4 + index] = (bytes[from]! << shift) | (bytes[from + 1]! >> (8 - shift));
  const spare = (end - start) & 7;
  const tail = (BigInt(bitsAt(bytes, end - spare, spare)) << 80n) | (BigInt(END_MARK) << 32n) | BigInt(checksum);
  stream.write((tail << BigInt(8 - spare)).toString(16).padStart(22, "0"), 4 + whole, "hex");
  return stream;
}
