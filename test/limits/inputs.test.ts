import { appendFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, expect, test } from "vitest";
import { peakMemory } from "../support/memory.js";
import { startService } from "../support/service.js";

const MB = 1024 * 1024;

// Every file is one split, so the worker's memory does not depend on its cores.
const service = await startService({ env: { TALLYHOUSE_SPLIT_BYTES: String(10_000 * MB) } });
await service.post("/connections", { name: "local", type: "directory", path: service.localRoot });
const [worker, api] = [service.workers[0]!.pid, service.apiProcess().pid];

// The cap on time is the test's own timeout.
afterEach(() => {
  expect(service.workers.map(({ pid }) => pid)).toEqual([worker]);
  expect(peakMemory(worker) ?? 0).toBeLessThan(1024 * MB);
  expect(peakMemory(api) ?? 0).toBeLessThan(1024 * MB);
});

let tables = 0;
const pathOf = (name: string) => join(service.localRoot, name);

async function load(name: string, content?: string | Buffer, more: object = {}) {
  if (content !== undefined) writeFileSync(pathOf(name), content);
  const target = { type: "table", tableName: `t${++tables}` };
  const source = { type: "directory", connectionName: "local", objects: [name] };
  const job = await service.runJob({ type: "batch", target, createTableIfNotExists: true, source, ...more });
  const { values } = await service.get(`/jobs/${job.id}/rejects?paginationLimit=3`);
  const errors = values.map(({ errors: [{ code, message }] }: any) => `${code}: ${message}`);
  return { ...job, errors };
}

/** A gzip file of `megabytes` of this text, between two others. */
function inflating(before: string, text: string, megabytes: number, after = ""): Buffer {
  const members = Array(megabytes / 8).fill(gzipSync(Buffer.alloc(8 * MB, text)));
  return Buffer.concat([gzipSync(before), ...members, gzipSync(after)]);
}

const AROUND_A_LINE = {
  ndjson: ['{"id":1,"note":"a"}\n{"id":2,"note":"b"}\n{"id":3,"note":"', '\n{"id":4,"note":"d"}\n'],
  csv: ["id,note\n1,a\n2,b\n3,", "\n4,d\n"],
};
const ONE_TOO_LARGE = {
  executionStatus: "completed",
  totals: { numRowsRead: 4, numRowsPersisted: 3 },
  errors: [expect.stringMatching(/^RecordTooLarge: .*16 MB/)],
};

test.each([
  ["ndjson", 1100],
  ["csv", 64],
] as const)("a %s line of %i MB costs only itself", async (format, megabytes) => {
  const [before, after] = AROUND_A_LINE[format] as [string, string];
  writeFileSync(pathOf(`line.${format}`), before + "x".repeat(2 * MB));
  truncateSync(pathOf(`line.${format}`), megabytes * MB);
  appendFileSync(pathOf(`line.${format}`), after);
  expect(await load(`line.${format}`)).toMatchObject(ONE_TOO_LARGE);
  expect(await load(`line.${format}.gz`, inflating(before, "x", 64, after))).toMatchObject(ONE_TOO_LARGE);
});

test.each([
  ["a JSON object", "endless.ndjson", '{"note":"'],
  ["a JSON array", "endless.json", '[{"note":"'],
  ["a CSV header", "endless.csv", "id,"],
  ["a quoted CSV field", "quoted.csv", 'id,note\n1,"'],
])("%s with no end fails its job, and names the limit", async (_, name, start) => {
  const job = await load(name, start + "x".repeat(40 * MB));
  expect(job.executionStatus).toBe("failed");
  expect(job.statusMessage).toMatch(/16 MB|first megabyte/);
});

test.each([
  ["one line", "x"],
  ["blank lines", `${" ".repeat(MB / 4 - 1)}\n`],
])("a small gzip that expands into %s without bound is a file error", async (_, text) => {
  const bomb = inflating('{"id":1}\n{"id":2}\n', text, 512);
  expect(bomb.length).toBeLessThan(MB);
  const job = await load("bomb.ndjson.gz", bomb);
  expect(job).toMatchObject({ executionStatus: "failed", health: { code: "file_error" } });
  expect(job.statusMessage).toMatch(/expands to more than 256 MB and 500 times its size/);
});

const nested = (depth: number) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

