import iconv, { type Encoding } from "iconv-lite";
import type { ByteReader } from "../format.js";
import { chunksOf, readerOf } from "../byte-readers.js";

/** No UTF-8 text has this byte, so a record that is given one is rejected like any other that is not in its encoding. */
const NOT_TEXT = Buffer.of(0xff);

/** iconv-lite knows these too, but their characters cannot be told apart one by one. */
const UNSUPPORTED = /^(base64|hex|utf7|utf7imap|unicode11utf7|cesu8)$/;

function canonical(encoding: string): string {
  return encoding.toLowerCase().replace(/[^a-z0-9]/g, "");
}

export function isKnownEncoding(encoding: string): boolean {
  return iconv.encodingExists(encoding) && !UNSUPPORTED.test(canonical(encoding));
}

export function needsDecoding(encoding: string | undefined): encoding is string {
  return encoding !== undefined && canonical(encoding) !== "utf8";
}

function encodeDecoded(text: string, encoding: string): Buffer {
  const undecodable = /^(utf|ucs)/.test(canonical(encoding)) ? /\p{Surrogate}/u : /\uFFFD/;
  const pieces = text.split(undecodable).flatMap((piece) => [NOT_TEXT, Buffer.from(piece)]);
  return Buffer.concat(pieces.slice(1));
}

export function toUtf8(raw: Uint8Array, encoding: string | undefined): Uint8Array {
  return needsDecoding(encoding) ? encodeDecoded(iconv.decode(Buffer.from(raw), encoding), encoding) : raw;
}

/** Reads text in another encoding as UTF-8, and keeps its bytes until they are claimed, so that rejects can show them. */
export class Transcoder {
  readonly reader: ByteReader;
  #unclaimed: Uint8Array[] = [];
  #widths = new Map<number, number>();

  constructor(
    source: ByteReader,
    readonly encoding: string,
  ) {
    this.reader = readerOf(this.#decode(source), source);
  }

  /** How many bytes this UTF-8 took in the input. Every character that starts in the range counts. */
  measure(bytes: Buffer, start: number, end: number): number {
    const narrow = this.#widthOf(0x61);
    let width = 0;
    for (let position = start; position < end; position++) {
      const byte = bytes[position]!;
      if (byte < 0x80 || byte === NOT_TEXT[0]) width += narrow;
      else if (byte >= 0xc0) width += this.#widthOf(codePointAt(bytes, position));
    }
    return width;
  }

  /** The next bytes of the input. */
  claim(length: number): Buffer {
    const all = Buffer.concat(this.#unclaimed);
    this.#unclaimed = [all.subarray(length)];
    return all.subarray(0, length);
  }

  async *#decode(source: ByteReader): AsyncGenerator<Uint8Array> {
    const decoder = iconv.getDecoder(this.encoding as Encoding, { stripBOM: false });
    for await (const chunk of chunksOf(source)) {
      this.#unclaimed.push(chunk);
      yield encodeDecoded(decoder.write(chunk), this.encoding);
    }
    yield encodeDecoded(decoder.end() ?? "", this.encoding);
  }

  #widthOf(codePoint: number): number {
    let width = this.#widths.get(codePoint);
    if (width === undefined) {
      width = iconv.encode(String.fromCodePoint(codePoint), this.encoding, { addBOM: false }).length;
      this.#widths.set(codePoint, width);
    }
    return width;
  }
}

function codePointAt(bytes: Uint8Array, position: number): number {
  const length = Math.clz32(~bytes[position]! << 24);
  let code = bytes[position]! & (0x7f >> length);
  for (let index = 1; index < length; index++) code = (code << 6) | (bytes[position + index]! & 0x3f);
  return Math.min(code, 0x10ffff);
}
