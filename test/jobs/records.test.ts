import { expect, test } from "vitest";
import { startService } from "../support/service.js";

const service = await startService();
let tables = 0;

/** Loads bytes, written as Latin-1 so that a test can hold any, and gives the rows without `__time` and the rejects. */
async function load(extension: string, content: string, spec: any = {}) {
  const table = `t${++tables}`;
  const job = await service.load(table, `${table}.${extension}`, Buffer.from(content, "latin1"), spec);
  const rows = await service.query(`SELECT * FROM ${table}`);
  const rejects = await service.rejects(job.id);
  expect(job.totals).toMatchObject({ numRowsPersisted: rows.length, numRowsSkippedByError: rejects.length });
  return { job, table, rejects, times: rows.map(({ __time }) => __time), rows: rows.map(({ __time, ...row }) => row) };
}

const schemaOf = (types: Record<string, string>) => ({
  source: { inputSchema: Object.entries(types).map(([name, dataType]) => ({ name, dataType })) },
});
const codesOf = (rejects: any[]) => rejects.map(({ errors }) => errors.map(({ code }: any) => code).join());

test("a cut line never swallows the next", async () => {
  const { rows, rejects } = await load("ndjson", '{"k":1}\n{"k":\n{"k":3}\n');
  expect(rows).toEqual([{ k: 1 }, { k: 3 }]);
  expect(rejects).toMatchObject([
    {
      raw: '{"k":',
      recordNumber: 2,
      lineNumber: 2,
      byteOffset: 8,
      errors: [{ stage: "parse", code: "MalformedRecord" }],
    },
  ]);
});

test("two objects on a line are one reject, whole", async () => {
  const { rows, rejects } = await load("ndjson", '{"k":1}\n{"k":2}{"k":3}\n{"k":4}');
  expect(rows).toEqual([{ k: 1 }, { k: 4 }]);
  expect(rejects).toMatchObject([{ raw: '{"k":2}{"k":3}' }]);
});

test("of a repeated key, the last wins", async () => {
  expect((await load("ndjson", '{"k":1,"k":2}\n{"k":1,"k":null}')).rows).toEqual([{ k: 2 }, { k: null }]);
});

test("a 64-bit integer is exact in the table, in a reject and after a replay", async () => {
  const content = '{"id":9007199254740993,"n":1}\n{"id":9007199254740995,"n":"two"}\n';
  const { job, table, rows, rejects } = await load("ndjson", content, schemaOf({ id: "long", n: "long" }));
  expect(rows).toEqual([{ id: 9007199254740993n, n: 1 }]);
  expect(rejects[0].stageRecord).toEqual({ id: 9007199254740995n, n: "two" });
  const mend = { inputSchema: [{ name: "n", dataType: "string" }], mappings: [{ columnName: "n", expression: "2" }] };
  await service.waitForJob((await service.post(`/jobs/${job.id}/replay`, mend)).id);
  expect(await service.query(`SELECT id FROM ${table} ORDER BY id`)).toEqual([
    { id: 9007199254740993n },
    { id: 9007199254740995n },
  ]);
});

test("a bad value and a wrong field count each cost one record", async () => {
  const { rows, rejects } = await load("csv", "a,b\n5,x\n6,7,8\n9,10\n", schemaOf({ a: "long", b: "long" }));
  expect(rows).toEqual([{ a: 9, b: 10 }]);
  expect(codesOf(rejects)).toEqual(["InvalidValue", "WrongFieldCount"]);
  expect(rejects[0]).toMatchObject({ raw: "5,x", rawEncoding: "utf8", state: "open", stageRecord: { a: "5", b: "x" } });
  expect(rejects[0].errors).toEqual([
    {
      stage: "transform",
      code: "InvalidValue",
      columnName: "b",
      fieldName: "b",
      fieldIndex: 1,
      value: "x",
      message: "Cannot read 'x' as a whole number.",
    },
  ]);
});

