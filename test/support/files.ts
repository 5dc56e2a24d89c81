import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, deflateRawSync, gzipSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";
import { crc32c } from "@node-rs/crc32";
import avsc from "avsc";
import { compressSync } from "snappy";
import { condaPackages } from "./conda.js";
import { temporaryFolder } from "./sandbox.js";

// Files in each format and compression, written by other programs wherever there is one to hand.

const newPath = () => join(temporaryFolder(), "made");

export async function parquetOf(select: string, options = ""): Promise<Buffer> {
  const [path, instance] = [newPath(), await DuckDBInstance.create()];
  const connection = await instance.connect();
  await connection.run(`COPY (${select}) TO '${path}' (FORMAT parquet ${options && `, ${options}`})`);
  connection.closeSync();
  instance.closeSync();
  return readFileSync(path);
}

/** What ClickHouse writes for a query, in one of its formats. */
export async function clickHouseFile(select: string, format: string, settings = "") {
  const path = newPath();
  const into = `INTO OUTFILE '${path}' FORMAT ${format}`;
  (await import("chdb")).query(`${select} ${into} ${settings && `SETTINGS ${settings}`}`, "CSV");
  return readFileSync(path);
}

function byProgram(name: string, ...args: string[]) {
  return async (input: Buffer) =>
    execFileSync(join(await condaPackages(name), "bin", name), ["-c", ...args], { input, maxBuffer: 2 ** 31 });
}

const uint = (value: number, length: number) => Buffer.from(Uint32Array.of(value).buffer, 0, length);

function framedSnappy(content: Buffer): Buffer {
  const pieces: Buffer[] = [Buffer.from("\xff\x06\0\0sNaPpY", "latin1")];
  for (let start = 0; start < content.length; start += 65_536) {
    const piece = content.subarray(start, start + 65_536);
    const [block, sum] = [compressSync(piece), crc32c(piece)];
    pieces.push(Buffer.of(0), uint(block.length + 4, 3), uint(((sum >>> 15) | (sum << 17)) + 0xa282ead8, 4), block);
  }
  return Buffer.concat(pieces);
}

export function zipOf(entries: Record<string, string | Buffer>, { stored = false, flags = 0 } = {}): Buffer {
  const [files, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const [text, value] of Object.entries(entries)) {
    const [name, content] = [Buffer.from(text), Buffer.from(value)];
    const data = stored ? content : deflateRawSync(content);
    const sizes = [crc32(content), data.length, content.length, name.length].map((each) => uint(each, 4));
    const shared = [uint(20, 2), uint(0x800 | flags, 2), uint(stored ? 0 : 8, 2), uint(0, 4), ...sizes];
    files.push(Buffer.concat([Buffer.from("PK\x03\x04"), ...shared, name, data]));
    directory.push(Buffer.from("PK\x01\x02\x14\0"), ...shared, Buffer.alloc(10), uint(offset, 4), name);
    offset += files.at(-1)!.length;
  }
  const [listing, count] = [Buffer.concat(directory), uint(files.length, 2)];
  const end = [Buffer.from("PK\x05\x06\0\0\0\0"), count, count, uint(listing.length, 4), uint(offset, 4), uint(0, 2)];
  return Buffer.concat([...files, listing, ...end]);
}

/** By extension. */
export const COMPRESSORS: Record<string, (content: Buffer) => Buffer | Promise<Buffer>> = {
  gz: gzipSync,
  bz2: byProgram("bzip2"),
  xz: byProgram("xz", "-3"),
  zst: byProgram("zstd"),
  sz: framedSnappy,
  zip: (content) => zipOf({ data: content }),
};

export const AVRO_CODECS: Record<string, (block: Buffer) => Buffer | Promise<Buffer>> = {
  null: (block) => block,
  deflate: deflateRawSync,
  snappy: (block) => Buffer.concat([compressSync(block), uint(crc32(block), 4).reverse()]),
  zstandard: COMPRESSORS.zst!,
  bzip2: COMPRESSORS.bz2!,
  xz: COMPRESSORS.xz!,
};

/* oxlint-disable no-underscore-dangle */
const exactLong = avsc.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer: (value: bigint | number) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === "bigint" || Number.isInteger(value),
  compare: (a: bigint, b: bigint) => Number(a - b),
});
/* oxlint-enable no-underscore-dangle */

/** Its longs are exact. */
export function avroType(schema: any): avsc.Type {
  const typeHook = (each: any) => (each === "long" || (each.type === "long" && !each.name) ? exactLong : undefined);
  return avsc.Type.forSchema(schema, { typeHook });
}

export const avroRecord = (fields: Record<string, unknown>, name = "Row") => ({
  type: "record",
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});

export async function avroOf(schema: object, records: object[], { codec = "null", blockRecords = 100 } = {}) {
  const [type, sync] = [avroType(schema), Buffer.from("0123456789abcdef")];
  const metadata = { "avro.schema": JSON.stringify(schema), "avro.codec": codec };
  const pieces = [Buffer.from("Obj\x01"), avroType({ type: "map", values: "string" }).toBuffer(metadata), sync];
  for (let start = 0; start < records.length; start += blockRecords) {
    const datums = records.slice(start, start + blockRecords).map((record) => type.toBuffer(record));
    const block = await AVRO_CODECS[codec]!(Buffer.concat(datums));
    pieces.push(exactLong.toBuffer(datums.length), exactLong.toBuffer(block.length), block, sync);
  }
  return Buffer.concat(pieces);
}
