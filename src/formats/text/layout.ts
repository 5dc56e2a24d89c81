import { FileError } from "../../contract/errors.js";
import type { Bytes, Memory } from "../../engine/columns/memory.js";
import type { FormatSettings } from "../format.js";
import type { TextBatch } from "./text-batch.js";
import type { Tokenizer } from "./tokens.js";

/** The first bytes of an input, in UTF-8, with a zero after them. */
export interface Head extends Bytes {
  length: number;
  /** They are the whole input. */
  complete: boolean;
  /** Where the text starts, after any byte order mark. */
  start: number;
  memory: Memory;
}

/** How to read the records of one input, with every guess made. A reject keeps it, so that it can be read again. */
export interface Layout extends FormatSettings {
  lineEnd?: "\n" | "\r";
  /** `columns` were read from the file, not stated. */
  hasHeader?: boolean;
}

/** What a look at the head of an input settles. */
export interface Opening {
  layout: Layout;
  /** Where the records start, and on which line. */
  start: number;
  line: number;
  /** Whether each record starts a line, so that reading can begin in the middle of the input. */
  splittable: boolean;
  /** Called for each batch that the input reaches. May throw `FileError`. */
  tokenizer(batch: TextBatch): Tokenizer;
}

/** What is particular to one text format. */
export interface Syntax {
  /** Throws `FileError` if the input is not of this format. */
  inspect(head: Head, settings: FormatSettings): Opening;
  /** For records that come one by one, already framed. */
  tokenizer(layout: Layout, batch: TextBatch): Tokenizer;
}

/** Files from old Mac programs end lines with CR alone. */
export function findLineEnd({ bytes, length }: Head): "\n" | "\r" {
  const text = bytes.subarray(0, length);
  const firstFeed = text.indexOf(0x0a);
  const firstReturn = text.indexOf(0x0d);
  if (firstReturn < 0 || firstFeed === firstReturn + 1) return "\n";
  return firstFeed < 0 ||
    (firstReturn < firstFeed && !text.includes("\r\n") && text.lastIndexOf(0x0d) > text.lastIndexOf(0x0a))
    ? "\r"
    : "\n";
}

/** Throws where reading on could only turn the whole file into rejects. */
export function refuseOtherContent({ bytes, length }: Head): void {
  const start = length >= 2 ? bytes.readUInt16BE(0) : 0;
  if (start === 0xfffe || start === 0xfeff) {
    throw new FileError('The file is in UTF-16. Set formatSettings.encoding to "utf-16".');
  }
  if (start === 0x1f8b) {
    throw new FileError(
      'The file is compressed with gzip. Name it *.gz, or set formatSettings.compressionFormat to "gz".',
    );
  }
}
