import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/sandbox.js";
import { startService } from "../support/service.js";

const service = await startService();
const folder = join(service.localRoot, "in");
const records = (from: number, count: number) =>
  Array.from({ length: count }, (_, index) => `{"id":${from + index}}\n`).join("");
const whole = gzipSync(records(1000, 5000));
const FILES = {
  "a.ndjson": records(1, 2),
  "cut.ndjson.gz": whole.subarray(0, whole.length / 2),
  "z.ndjson": `${records(3, 1)}broken\n`,
  "2025/01/x.csv": "id\n10\n",
  "2025/02/y.csv": "id\n20\n",
  "2025/02/.hidden.csv": "id\n30\n",
  "2025-old.csv": "id\n40\n",
};
for (const [name, content] of Object.entries(FILES)) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}
const outside = join(temporaryFolder(), "outside.csv");
writeFileSync(outside, "id\n666\n");
symlinkSync(outside, join(folder, "2025/link.csv"));
await service.post("/connections", { name: "in", type: "directory", path: folder });

let tables = 0;
async function load(selection: object, spec: any = {}) {
  const tableName = spec.tableName ?? `t${++tables}`;
  const source = {
    type: "directory",
    connectionName: "in",
    inputSchema: [{ name: "id", dataType: "long" }],
    ...selection,
  };
  const job = await service.runJob({
    type: "batch",
    target: { tableName },
    createTableIfNotExists: true,
    source,
    ...spec,
    tableName: undefined,
  });
  const ids = (await service.query(`SELECT * FROM ${tableName}`)).map(({ id }) => id).sort((a, b) => a - b);
  const { values: files } = await service.get(`/jobs/${job.id}/files`);
  expect(files.reduce((sum: number, { totals }: any) => sum + totals.numRowsRead, 0)).toBe(job.totals.numRowsRead);
  return { job, ids, files, statuses: files.map(({ status }: any) => status) };
}

const objects = ["a.ndjson", "missing.ndjson", "cut.ndjson.gz", "z.ndjson"];

test.each([
  [objects, /missing.ndjson.*no such file/],
  [["a.ndjson", "cut.ndjson.gz", "z.ndjson"], /cut.ndjson.gz.*cut short/],
])("by default a file that cannot be read fails the job, and nothing loads", async (objects, message) => {
  const { job, ids, statuses } = await load({ objects });
  expect(job).toMatchObject({
    executionStatus: "failed",
    health: { code: "file_error" },
    statusMessage: expect.stringMatching(message),
  });
  expect([ids, statuses[0], statuses[1]]).toEqual([[], "pending", "failed"]);
});

test("skip loads nothing of a file that is missing or cut, and all of the others", async () => {
  const { job, ids, statuses } = await load({ objects }, { errorHandling: { onFileError: "skip" } });
  expect([job.executionStatus, job.health.status, ids]).toEqual(["completed", "warn", [1, 2, 3]]);
  expect(statuses).toEqual(["loaded", "skipped", "skipped", "loaded_with_errors"]);
  expect(await service.rejects(job.id)).toMatchObject([{ sourceName: "z.ndjson", recordNumber: 2 }]);
});

test.each([[objects], [["missing.ndjson"]]])(
  "a file that was passed over shows in the job's status: %j",
  async (objects) => {
    const { job } = await load({ objects }, { errorHandling: { onFileError: "skip" } });
    expect(job).toMatchObject({
      health: { code: "file_error" },
      statusMessage: expect.stringContaining("could not be read"),
    });
  },
);

test("a pattern that matches no file is told apart from files with no records", async () => {
  expect((await load({ pattern: "*.parquet" })).job.health.message).toContain("selects no file");
});

test("a pattern that is too long to be a glob is a 400", async () => {
  await expect(load({ pattern: "*".repeat(70_000) })).rejects.toThrow(/answered 400.*source\.pattern/);
});

test("tolerate loads a cut file's whole records up to the fault", async () => {
  const { job, ids, files, statuses } = await load({ objects }, { errorHandling: { onFileError: "tolerate" } });
  expect(statuses).toEqual(["loaded", "skipped", "partial", "loaded_with_errors"]);
  const partial = files[2].totals.numRowsPersisted;
  expect(partial).toBeGreaterThan(1000);
  expect(ids).toEqual([1, 2, 3, ...Array.from({ length: partial }, (_, index) => 1000 + index)]);
  expect(
    await service.query(
      `SELECT status, records_loaded FROM sys.job_files WHERE job_id = '${job.id}' AND file_name = 'cut.ndjson.gz'`,
    ),
  ).toEqual([{ status: "partial", records_loaded: partial }]);
});