test("two bad values in a record are one reject with two errors", async () => {
  const { rejects } = await load("csv", "a,b\nx,y\n1,2\n", schemaOf({ a: "long", b: "long" }));
  expect(codesOf(rejects)).toEqual(["InvalidValue,InvalidValue"]);
});

test.each(['id,item\n1,"bolt\n2,nut\n3,pin\n', 'id,item\n1,"bolt\n2,"nut"\n3,pin\n'])(
  "an unclosed quote costs one line: %j",
  async (content) => {
    const { rows, rejects } = await load("csv", content);
    expect(rows).toEqual([
      { id: 2, item: "nut" },
      { id: 3, item: "pin" },
    ]);
    expect(rejects).toMatchObject([{ raw: '1,"bolt', lineNumber: 2, recordNumber: 1 }]);
  },
);

test("a quote in mid-field opens nothing", async () => {
  expect((await load("csv", 'id,item\n1,5" nail\n2,9" nail\n')).rows.map(({ item }) => item)).toEqual([
    '5" nail',
    '9" nail',
  ]);
});

test("bytes that are not UTF-8 are kept and explained, and load once the encoding is named", async () => {
  const content = "id,name\n1,caf\xE9 \x80\n2,tea\n";
  const { job, table, rejects } = await load("csv", content);
  expect(rejects).toMatchObject([
    { rawEncoding: "base64", errors: [{ code: "InvalidEncoding", message: expect.stringContaining("encoding") }] },
  ]);
  expect(Buffer.from(rejects[0].raw, "base64").toString("latin1")).toBe("1,caf\xE9 \x80");

  const formatSettings = { encoding: "windows-1252" };
  expect((await load("csv", content, { source: { formatSettings } })).rows.map(({ name }) => name)).toEqual([
    "café €",
    "tea",
  ]);
  await service.waitForJob((await service.post(`/jobs/${job.id}/replay`, { formatSettings })).id);
  expect(await service.query(`SELECT name FROM ${table} ORDER BY id`)).toEqual([{ name: "café €" }, { name: "tea" }]);
});

test("a byte order mark is no part of the first name", async () => {
  expect((await load("csv", '\xEF\xBB\xBF"id",qty\n7,2\n')).rows).toEqual([{ id: 7, qty: 2 }]);
});

test("a NUL loads", async () => {
  expect((await load("ndjson", '{"s":"b\\u0000c"}')).rows).toEqual([{ s: "b\0c" }]);
});

test("a local time in a gap is a reject, and one that occurs twice is the earlier", async () => {
  const mappings = [{ columnName: "__time", expression: `TIME_PARSE("t", 'yyyy-MM-dd HH:mm:ss', 'America/New_York')` }];
  const { times, rejects } = await load("csv", "t\n2025-03-09 02:30:00\n2025-11-02 01:30:00\n", { mappings });
  expect(times).toEqual(["2025-11-02T05:30:00.000Z"]);
  expect(rejects).toMatchObject([{ errors: [{ columnName: "__time", fieldName: "t", value: "2025-03-09 02:30:00" }] }]);
});

test("values convert by the same rules in both formats, plain or not", async () => {
  const values = [
    "12",
    " +12 ",
    "12.0",
    "1e3",
    "-9223372036854775808",
    "55.11",
    "12abc",
    "0x10",
    "1_000",
    "true",
    "9223372036854775808",
    "",
  ];
  const inJson = values.map((value) => JSON.stringify({ n: value, s: "x" })).join("\n");
  const inCsv = `n,s\n${values.map((value) => `${value},x`).join("\n")}`;
  for (const [extension, content] of [
    ["ndjson", inJson],
    ["csv", inCsv],
  ]) {
    const { rows, rejects } = await load(extension!, content!, schemaOf({ n: "long" }));
    expect(rows.map(({ n }) => n)).toEqual([12, 12, 12, 1000, -9223372036854775808n, null]);
    expect(codesOf(rejects)).toEqual([...Array(5).fill("InvalidValue"), "OutOfRange"]);
  }
});

