import type { Schemas } from "../../contract/schemas.js";
import { chunksOf, readerOf } from "../byte-readers.js";
import type { ByteReader, Input } from "../format.js";
import { bunzip2 } from "./bzip2.js";
import { withinExpansion } from "./expansion.js";
import { gunzip } from "./gzip.js";
import { unsnappy } from "./snappy.js";
import { unxz } from "./xz.js";
import { unzip } from "./zip.js";
import { unzstd } from "./zstd.js";

/** Gives all that lies before a fault, then throws `FileError`. Its memory does not grow with the input. */
type Decompress = (chunks: AsyncIterable<Buffer>, input: Input) => AsyncIterable<Uint8Array>;

const COMPRESSIONS: Record<Schemas["Compression"], Decompress> = {
  gz: gunzip,
  bz2: bunzip2,
  xz: unxz,
  zstd: unzstd,
  sz: unsnappy,
  zip: unzip,
};

/** The content of `input`, whose stored bytes come from `stored`. */
export function decompressed(input: Input, stored: ByteReader): ByteReader {
  const name = input.settings.compressionFormat;
  if (name === undefined) return stored;
  return readerOf(withinExpansion(COMPRESSIONS[name](chunksOf(stored), input), input.size), stored);
}