test.each([
  [{ prefixes: ["2025/", "2025/02"] }, [10, 20]],
  [{ prefixes: ["2025"] }, [10, 20, 40]],
  [{ pattern: "**/0?/*.csv" }, [10, 20]],
  [{ objects: ["2025/02/.hidden.csv", "./2025/02/.hidden.csv"] }, [30]],
  [{ uris: [pathToFileURL(join(folder, "2025-old.csv")).href] }, [40]],
  [{ prefixes: ["nothing"] }, []],
])("%j selects each of its files once", async (selection, expected) => {
  expect((await load(selection)).ids).toEqual(expected);
});

test("nothing outside the connection's folder is read", async () => {
  for (const selection of [
    { objects: ["../x.csv"] },
    { objects: [outside] },
    { pattern: "../**" },
    { uris: [pathToFileURL(outside).href] },
    {},
  ]) {
    await expect(load(selection)).rejects.toThrow("answered 400");
  }
  expect((await load({ objects: ["2025/link.csv"] })).job.statusMessage).toMatch(/leads out/);
});

test("skipLoadedFiles skips what the table holds, names the job that loaded it, and holds when two jobs race", async () => {
  const again = (objects: string[]) => load({ objects }, { tableName: "once", skipLoadedFiles: true });
  const first = await again(["a.ndjson"]);
  await Promise.all([again(["a.ndjson", "2025-old.csv"]), again(["2025-old.csv"])]);
  const { job, ids, files } = await again(["a.ndjson", "2025-old.csv"]);
  expect([ids, job.health]).toEqual([[1, 2, 40], { status: "ok" }]);
  expect(files[0]).toMatchObject({ status: "skipped", statusMessage: expect.stringContaining(first.job.id) });
});

test.runIf(process.platform === "linux").each([
  ["file", "caf\xe9.csv", "Its name is not UTF-8"],
  ["folder", "caf\xe9/a.csv", "Give it a name in UTF-8"],
])("a %s whose name is not UTF-8 is not passed over", async (kind, name, message) => {
  const root = join(service.localRoot, `latin1-${kind}`);
  const path = Buffer.from(join(root, name), "latin1");
  mkdirSync(path.subarray(0, path.lastIndexOf("/")), { recursive: true });
  writeFileSync(path, "id\n1\n");
  await service.post("/connections", { name: kind, type: "directory", path: root });
  const source = { type: "directory", connectionName: kind, pattern: "**/*.csv" };
  const spec = { type: "batch", target: { type: "table", tableName: kind }, createTableIfNotExists: true, source };
  const job = await service.waitForJob((await service.post("/jobs", spec)).id);
  expect(job).toMatchObject({ executionStatus: "failed", statusMessage: expect.stringContaining(message) });
});

test("a header with a line break, or a very long one, gives a spec that can be posted again", async () => {
  const names = ["Total\nsales", "Why? ".repeat(60).trim()];
  const job = await service.load("survey", "survey.csv", `id,"${names.join('","')}"\n1,2,3\n`);
  expect(await service.waitForJob((await service.post("/jobs", job.resolvedSpec)).id)).toMatchObject({
    executionStatus: "completed",
  });
  const rows = await service.query("SELECT * FROM survey");
  expect(rows.map((row) => Object.values(row).slice(1))).toEqual([
    [1, 2, 3],
    [1, 2, 3],
  ]);
  expect((await service.get("/tables/survey")).schema).toHaveLength(4);
});

test("a JSON key with a tab in it gives a spec that can be posted again", async () => {
  const job = await service.load("tabbed", "tabbed.ndjson", '{"a\\tb":1}\n');
  await service.waitForJob((await service.post("/jobs", job.resolvedSpec)).id);
  expect((await service.query("SELECT * FROM tabbed")).map((row) => row["a\tb"])).toEqual([1, 1]);
});

test("prices that turn fractional after the sample load once the log's advice is followed", async () => {
  const job = await service.load("prices", "prices.csv", `price\n${"20\n".repeat(10_000)}20.01\n`);
  expect((await service.logs(job.id)).map(({ message }) => message).join()).toContain("widen it to double");
  const table = await service.get("/tables/prices");
  table.schema.find(({ name }: any) => name === "price").dataType = "double";
  expect((await service.request("PUT", "/tables/prices", table)).status).toBe(200);
  await service.waitForJob((await service.post(`/jobs/${job.id}/replay`, {})).id);
  expect(await service.query("SELECT MAX(price) AS most FROM prices")).toEqual([{ most: 20.01 }]);
});
