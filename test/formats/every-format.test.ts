import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { avroOf, avroRecord, clickHouseFile, COMPRESSORS, parquetOf } from "../support/files.js";
import { stripedOrc } from "./striped-orc.js";
import { startS3 } from "../support/s3.js";
import { startService } from "../support/service.js";
import { codesOf, loaderOn, schemaOf } from "./loading.js";

// What every batch source, format and compression promises. Splits are tiny, so each file that can be split is.

const [service, s3] = await Promise.all([startService({ env: { TALLYHOUSE_SPLIT_BYTES: "30000" } }), startS3()]);
const { outcome, newTable, replay, load: loadUpload } = loaderOn(service);
const secrets = {
  type: "access_key",
  accessKeyId: s3.credentials.accessKeyId,
  accessKeySecret: s3.credentials.secretAccessKey,
};
await service.post("/connections", { name: "s3", type: "s3", bucket: s3.bucket, awsEndpoint: s3.endpoint, secrets });
mkdirSync(join(service.localRoot, "in"));
await service.post("/connections", { name: "directory", type: "directory", path: join(service.localRoot, "in") });

const COUNT = 6000;
const BAD = [0, 2999, 5999];
const recordsOf = (count: number) =>
  Array.from({ length: count }, (_, id) => ({ id, n: BAD.includes(id) ? "many" : String((id * 7919) % 100_003) }));
const valuesOf = (count: number, range: string) =>
  `SELECT id, if(id IN (${BAD}), 'many', CAST((id * 7919) % 100003 AS VARCHAR)) AS n FROM ${range.replace("#", `${count}`)}`;
const text = (lines: string[]) => Buffer.from(lines.map((line) => `${line}\n`).join(""));

const FORMATS: Record<string, (count: number) => Buffer | Promise<Buffer>> = {
  ndjson: (count) => text(recordsOf(count).map((record) => JSON.stringify(record))),
  csv: (count) => text(["id,n", ...recordsOf(count).map(({ id, n }) => `${id},${n}`)]),
  parquet: (count) => parquetOf(valuesOf(count, "range(#) AS t(id)"), "ROW_GROUP_SIZE 2048, COMPRESSION uncompressed"),
  avro: (count) => avroOf(avroRecord({ id: "long", n: "string" }), recordsOf(count)),
  orc: (count) => clickHouseFile(valuesOf(count, "(SELECT toInt64(number) AS id FROM numbers(#))"), "ORC"),
};

const SOURCES: Record<string, (name: string, content: Buffer) => Promise<object>> = {
  async uploaded(name, content) {
    await service.upload(name, content);
    return { fileList: [name] };
  },
  inline: async (name, content) => ({ data: String(content), formatSettings: { format: name.split(".")[1] } }),
  async directory(name, content) {
    writeFileSync(join(service.localRoot, "in", name), content);
    return { connectionName: "directory", objects: [name] };
  },
  async s3(name, content) {
    await s3.put(name, content);
    return { connectionName: "s3", objects: [name] };
  },
};

const CASES = [
  ...Object.keys(FORMATS).map((format) => ["uploaded", format]),
  ...Object.keys(COMPRESSORS).map((compression) => ["uploaded", `csv.${compression}`]),
  ...["parquet.gz", "avro.zst", "orc.zip"].map((extension) => ["directory", extension]),
  ...["ndjson", "parquet", "avro", "orc", "csv.zip"].map((extension) => ["s3", extension]),
  ["directory", "csv"],
  ["inline", "csv"],
] as [string, string][];

