import { FileError } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { chunksOf, readerOf } from "../byte-readers.js";
import type { ByteReader, Input } from "../format.js";
import { withinExpansion } from "./expansion.js";
import { gunzip } from "./gzip.js";

/** Gives all that lies before a fault, then throws `FileError`. Its memory does not grow with the input. */
type Decompress = (chunks: AsyncIterable<Buffer>) => AsyncIterable<Uint8Array>;

const COMPRESSIONS: Partial<Record<Schemas["Compression"], Decompress>> = {
  gz: gunzip,
};

/** The content of `input`, whose stored bytes come from `stored`. */
export function decompressed(input: Input, stored: ByteReader): ByteReader {
  const name = input.settings.compressionFormat;
  if (name === undefined) return stored;
  const decompress = COMPRESSIONS[name];
  if (!decompress) throw new FileError(`The compression "${name}" is not supported.`);
  return readerOf(withinExpansion(decompress(chunksOf(stored)), input.size), stored);
}
