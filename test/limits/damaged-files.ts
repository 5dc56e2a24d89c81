import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";
import avro from "avsc";
import fc from "fast-check";
import { temporaryFolder } from "../support/sandbox.js";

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

async function parquetOf(lines: string): Promise<Buffer> {
  const [from, to] = ["in.json", "out.parquet"].map((name) => join(temporaryFolder(), name));
  writeFileSync(from!, lines);
  const engine = await (await DuckDBInstance.create()).connect();
  await engine.run(`COPY (FROM '${from}') TO '${to}' (COMPRESSION uncompressed)`);
  return readFileSync(to!);
}

function avroOf(values: object[]): Promise<Buffer> {
  const types = {
    id: "long",
    at: "string",
    price: "double",
    note: ["null", "string"],
    tags: { type: "array", items: "int" },
  };
  const fields = Object.entries(types).map(([name, type]) => ({ name, type }));
  const options = { blockSize: 100, syncMarker: Buffer.alloc(16, "sync") };
  const encoder = new avro.streams.BlockEncoder({ type: "record", name: "r", fields } as avro.Schema, options);
  for (const value of values) encoder.write(value);
  return buffer(encoder.end());
}

const BINARIES = { "rows.parquet": await parquetOf(TEXTS["lines.ndjson"]), "rows.avro": await avroOf(records) };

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
