import { callbackify } from "node:util";
import { crc32 } from "node:zlib";
import { FileError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { readRange } from "../byte-readers.js";
import type { Input } from "../format.js";
import { Lookahead } from "../lookahead.js";
import { recognize, SIGNATURE_BYTES } from "../signatures.js";
import { cutShort, damaged, notCompressedWith } from "./frames.js";
import { inflate } from "./gzip.js";

const [STORED, DEFLATED] = [0, 8];
const LOCAL_HEADER_BYTES = 30;
const MOST_ENTRIES = 100_000;
const WINDOW_BYTES = 1024 * 1024;

/** A file in a zip archive. Its name is only ever a label. */
export interface ZipEntry {
  name: string;
  /** Of its local header. */
  offset: number;
  storedSize: number;
  /** Absent where the archive has lost its directory. */
  content?: { size: number; checksum: number };
}

/** The files of an archive, from its directory. Of one that was cut short, only the first can be found. */
export async function listEntries(input: Input): Promise<ZipEntry[]> {
  const head = await readRange(input, 0, Math.min(input.size, SIGNATURE_BYTES));
  if (head.toString("latin1", 0, 2) !== "PK") throw notCompressedWith("zip", head);
  const entries = await readDirectory(input).catch((error: Error) => {
    if (error.name !== "Error") throw error;
    if (!/^End of central directory record signature not found/i.test(error.message)) throw damaged("zip");
    if (head.length < LOCAL_HEADER_BYTES) throw cutShort("zip");
    const name = head.toString("utf8", LOCAL_HEADER_BYTES, LOCAL_HEADER_BYTES + head.readUInt16LE(26));
    return [{ name, offset: 0, storedSize: input.size } as ZipEntry];
  });
  const mark = entries.find(({ name }) => /^(\[Content_Types\]\.xml|Index\/Document\.iwa|mimetype)$/.test(name));
  if (mark && (mark.name !== "mimetype" || head.includes("opendocument")))
    throw new FileError(`The file is ${recognize(Buffer.concat([head.subarray(0, 2048), Buffer.from(mark.name)]))}`);
  // Entries may share their data, so the limit on each one's expansion is not enough.
  const total = entries.reduce((sum, { content }) => sum + (content?.size ?? 0), 0);
  if (total > Math.max(LIMITS.expansionFloorBytes, LIMITS.expansion * input.size))
    throw new FileError(`The archive expands to more than ${LIMITS.expansion} times its size, which is the limit.`);
  return entries;
}

async function readDirectory(input: Input): Promise<ZipEntry[]> {
  const { default: yauzl } = await import("yauzl");
  let window: { start: number; bytes: Buffer } = { start: 0, bytes: Buffer.alloc(0) };
  const copy = async (target: Buffer, position: number): Promise<number> => {
    if (position < window.start || position + target.length > window.start + window.bytes.length) {
      const start = Math.min(position, input.size);
      window = { start, bytes: await readRange(input, start, Math.min(input.size, start + WINDOW_BYTES)) };
    }
    return window.bytes.copy(target, 0, Math.min(position - window.start, window.bytes.length));
  };
  class Reader extends yauzl.RandomAccessReader {
    override read(
      target: Buffer,
      at: number,
      length: number,
      position: number,
      done: (error: Error | null) => void,
    ): void {
      callbackify(copy)(target.subarray(at, at + length), position, done);
    }
  }
  const archive = await yauzl.fromRandomAccessReaderPromise(new Reader(), input.size, { decodeStrings: false });
  if (archive.entryCount > MOST_ENTRIES) throw new FileError(`The archive has more than ${MOST_ENTRIES} entries.`);
  const entries: ZipEntry[] = [];
  for await (const entry of archive.eachEntry()) {
    entries.push({
      name: yauzl.getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false),
      offset: entry.relativeOffsetOfLocalHeader,
      storedSize: entry.compressedSize,
      content: { size: entry.uncompressedSize, checksum: entry.crc32 },
    });
  }
  return entries;
}

/** The content of an entry, from the archive's bytes at its offset. */
export async function* unzip(chunks: AsyncIterable<Buffer>, { entry }: Input): AsyncGenerator<Uint8Array> {
  const { storedSize, content } = entry!;
  const input = new Lookahead(chunks);
  if (!(await input.fill(LOCAL_HEADER_BYTES))) throw cutShort("zip");
  const header = input.take(LOCAL_HEADER_BYTES);
  const [method, namesLength] = [header.readUInt16LE(8), header.readUInt16LE(26) + header.readUInt16LE(28)];
  if (header.toString("latin1", 0, 4) !== "PK\x03\x04") throw damaged("zip", "an entry is not where it is listed");
  if (header[6]! & 1) throw new FileError("The zip entry is encrypted. Unpack it first.");
  if (method !== STORED && method !== DEFLATED)
    throw new FileError(`The zip entry is compressed with method ${method}, not Deflate. Unpack it first.`);
  await input.fill(namesLength);
  input.take(namesLength);

  async function* data(length: number): AsyncGenerator<Buffer> {
    for (const end = input.position + length; input.position < end && (await input.fill(1));)
      yield input.take(end - input.position);
  }
  // With no directory, only the local header can say where stored data ends.
  const length = content || method === DEFLATED ? storedSize : header.readUInt32LE(18);
  let size = 0;
  let checksum = 0;
  for await (const piece of method === STORED ? data(length) : inflate(data(length))) {
    if ((size += piece.length) > (content?.size ?? Infinity)) break;
    checksum = crc32(piece, checksum);
    yield piece;
  }
  if (!content) throw cutShort("zip");
  if (size !== content.size || checksum !== content.checksum) throw damaged("zip", "an entry's checksum is wrong");
}