test("JSON may nest 128 deep, and a deeper record costs only itself", async () => {
  const lines = [127, 128, 5_000_000, 1].map((depth) => `{"a":${nested(depth)}}\n`);
  expect(await load("deep.ndjson", lines.join(""))).toMatchObject({
    totals: { numRowsRead: 4, numRowsPersisted: 2 },
    errors: Array(2).fill(expect.stringMatching(/^MalformedRecord: .*128/)),
  });
});

test("JSON that a mapping parses may be of any depth without harm to other records", async () => {
  const mappings = [{ columnName: "a", expression: `TO_JSON_STRING(PARSE_JSON("text"))` }];
  const job = await load("deep.csv", `text,id\n${nested(2)},1\n${nested(1_000_000)},2\n${nested(3)},3\n`, { mappings });
  expect(job).toMatchObject({ executionStatus: "completed", totals: { numRowsRead: 3 } });
  expect(job.totals.numRowsPersisted).toBeGreaterThanOrEqual(2);
});

test.each([
  ["brackets", (depth: number) => `${"(".repeat(depth)}1${")".repeat(depth)}`],
  ["calls", (depth: number) => `${"ABS(".repeat(depth)}1${")".repeat(depth)}`],
  ["cases", (depth: number) => `${"CASE WHEN TRUE THEN ".repeat(depth)}1${" END".repeat(depth)}`],
  ["negations", (depth: number) => `${"NOT ".repeat(depth)}TRUE`],
  ["sums", (depth: number) => `${"1 + ".repeat(depth)}1`],
  ["subqueries", (depth: number) => `${"(SELECT ".repeat(depth)}1${")".repeat(depth)}`],
])("SQL with thousands of nested %s is a 400, in a query and in a job", async (_, nest) => {
  const mappings = [{ columnName: "a", expression: nest(20_000) }];
  await expect(load("any.csv", "a\n1\n", { mappings })).rejects.toThrow(/400.*(nest|operators)/);
  await expect(service.query(`SELECT ${nest(20_000)}`)).rejects.toThrow(/400.*(nest|operators)/);
});

const names = (count: number, from = 0) => Array.from({ length: count }, (_, index) => `c${from + index}`);
const objectOf = (keys: string[]) => `${JSON.stringify(Object.fromEntries(keys.map((key) => [key, 1])))}\n`;

test.each([2001, 100_000])("a CSV header of %i columns fails its job, and names the limit", async (count) => {
  const job = await load("wide.csv", `${names(count).join()}\n${Array(count).fill(1).join()}\n`);
  expect([job.executionStatus, job.statusMessage]).toEqual(["failed", expect.stringMatching(/2,?000/)]);
});

test("a record with too many fields costs only itself, and no column", async () => {
  const lines = [objectOf(["id"]).repeat(10_000), objectOf(names(100_000)), objectOf(["id", "late"])];
  const job = await load("wide.ndjson", lines.join(""));
  expect(job).toMatchObject({ totals: { numRowsPersisted: 10_001 }, errors: [expect.stringMatching(/2,?000/)] });
  const { schema } = await service.get(`/tables/${job.target.tableName}`);
  expect(schema.map(({ name }: any) => name)).toEqual(["__time", "id", "late"]);
});

test("many fields that first appear after many records load within the memory cap", async () => {
  const lines = [objectOf(["id"]).repeat(500_000), objectOf(names(600)), "broken\n"];
  const job = await load("late.ndjson", lines.join(""));
  expect(job.totals).toMatchObject({ numRowsRead: 500_002, numRowsPersisted: 500_001 });
  expect(await service.query(`SELECT c599 FROM ${job.target.tableName} WHERE id IS NULL`)).toEqual([{ c599: "1" }]);
  expect(await service.rejects(job.id)).toMatchObject([{ recordNumber: 500_002, lineNumber: 500_002 }]);
});

// If each bad line were followed to the end of the file, these would read tens of gigabytes.
test.each([
  ["never closes", '1,"open\n'],
  ["closes each line's quote on the next", 'a","b\n'],
  ["has one open quote, and then only doubled ones", '1,""\n'],
])("a CSV that %s is read once, line by line", async (_, line) => {
  const lines = 100_000;
  const source = { type: "directory", connectionName: "local", objects: ["quotes.csv"] };
  const job = await load("quotes.csv", `id,note\n0,"open\n${line.repeat(lines)}`, {
    source: { ...source, formatSettings: { format: "csv", delimiter: ",", quote: '"', hasHeader: true } },
  });
  expect(job.totals.numRowsRead).toBe(lines + 1);
});
