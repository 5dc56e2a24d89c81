import { FileError } from "../contract/errors.js";

const compressed = (name: string, extension: string, setting: string = extension): string =>
  `compressed with ${name}. Name it *.${extension}, or set formatSettings.compressionFormat to "${setting}".`;
const stored = (name: string, extension: string, setting: string = extension): string =>
  `${name}. Name it *.${extension}, or set formatSettings.format to "${setting}".`;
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
/* oxlint-enable no-control-regex */

export const SIGNATURE_BYTES = 4096;

/** What a file is and what to do about it, if its first bytes are those of a kind that is not text in UTF-8. */
export function recognize(head: Buffer): string | undefined {
  const text = head.toString("latin1", 0, SIGNATURE_BYTES);
  return OTHER_CONTENT.find(([signature]) => signature.test(text))?.[1];
}

/** For a file that starts with `head`, and not as `format` does. */
export function notOfFormat(format: string, head: Buffer, setting: string = "format"): FileError {
  if (head.length === 0) return new FileError(`The file has no bytes, so it is not ${format}.`);
  const known = recognize(head);
  const advice = known ? `It is ${known}` : `Check its name, or formatSettings.${setting}.`;
  return new FileError(`The file is not ${format}. ${advice}`);
}
