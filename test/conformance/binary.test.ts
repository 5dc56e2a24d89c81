import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { parseTrustedJson } from "../../src/contract/json.js";
import { startService } from "../support/service.js";

const service = await startService();
const pathOf = (...names: string[]) => join(process.env.TALLYHOUSE_TEST_DATA!, ...names);
const namesIn = (folder: string, ending: string) => readdirSync(pathOf(folder)).filter((name) => name.endsWith(ending));
const jsonLines = (content: Buffer): any[] => String(content).split("\n").filter(Boolean).map(parseTrustedJson);

/** In the file's order, which a table of one data file keeps. */
async function load(folder: string, name: string, formatSettings?: object) {
  const job = await service.load(name, name, readFileSync(pathOf(folder, name)), { source: { formatSettings } });
  expect(job.executionStatus, job.statusMessage).toBe("completed");
  const rows = (await service.query(`SELECT * FROM "${name}"`)).map(({ __time, ...row }) => row);
  return { rows, rejects: await service.rejects(job.id) };
}

test("one set in six formats gives the same ten rows", async () => {
  const tables = [];
  for (const tableName of ["json", "csv", "tsv", "parquet", "avro", "orc"]) {
    const fileList = namesIn("six-formats", `.${tableName}`);
    for (const name of fileList) await service.upload(name, readFileSync(pathOf("six-formats", name)));
    const source = { type: "uploaded", fileList };
    await service.runJob({ type: "batch", target: { type: "table", tableName }, createTableIfNotExists: true, source });
    const rows = await service.query(`SELECT * FROM "${tableName}" ORDER BY __time`);
    // The files spell their flags as booleans, as "true" and as "TRUE".
    const flags = ["unpatrolled", "newPage", "robot", "anonymous"];
    tables.push(
      rows.map((row) => ({ ...row, ...Object.fromEntries(flags.map((flag) => [flag, /true/i.test(row[flag])])) })),
    );
  }
  const sum = (name: string) => tables[0]!.reduce((total: number, row: any) => total + row[name], 0);
  expect([tables[0]!.length, sum("added"), sum("deleted")]).toEqual([10, 3090, 712]);
  for (const rows of tables) expect(rows).toEqual(tables[0]);
});

test.each(namesIn("avro", ".avro").filter((name) => name.startsWith("weather")))(
  "%s equals weather.json",
  async (name) => {
    expect((await load("avro", name)).rows).toEqual(jsonLines(readFileSync(pathOf("avro", "weather.json"))));
  },
);

test("an Avro file with a sync marker in its metadata is read whole", async () => {
  expect((await load("avro", "syncInMeta.avro")).rows).toHaveLength(6001);
});

test.each(namesIn("parquet", "_expect.csv"))("Parquet gives %s", async (name) => {
  const { rows } = await load("parquet", name.replace("_expect.csv", ".parquet"));
  const cells = rows.map((row) => Object.values(row).map((value) => String(value ?? "")));
  expect(cells).toEqual(parse(readFileSync(pathOf("parquet", name)), { from: 2 }));
});

const DECIMALS = Array.from({ length: 24 }, (_, index) => index + 1);
const ALL_TYPES = { bool_col: true, bigint_col: 0, float_col: 0, string_col: "0" };

/** As pyarrow reads them: the number of rows, and the first. */
test.each<[string, number, object]>([
  ["alltypes_dictionary", 2, { id: 0, ...ALL_TYPES, timestamp_col: "2009-01-01T00:00:00.000Z" }],
  ["alltypes_plain", 8, { id: 4, ...ALL_TYPES, timestamp_col: "2009-03-01T00:00:00.000Z" }],
  ["alltypes_plain.snappy", 2, { id: 6, ...ALL_TYPES, date_string_col: "04/01/09" }],
  ["datapage_v2.snappy", 5, { a: "abc", b: 1, c: 2, d: true, e: [1, 2, 3] }],
  ["list_columns", 3, { int64_list: [1, 2, 3], utf8_list: ["abc", "efg", "hij"] }],
  ["lz4_raw_compressed", 4, { c0: 1593604800, c1: "abc", v11: 42 }],
  [
    "nested_lists.snappy",
    3,
    {
      a: [
        [["a", "b"], ["c"]],
        [null, ["d"]],
      ],
      b: 1,
    },
  ],
  ["nested_maps.snappy", 6, { a: { a: { 1: true, 2: false } }, b: 1, c: 1 }],
  ["nulls.snappy", 8, { b_struct: { b_c_int: null } }],
])("Parquet's %s gives its known values", async (name, count, first) => {
  const { rows } = await load("parquet", `${name}.parquet`, { binaryAsString: true });
  expect([rows.length, rows[0]]).toMatchObject([count, first]);
});

test.each(namesIn("parquet", "decimal.parquet"))("%s holds 1.00 to 24.00", async (name) => {
  expect((await load("parquet", name)).rows.map(({ value }) => Number(value))).toEqual(DECIMALS);
});

test("Spark's INT96 values are exact, and the one beyond 9999 is out of range", async () => {
  const { rows, rejects } = await load("parquet", "int96_from_spark.parquet");
  const times = ["2024-01-01T20:34:56.123456Z", "2024-01-01T01:00:00.000Z", "9999-12-31T03:00:00.000Z"];
  expect(rows.map(({ a }) => a)).toEqual([...times, "2024-12-30T23:00:00.000Z", null]);
  expect(rejects).toMatchObject([{ recordNumber: 6, errors: [{ code: "OutOfRange" }] }]);
});

/** The expected files write bytes as numbers, a map as a list of entries, and a time with no zone. */
function asOurs({ bytes1, map, ts, ...row }: any) {
  return {
    ...row,
    ...(bytes1 && { bytes1: Buffer.from(bytes1).toString("base64") }),
    ...(map && { map: Object.fromEntries(map.map(({ key, value }: any) => [key, value])) }),
    ...(ts && { ts: new Date(`${ts.replace(" ", "T")}Z`).toISOString() }),
  };
}

test.each(namesIn("orc", ".orc"))("%s gives its expected values", async (name) => {
  const expected = jsonLines(gunzipSync(readFileSync(pathOf("orc/expected", name.replace(/orc$/, "jsn.gz")))));
  expect((await load("orc", name)).rows).toEqual(expected.map(asOurs));
});