describe.concurrent.each(CASES)("%s, %s", (type, extension) => {
  const [format, compression] = extension.split(".") as [string, string?];
  const isText = format === "csv" || format === "ndjson";
  async function fileOf(count: number) {
    const content = await FORMATS[format]!(count);
    return compression ? COMPRESSORS[compression]!(content) : content;
  }
  async function load(content: Buffer, more: object = {}) {
    const tableName = newTable();
    const inputSchema = schemaOf({ id: "long", n: "long" });
    const source = { type, inputSchema, ...(await SOURCES[type]!(`${tableName}.${extension}`, content)) };
    const spec = { type: "batch", target: { type: "table", tableName }, createTableIfNotExists: true, source };
    return outcome(tableName, await service.runJob({ ...spec, ...more }));
  }
  const soundRows = (count: number) =>
    recordsOf(count).flatMap(({ id, n }) => (n === "many" ? [] : { id, n: Number(n) }));

  test("the tally adds up, each reject has its position, and a replay loads it once", async () => {
    const first = await load(await fileOf(COUNT), { filterExpression: '"id" <> 7' });
    expect(first.job.totals).toMatchObject({
      numRowsRead: COUNT,
      numRowsProcessed: COUNT - 4,
      numRowsSkippedByError: 3,
      numRowsSkippedByFilter: 1,
    });
    expect(first.rows).toEqual(soundRows(COUNT).filter(({ id }) => id !== 7));
    expect(codesOf(first.rejects)).toEqual(BAD.map(() => "InvalidValue"));
    expect(first.rejects).toMatchObject(
      BAD.map((id) => ({
        sourceName: first.files[0].name,
        recordNumber: id + 1,
        raw: format === "csv" ? `${id},many` : `{"id":${id},"n":"many"}`,
      })),
    );
    const lines = BAD.map((id) => (isText ? id + (format === "csv" ? 2 : 1) : undefined));
    expect(first.rejects.map(({ lineNumber }) => lineNumber)).toEqual(lines);

    const mend = { inputSchema: schemaOf({ n: "string" }), mappings: [{ columnName: "n", expression: "-1" }] };
    const second = await replay(first, mend);
    expect(second.rows.filter(({ n }) => n === -1).map(({ id }) => id)).toEqual(BAD);
    expect(second.rows).toHaveLength(COUNT - 1);
  });

  test("a file with no records completes, and loads nothing", async () => {
    const { job, rows } = await load(await fileOf(0));
    expect([job.executionStatus, job.totals.numRowsRead, rows]).toEqual(["completed", 0, []]);
  });

  // Plain text cannot show that it was cut, other than by a bad last record.
  if (isText && !compression) return;
  test("a file that is cut short is a file error, and what it does give is whole records", async () => {
    const whole = await fileOf(COUNT);
    const { rows, files, rejects } = await load(whole.subarray(0, Math.floor(whole.length * 0.97)), {
      errorHandling: { onFileError: "tolerate" },
    });
    expect(files).toMatchObject([{ statusMessage: expect.stringMatching(/cut short/) }]);
    expect(rows).toEqual(soundRows(COUNT).slice(0, rows.length));
    expect(rejects.length).toBeLessThan(BAD.length);
    // These need their end, or have a single block.
    if (!/parquet|orc|bz2|zst|sz/.test(extension)) expect(rows.length).toBeGreaterThan(COUNT / 2);
  });
});

test.concurrent("an ORC file is split by stripe, and its records keep their numbers", async () => {
  const stripes = [0, 2000, 4000].map(
    (first) =>
      `SELECT *, repeat('.', 20) AS padding FROM (${valuesOf(2000, `(SELECT toInt64(number) AS id FROM numbers(${first}, #))`)})`,
  );
  const source = { inputSchema: schemaOf({ id: "long", n: "long" }) };
  const { table, rows, rejects } = await loadUpload("orc", await stripedOrc(stripes), { source });
  expect(rows.map(({ id }) => id)).toEqual([...Array(COUNT).keys()].filter((id) => !BAD.includes(id)));
  expect(rejects.map(({ recordNumber }) => recordNumber)).toEqual(BAD.map((id) => id + 1));
  // Read as one split, so few records would share a file.
  const { location } = await service.get(`/tables/${table}`);
  expect(readdirSync(location).filter((name) => name.endsWith(".parquet"))).toHaveLength(stripes.length);
});
