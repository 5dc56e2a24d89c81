import { expect, test } from "vitest";
import { readDelta } from "../support/delta-reader.js";
import { startService } from "../support/service.js";
import { upTo } from "./fixtures.js";

const service = await startService();

const locationOf = async (name: string): Promise<string> => (await service.get(`/tables/${name}`)).location;
const lines = (records: object[]) => records.map((record) => JSON.stringify(record)).join("\n");

async function load(table: string, content: string, spec?: object) {
  const job = await service.load(table, `${table}.ndjson`, content, spec);
  expect(job, job.statusMessage).toMatchObject({ executionStatus: "completed", health: { status: "ok" } });
}

/** Both sides' rows by id, with timestamps to the same number of digits. */
async function expectSameRows(table: string, count: number) {
  const spelled = (rows: object[]) =>
    rows.map((row) => Object.entries(row).map(([name, value]) => [name, String(value).replace(/\.?0*Z$/, "Z")]));
  const ours = await service.query(`SELECT * FROM ${table} ORDER BY id`);
  expect(ours).toHaveLength(count);
  expect(JSON.stringify(spelled(readDelta(await locationOf(table), undefined, "ORDER BY id")))).toBe(
    JSON.stringify(spelled(ours)),
  );
}

test("another reader gets the same rows from files of our own writer, with their packed integers and dictionaries", async () => {
  const records = upTo(25_000).map((id) => ({
    at: new Date(1_700_000_000_000 + id * 1001).toISOString(),
    id,
    scattered: id % 11 === 0 ? null : ((id * 2_654_435_761) % 2 ** 40) - 2 ** 39,
    few: id % 3,
    price: id / 8 + 0.5,
    flag: id % 5 === 0 ? null : id % 2 === 0,
    city: ["Zürich", "", "東京", null][id % 4],
    note: `note ${id}`,
  }));
  await load("plain", lines(records));
  await expectSameRows("plain", 25_000);
  // A filter makes the reader trust our statistics.
  const edges = "WHERE id = 24999 OR price = 0.5 OR __time <= '2023-11-14 22:13:21.001'";
  expect(readDelta(await locationOf("plain"), "id", `${edges} ORDER BY id`)).toEqual(
    [0, 1, 24_999].map((id) => ({ id })),
  );
});

test("another reader gets every column type exactly", async () => {
  const types = ["long", "double", "float", "boolean", "string", "timestamp", "json", "decimal"];
  const arrays = ["stringArray", "longArray", "doubleArray", "floatArray"];
  const schema = [...types, ...arrays].map((dataType) => ({ name: dataType, dataType }));
  await service.post("/tables", { name: "typed", schema });
  await load(
    "typed",
    `{"__time":"2025-01-02T03:04:05.123456Z","long":9007199254740993,"double":1e-300,"float":0.1,"boolean":true,` +
      `"string":"a\\u0000b","timestamp":"1969-12-31T23:59:59.999999Z","json":{"a":[1.10]},"decimal":-12345.000000001,` +
      `"stringArray":["x",null],"longArray":[-9223372036854775808],"doubleArray":[2.5],"floatArray":[0.25]}\n` +
      `{"__time":"2025-01-03"}`,
  );
  const [full, empty] = readDelta(
    await locationOf("typed"),
    "* REPLACE toString(decimal) AS decimal",
    "ORDER BY __time",
  );
  expect(full).toEqual({
    __time: "2025-01-02T03:04:05.123456Z",
    long: 9007199254740993n,
    double: 1e-300,
    float: 0.1,
    boolean: true,
    string: "a\0b",
    timestamp: "1969-12-31T23:59:59.999999Z",
    json: '{"a":[1.10]}',
    decimal: "-12345.000000001",
    stringArray: ["x", null],
    longArray: [-9223372036854775808n],
    doubleArray: [2.5],
    floatArray: [0.25],
    __job_id: expect.any(String),
  });
  expect(types.map((type) => empty[type])).toEqual(types.map(() => null));
});

test("another reader gets odd column names, and nulls where a file is older than its column", async () => {
  const names = [
    "with space",
    "a.b",
    'q"uote',
    "it's",
    "semi;colon,(x)={y}",
    "größe",
    "__proto__",
    "back\\slash",
    "c1",
  ];
  await load("odd", lines([{ id: 1, first: "one" }]));
  await load("odd", lines([Object.fromEntries([["id", 2], ...names.map((name, index) => [name, index])])]));
  await expectSameRows("odd", 2);
});
