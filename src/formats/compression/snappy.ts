import { uncompressSync } from "snappy";
import { Lookahead } from "../lookahead.js";
import { cutShort, damaged, notCompressedWith } from "./frames.js";

// Snappy's framing format: each chunk has a type and a 24-bit length, and a chunk of data starts with its checksum.

const IDENTIFIER = Buffer.from("\xff\x06\0\0sNaPpY", "latin1");
const [COMPRESSED, UNCOMPRESSED, FIRST_SKIPPABLE] = [0, 1, 0x80];
const MOST_CHUNK_BYTES = 65_536;

export async function* unsnappy(chunks: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  const { crc32c } = await import("@node-rs/crc32");
  const input = new Lookahead(chunks);
  await input.fill(IDENTIFIER.length);
  if (!IDENTIFIER.subarray(0, input.bytes.length).equals(input.bytes.subarray(0, IDENTIFIER.length)))
    throw notCompressedWith("framed Snappy", input.bytes);
  while (await input.fill(4)) {
    const [type, length] = [input.bytes[0]!, input.bytes.readUIntLE(1, 3)];
    if (!(await input.fill(4 + length))) break;
    const body = input.take(4 + length).subarray(4);
    if (type >= FIRST_SKIPPABLE) continue;
    if (type > UNCOMPRESSED || length < 4) throw damaged("Snappy", "a chunk is of no known kind");
    const content = type === COMPRESSED ? unsnappyBlock(body.subarray(4), MOST_CHUNK_BYTES) : body.subarray(4);
    const sum = crc32c(content);
    if ((((sum >>> 15) | (sum << 17)) + 0xa282ead8) >>> 0 !== body.readUInt32LE())
      throw damaged("Snappy", "a checksum is wrong");
    yield content;
  }
  if (input.bytes.length > 0) throw cutShort("Snappy");
}

/** One block with no framing. It starts with its content's length, which the library would allocate unchecked. */
export function unsnappyBlock(block: Buffer, mostBytes: number): Buffer {
  const digits = block.subarray(0, block.findIndex((byte) => byte < 0x80) + 1);
  if (digits.reduceRight((sum, byte) => sum * 128 + (byte & 0x7f), 0) > mostBytes)
    throw damaged("Snappy", "a block is too large");
  try {
    return uncompressSync(block) as Buffer;
  } catch {
    throw damaged("Snappy");
  }
}
