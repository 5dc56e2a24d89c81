import iconv, { type Encoding } from "iconv-lite";
import { badArgument } from "../contract/errors.js";
import { parseTrustedJson } from "../contract/json.js";
import type { Origin } from "../rejects/origin.js";
import { FieldSet } from "./field-set.js";
import { isBinary, valueSettings } from "./messages/codecs.js";
import { unpackEnvelope } from "./messages/message.js";
import { toUtf8 } from "./text/encoding.js";
import { FramedRecords } from "./text/framed.js";
import type { Layout } from "./text/layout.js";
import type { TextVector } from "../engine/columns/vectors.js";

// What can be made of a record that a reject has kept, with its source gone.

/** Gives one object for each distinct layout, with `overrides` laid over it. */
export function layoutReader(overrides: Layout = {}): (text: string) => Layout {
  const layouts = new Map<string, Layout>();
  return (text) => {
    if (!layouts.has(text)) layouts.set(text, { ...(JSON.parse(text) as Layout), ...overrides });
    return layouts.get(text)!;
  };
}

/** The fields of a record that could be parsed: JSON as it was written, and the cells of CSV as text. */
export function fieldsOf(origin: Origin): Record<string, unknown> {
  const layout: Layout = valueSettings(JSON.parse(origin.layout) as Layout);
  const { extras = [], decoded } = origin.envelope === undefined ? {} : unpackEnvelope(origin.envelope);
  const text = toUtf8(origin.raw, layout.encoding);
  const own =
    layout.format === "csv"
      ? cellsOf(text, layout)
      : (parseTrustedJson(decoded ?? new TextDecoder().decode(text)) as Record<string, unknown>);
  return extras.length === 0 ? own : { ...Object.fromEntries(extras), ...own };
}

function cellsOf(text: Uint8Array, layout: Layout): Record<string, string | null> {
  const names = layout.columns ?? [];
  const framed = new FramedRecords(new FieldSet(names.map((name) => ({ name, type: "string" }))), 1);
  framed.add(text, layout);
  const { columns, memory } = framed.finish([]);
  const cells = columns.map(({ vector }) => {
    const { ids, dictionary } = vector as TextVector;
    return ids[0]! < 0 ? null : dictionary.text(ids[0]!);
  });
  memory.release();
  return Object.fromEntries(names.map((name, index) => [name, cells[index]!]));
}

/** How to write records of one layout as a file that the same spec loads again. */
export function fileWriter(kept: Layout): { extension: string; start: Buffer; line(raw: Uint8Array): Uint8Array[] } {
  const layout: Layout = valueSettings(kept);
  if (isBinary(layout))
    throw badArgument({
      target: "format",
      message: "No file can hold these messages. Download them as ndjson, or replay them.",
    });
  const {
    format,
    encoding = "utf-8",
    delimiter = ",",
    quote = '"',
    columns = [],
    hasHeader,
    skipHeaderRows = 0,
  } = layout;
  const encode = (text: string, addBOM = false): Buffer => iconv.encode(text, encoding as Encoding, { addBOM });
  const lineEnd = encode("\n");
  const needsQuotes = (name: string): boolean =>
    quote !== "" && [delimiter, quote, "\n", "\r"].some((mark) => name.includes(mark));
  const header = columns
    .map((name) => (needsQuotes(name) ? quote + name.split(quote).join(quote + quote) + quote : name))
    .join(delimiter);
  const start = encode(
    format === "csv" ? "\n".repeat(skipHeaderRows) + (hasHeader ? `${header}\n` : "") : "",
    lineEnd.length > 1,
  );
  // In JSON a line end is only white space, and here it would end the record.
  const flatten = (raw: Uint8Array): Uint8Array =>
    lineEnd.length > 1
      ? encode(iconv.decode(Buffer.from(raw), encoding).replaceAll("\n", " "))
      : raw.map((byte) => (byte === 0x0a ? 0x20 : byte));
  return {
    extension: format === "csv" ? "csv" : "ndjson",
    start,
    line: (raw) => [format !== "csv" && raw.includes(0x0a) ? flatten(raw) : raw, lineEnd],
  };
}