test("every type loads, and text keeps the form in which it was written", async () => {
  const types = {
    s: "string",
    n: "string",
    o: "string",
    j: "json",
    f: "float",
    b: "boolean",
    t: "timestamp",
    a: "longArray",
  };
  const spec = schemaOf(types);
  spec.source.inputSchema.push({ name: "d", dataType: "decimal", precision: 5, scale: 2 } as any);
  const content =
    '{"s":"","n":1.10,"o":{"a": [1]},"j":"x","f":0.1,"b":"TRUE","t":"2025-01-02T03:04:05.1234567+02:00","a":[1,2],"d":1.5}\n{"t":"2025-01-01","d":1.555}';
  const { rows, rejects } = await load("ndjson", content, spec);
  expect(rows).toEqual([
    { s: "", n: "1.10", o: '{"a": [1]}', j: "x", f: 0.1, b: true, t: "2025-01-02T01:04:05.123456Z", a: [1, 2], d: 1.5 },
  ]);
  expect(codesOf(rejects)).toEqual(["OutOfRange"]);
});

test("in CSV an empty field is null, and a quoted one is an empty string or else null", async () => {
  const { rows } = await load("csv", 'id,s,n\n1,,\n2,"",""\n3,NA,NA\n4,"NA",4\n', {
    source: { ...schemaOf({ id: "long", s: "string", n: "long" }).source, formatSettings: { nullValues: ["NA"] } },
  });
  expect(rows.map(({ s, n }) => [s, n])).toEqual([
    [null, null],
    ["", null],
    [null, null],
    ["NA", 4],
  ]);
});

test("a failure inside an expression rejects only where it leaves the result null, and overflow costs one record", async () => {
  const mappings = [
    { columnName: "__time", expression: `COALESCE(TIME_PARSE("t", 'yyyyMMdd'), TIME_PARSE("t"))` },
    { columnName: "tried", expression: `TRY(CAST("t" AS BIGINT))` },
    { columnName: "ratio", expression: `100 / "n"` },
    { columnName: "square", expression: `"n" * "n"` },
  ];
  const content = "t,n\n20250102,2\n2025-01-03,4\nnever,5\n20250104,0\n20250105,9000000000\n";
  const { rows, rejects } = await load("csv", content, { ...schemaOf({ t: "string", n: "long" }), mappings });
  expect(rows).toEqual([
    { tried: 20250102, ratio: 50, square: 4 },
    { tried: null, ratio: 25, square: 16 },
  ]);
  expect(rejects.map(({ errors }) => errors.map(({ code, columnName }: any) => `${code} ${columnName}`))).toEqual([
    ["InvalidValue __time"],
    ["ExpressionFailed ratio"],
    ["OutOfRange square"],
  ]);
});

test("a record that the filter leaves out is filtered whatever its other fields hold, but not if the filter's own is bad", async () => {
  const spec = { ...schemaOf({ a: "long", b: "long" }), filterExpression: '"a" > 1' };
  const { job, rows, rejects } = await load("csv", "a,b\n1,bad\n,1\n2,2\nbad,3\n4,bad\n", spec);
  expect(rows).toEqual([{ a: 2, b: 2 }]);
  expect(rejects.map(({ raw }) => raw)).toEqual(["bad,3", "4,bad"]);
  expect(await service.metrics(job.id)).toMatchObject({
    totals: { numRowsRead: 5, numRowsSkippedByFilter: 2 },
    filteredBy: { filterExpression: 2 },
  });
});

test("a double that overflows is a reject, not an infinity", async () => {
  const mappings = [{ columnName: "square", expression: '"x" * "x"' }];
  const { rows, rejects } = await load("csv", "x\n1.5\n1e200\n", { mappings });
  expect([rows, codesOf(rejects)]).toEqual([[{ square: 2.25 }], ["OutOfRange"]]);
});
