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
}

/** What a look at the head of an input settles. */
export interface Opening {
  layout: Layout;
  /** Where the records start, and on which line. */
  start: number;
  line: number;
  /** Whether each record starts a line, so that reading can begin in the middle of the input. */
  splittable: boolean;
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

const compressed = (name: string, extension: string, setting: string = extension): string =>
  `compressed with ${name}. Name it *.${extension}, or set formatSettings.compressionFormat to "${setting}".`;
const stored = (name: string, extension: string, setting: string = extension): string =>
  `${name}, not text. Name it *.${extension}, or set formatSettings.format to "${setting}".`;
const unread = (name: string, advice = "Export its data as CSV or JSON."): string =>
  `${name}, which Tallyhouse does not read. ${advice}`;
const encoded = (name: string): string => `in ${name.toUpperCase()}. Set formatSettings.encoding to "${name}".`;

const SAVE_SHEETS = "Save each sheet as CSV.";
const UNPACK = "Unpack it first.";

/* oxlint-disable no-control-regex */
/** How other kinds of file start, byte for character. No CSV header or JSON record starts so. The first match counts. */
const OTHER_CONTENT: [RegExp, string][] = [
  [/^(\xff\xfe\0\0|\0\0\xfe\xff)/, encoded("utf-32")],
  [/^(\xff\xfe|\xfe\xff)/, encoded("utf-16")],
  [/^([^\0]\0){4}/, encoded("utf-16le")],
  [/^(\0[^\0]){4}/, encoded("utf-16be")],
  [
    /^PK\x03\x04[^]*(xl\/(workbook|worksheets|_rels|theme|styles)|spreadsheetml)/,
    unread("an Excel workbook", SAVE_SHEETS),
  ],
  [/^PK\x03\x04[^]*opendocument\.spreadsheet/, unread("an OpenDocument workbook", SAVE_SHEETS)],
  [/^PK\x03\x04[^]*Index\/Document\.iwa/, unread("a Numbers workbook", SAVE_SHEETS)],
  [/^PK\x03\x04[^]*(\[Content_Types\]\.xml|opendocument)/, unread("an Office workbook or document", SAVE_SHEETS)],
  [/^\xd0\xcf\x11\xe0/, unread("an Excel 97 workbook or another Office file", SAVE_SHEETS)],
  [/^PK(\x03\x04|\x05\x06)/, compressed("zip", "zip")],
  [/^\x1f\x8b/, compressed("gzip", "gz")],
  [/^BZh\d(1AY&SY|\x17rE8P)/, compressed("bzip2", "bz2")],
  [/^\xfd7zXZ/, compressed("xz", "xz")],
  [/^\x28\xb5\x2f\xfd/, compressed("zstd", "zst", "zstd")],
  [/^\xff\x06\0\0sNaPpY/, compressed("Snappy", "sz")],
  [/^PAR1[\0-\x08\x15]/, stored("Parquet", "parquet")],
  [/^ORC[^]{0,40}[\0-\x08]/, stored("ORC", "orc")],
  [/^Obj\x01/, stored("Avro", "avro", "avro_ocf")],
  [/^\x04\x22\x4d\x18/, unread("compressed with LZ4", UNPACK)],
  [/^(7z\xbc\xaf|Rar!\x1a)/, unread("a 7-Zip or RAR archive", UNPACK)],
  [/^[^]{257}ustar[\0 ]/, unread("a tar archive", UNPACK)],
  [/^%PDF-/, unread("a PDF")],
  [/^\{\\rtf/, unread("rich text (RTF)", "Save it as plain text.")],
  [/^SQLite format 3\0/, unread("a SQLite database")],
  [/^ARROW1\0/, unread("an Arrow file", "Export its data as Parquet.")],
  [/^(\x89PNG|\xff\xd8\xff|GIF8[79]a)/, unread("an image")],
  [
    /^\s*(<\?xml[^>]*>\s*)?(<!--[^]*?-->\s*)?<(!doctype html|html[\s>]|(head|body|meta|table)[\s>][^,;\t|])/i,
    unread("an HTML page"),
  ],
  [/^\s*(<\?xml|<!doctype|<[a-z][^<>]*>\s*<)/i, unread("XML")],
];
const CONTROL = /[\0-\x08\x0e-\x1a]/g;
/* oxlint-enable no-control-regex */

const SIGNATURE_BYTES = 4096;

/** Throws where reading on could only turn the whole file into rejects, or into a table of nonsense. */
export function refuseOtherContent({ bytes, start, length }: Head, { delimiter = "" }: FormatSettings): void {
  const text = bytes.toString("latin1", start, Math.min(length, SIGNATURE_BYTES));
  const known = OTHER_CONTENT.find(([signature]) => signature.test(text));
  if (known) throw new FileError(`The file is ${known[1]}`);
  const controls = text.match(CONTROL)?.filter((each) => !delimiter.includes(each)) ?? [];
  // Text may have NULs for padding, or one control character between its fields, but not many kinds of them.
  if (new Set(controls).size > 8) {
    throw new FileError(
      "The file is not text, nor of any format that Tallyhouse knows. Export its data as CSV or JSON.",
    );
  }
}
