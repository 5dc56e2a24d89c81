import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { literal } from "../../src/engine/quoting.js";
import { avroOf, avroRecord, parquetOf } from "../support/files.js";

const records = Array.from({ length: 6 }, (_, id) => ({
  id,
  at: `2025-03-0${id + 1}T10:00:00Z`,
  price: id + 0.25,
  note: ["plain", 'a "b", c', "é\n日"][id % 3]!,
  tags: [id, 7],
}));

const cell = (value: unknown) =>
  typeof value === "number"
    ? value
    : `"${(typeof value === "string" ? value : JSON.stringify(value)).replaceAll('"', '""')}"`;

const TEXTS = {
  "lines.ndjson": records.map((record) => `${JSON.stringify(record)}\n`).join(""),
  "array.json": JSON.stringify(records, null, 1),
  "table.csv": [Object.keys(records[0]!), ...records.map((record) => Object.values(record).map(cell))].join("\r\n"),
};

const SCHEMA = avroRecord({
  id: "long",
  at: "string",
  price: "double",
  note: "string",
  tags: { type: "array", items: "int" },
});
const SHAPE = JSON.stringify([{ id: "BIGINT", at: "TIMESTAMP", price: "DOUBLE", note: "VARCHAR", tags: ["INTEGER"] }]);

const BINARIES = {
  "rows.parquet": await parquetOf(
    `SELECT unnest(from_json(${literal(TEXTS["array.json"])}, ${literal(SHAPE)}), max_depth := 2)`,
    "COMPRESSION uncompressed",
  ),
  "rows.avro": await avroOf(SCHEMA, records, { blockRecords: 2 }),
};

// prettier-ignore
const SPLINTERS = [
  '"', '""', ",", ";", "\t", "\n", "\r", "\0", "\\", "\\u", "\\ud800", "\\u0000", "{", "}", "[", "]", ":", " ", "-", ".",
  "e999", "null", "9223372036854775808", "__time", "__job_id", "__proto__", "ID", "\xff", "\xc3", "\xef\xbb\xbf",
  "\xed\xa0\x80", "0000-00-00", "'", "",
];

/** Where, how many bytes to cut, and what to put in their place. */
type Edit = [number, number, string];
const place = fc.noBias(fc.nat());
const splice = fc.tuple(place, fc.constantFrom(0, 0, 1, 10), fc.constantFrom(...SPLINTERS));
// A binary file that changes its length seldom gets past its first check.
const overwrite = fc.tuple(place, fc.constant(1), fc.nat(255).map(String.fromCharCode));

function edited(bytes: Buffer, edits: Edit[]): Buffer {
  return edits.reduce((current, [place, cut, text]) => {
    const at = place % current.length;
    return Buffer.concat([current.subarray(0, at), Buffer.from(text, "latin1"), current.subarray(at + cut)]);
  }, bytes);
}

export interface DamagedFile {
  name: string;
  content: Buffer;
}

/** Six records with the fields id, at, price, note and tags, and up to so many faults. */
export function damagedText(maxLength: number): fc.Arbitrary<DamagedFile> {
  const afterGzip = fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, fc.array(splice, { maxLength: 1 }));
  return fc
    .tuple(fc.constantFrom(...Object.entries(TEXTS)), fc.array(splice, { maxLength }), afterGzip)
    .map(([[name, text], edits, later]) => {
      const content = edited(Buffer.from(text), edits);
      return later ? { name: `${name}.gz`, content: edited(gzipSync(content), later) } : { name, content };
    });
}

export function damagedBinary(maxLength: number): fc.Arbitrary<DamagedFile> {
  return fc
    .tuple(fc.constantFrom(...Object.entries(BINARIES)), fc.array(overwrite, { maxLength }))
    .map(([[name, bytes], edits]) => ({ name, content: edited(bytes, edits) }));
}
