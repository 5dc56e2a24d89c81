import { FileError } from "../../contract/errors.js";
import type { Bytes, Memory } from "../../engine/columns/memory.js";
import type { FormatSettings } from "../format.js";
import { recognize, SIGNATURE_BYTES } from "../signatures.js";
import type { Spelling } from "./field-column.js";
import type { TextBatch } from "./text-batch.js";
import type { Tokenizer } from "./tokens.js";

/** The first bytes of an input, in UTF-8, with a zero after them. */
export interface Head extends Bytes {
  /** The input's. */
  name: string;
  length: number;
  /** They are the whole input. */
  complete: boolean;
  /** Where the text starts, after any byte order mark. */
  start: number;
  memory: Memory;
}

/** How to read the records of one input, with every guess made. A reject keeps it, so that it can be read again. */
export interface Layout extends FormatSettings, Pick<Spelling, "types"> {
  lineEnd?: "\n" | "\r";
}

/** What a look at the head of an input settles. */
export interface Opening {
  layout: Layout;
  /** Where the records start, and on which line. */
  start: number;
  line: number;
  /** Whether each record starts a line, so that reading can begin in the middle of the input. */
  splittable: boolean;
  /** Where a record likely starts in text from the middle of the input, or 0. Without it, the next line is taken. */
  guessStart?: (text: Buffer) => number;
  /** Sentences for the log, about guesses that the user should check. They quote no value. */
  remarks: string[];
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

/** For a file whose name does not say. A header may start with a bracket too, as `[id],[name]` does. */
export function guessFormat({ bytes, start, length }: Head): "nd-json" | "csv" {
  const text = bytes.toString("latin1", start, Math.min(length, 1024));
  return /^\s*((```|\/\/).*\s+)*(\{|\[\s*([[\]{"\d]|$))/.test(text) ? "nd-json" : "csv";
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

// oxlint-disable-next-line no-control-regex
const CONTROL = /[\0-\x08\x0e-\x1a]/g;

/** Throws where reading on could only turn the whole file into rejects, or into a table of nonsense. */
export function refuseOtherContent({ bytes, start, length }: Head, { delimiter = "" }: FormatSettings): void {
  const text = bytes.toString("latin1", start, Math.min(length, SIGNATURE_BYTES));
  const known = recognize(bytes.subarray(start, length));
  if (known) throw new FileError(`The file is ${known}`);
  const controls = text.match(CONTROL)?.filter((each) => !delimiter.includes(each)) ?? [];
  // Text may have NULs for padding, or one control character between its fields, but not many kinds of them.
  if (new Set(controls).size > 8) {
    throw new FileError(
      "The file is not text, nor of any format that Tallyhouse knows. Export its data as CSV or JSON.",
    );
  }
}
