import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { freePort, temporaryFolder } from "../support/sandbox.js";
import { MAIN_SCRIPT, startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";
import { start, tallyhouse } from "../support/commands.js";

const service = await startService();
const cwd = temporaryFolder();
const env = { TALLYHOUSE_URL: service.url, TALLYHOUSE_API_KEY: service.adminKey };
const run = (...args) => tallyhouse(args, { cwd, env }).done;
const json = async (...args) => JSON.parse((await run(...args, "--json")).stdout);
const column = async (table, name = "k") =>
  (await service.query(`SELECT ${name} FROM "${table}" ORDER BY 1`)).map((row) => row[name]);

function file(path, content) {
  mkdirSync(dirname(join(cwd, path)), { recursive: true });
  writeFileSync(
    join(cwd, path),
    typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
  return path;
}

describe("load", () => {
  test("loads a file once, unless told to load it again", async () => {
    const path = file("Daily Sales.csv", "k,v\n1,a\n2,b\n");
    expect(await run("load", path)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/2 read\s+2 loaded/),
      stderr: "",
    });
    expect(await run("load", path)).toMatchObject({ code: 0, stdout: expect.stringContaining("already loaded") });
    expect(await column("daily_sales")).toEqual([1, 2]);
    expect((await run("load", path, "--again")).code).toBe(0);
    expect(await column("daily_sales")).toEqual([1, 1, 2, 2]);
  });

  test("loads two files of one name, and leaves alone an upload that has the name", async () => {
    const { id } = await service.upload("twins.ndjson", '{"k":0}\n');
    const paths = [file("a/twins.ndjson", '{"k":1}\n'), file("b/twins.ndjson", '{"k":2}\n')];
    expect((await run("load", ...paths)).code).toBe(0);
    expect(await column("twins")).toEqual([1, 2]);
    expect((await service.get("/files/twins.ndjson")).id).toBe(id);
  });

  test("takes the table, the encoding and a part of a spec", async () => {
    const path = file("latin.csv", Buffer.from("k,name\n1,caf\xE9\n2,tea\n", "latin1"));
    const spec = file("filter.json", { filterExpression: "k = 1" });
    const job = await json("load", path, "--table", "drinks", "--encoding", "windows-1252", "--spec", spec);
    expect(job.totals).toMatchObject({ numRowsRead: 2, numRowsSkippedByFilter: 1 });
    expect(await column("drinks", "name")).toEqual(["café"]);
  });

  test("previews without making the table", async () => {
    const preview = await run("load", file("glance.csv", "k,v\n1,first\n"), "--preview");
    expect(preview).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/k \(long\)[^]*first[^]*Nothing was loaded/),
    });
    expect((await service.request("GET", "/tables/glance")).status).toBe(404);
  });

  test("exits with 3 for no rows, 1 for a failed job, and 2 for bad usage", async () => {
    const broken = file("broken.ndjson", '{"k":1}\n{"k":\n');
    expect((await run("load", file("empty.ndjson", "\n"))).code).toBe(3);
    const failed = await run("load", broken, "--spec", file("strict.json", { maxParseExceptions: 0 }));
    expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining("1 good, but not loaded") });

    const misspelt = await run("load", broken, "--spec", file("misspelt.json", { mapings: [] }));
    expect(misspelt).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("mappings") });
    for (const args of [
      [],
      ["absent.csv"],
      ["."],
      [broken, "--tabel", "x"],
      [broken, "--spec", file("cut.json", "{")],
    ]) {
      expect(await run("load", ...args)).toMatchObject({ code: 2, stdout: "" });
    }
  });
});

describe("a load with rejects", async () => {
  const loaded = await run("load", resolve("examples/orders.ndjson"));
  const [, id] = /job (\S+) completed/.exec(loaded.stdout);

  test("exits with 3 and gives the top reasons", () => {
    expect(loaded).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/3 +3 +InvalidValue +total +line 37: .*\$/),
    });
  });

  test("is listed, with its logs", async () => {
    expect((await run("jobs", "--table", "orders")).stdout).toMatch(
      new RegExp(`${id} +batch +orders +completed +300 +293 +7 +0`),
    );
    expect((await json("jobs", "--table", "orders")).values).toMatchObject([{ id }]);
    const entries = (await run("logs", id, "--json")).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(entries).toEqual(await service.logs(id));
    expect(await run("logs", id, "--follow")).toEqual(await run("logs", id));
  });

  test("shows its rejects, filtered, summed up or as the source had them", async () => {
    expect((await run("rejects", id, "--column", "quantity")).stdout).toMatch(
      /^orders.ndjson, line 88 [^]*"quantity":"two"/,
    );
    expect((await json("rejects", id)).values).toHaveLength(7);
    expect((await run("rejects", id, "--summary")).stdout).toMatch(/MalformedRecord +line 119/);
    expect((await run("rejects", id, "--download", "raw")).stdout.trim().split("\n")).toHaveLength(7);
  });
});

test("query prints exact values as a table, JSON, NDJSON or CSV", async () => {
  await service.load("exact", "exact.ndjson", '{"k":9007199254740993,"v":"a,b"}\n{"k":1}\n');
  const sql = "SELECT k, v FROM exact ORDER BY k DESC";
  expect(await run("query", sql)).toEqual({
    code: 0,
    stdout: "               k  v\n----------------  ----\n9007199254740993  a,b\n               1  null\n",
    stderr: "2 rows\n",
  });
  expect((await run("query", sql, "--json")).stdout).toMatch(/^\[\s*\{"k":9007199254740993,"v":"a,b"\},/);
  expect((await run("query", sql, "--format", "ndjson")).stdout).toMatch(/^\{"k":9007199254740993,"v":"a,b"\}\n/);
  expect((await run("query", sql, "--format", "csv")).stdout).toMatch(/^k,v\r?\n9007199254740993,"a,b"/);
  expect(await run("query", "SELECT k FROM exakt")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"exact"'),
  });
});

test("a long result arrives whole through a pipe, and a reader may stop early", async () => {
  await service.load("many", "many.csv", `k\n${Array.from({ length: 30_000 }, (_, k) => k).join("\n")}\n`);
  expect((await run("query", "SELECT k FROM many")).stdout.trim().split("\n")).toHaveLength(30_002);
  const piped = start("sh", ["-c", '"$0" "$1" query "SELECT * FROM many" | head -n 1', process.execPath, MAIN_SCRIPT], {
    env,
  });
  expect(await piped.done).toMatchObject({ code: 0, stderr: "" });
});

test("a record's text never acts on the terminal", async () => {
  const path = file("escapes.csv", "k,v\x1b[2J\n1,\x1b]0;title\x07\u009b31m\n2,b,\x1b[31m\n3,c\n4,d\n");
  const spec = file("escapes.json", { source: { formatSettings: { columns: ["k", "v"], skipHeaderRows: 1 } } });
  const { id } = await json("load", path, "--spec", spec);
  for (const args of [
    ["query", "SELECT * FROM escapes"],
    ["rejects", id],
    ["rejects", id, "--json"],
    ["load", path, "--spec", spec, "--preview"],
  ]) {
    const { stdout, stderr } = await run(...args);
    expect(stdout).toContain("\\u001b");
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
  }
});

test("Ctrl-C says that the job still runs, and how to cancel it", async () => {
  service.workers[0].freeze();
  const loading = tallyhouse(["load", file("slow.csv", "k\n1\n")], { cwd, env });
  const { id } = await waitFor(async () => (await service.get("/jobs?targetTableName=slow")).values[0]);
  // A second command's whole run gives the first one time to read the reply to its post.
  await run("jobs");
  loading.signal("SIGINT");
  expect(await loading.done).toMatchObject({
    code: 130,
    stderr: expect.stringMatching(new RegExp(`still runs[^]*cancel ${id}`)),
  });
  expect(await run("cancel", id)).toMatchObject({ code: 0, stdout: `Job ${id} is canceled.\n` });
  service.workers[0].wake();
  expect((await run("logs", id, "--follow")).code).toBe(1);
});

test("a service that is not there, a wrong key and an unknown job each get one clear line", async () => {
  const jobs = (changes) => tallyhouse(["jobs"], { cwd, env: { ...env, ...changes } }).done;
  const oneLine = (text) => ({ code: 1, stderr: expect.stringMatching(new RegExp(`^.*${text}.*\n$`)) });
  expect(await jobs({ TALLYHOUSE_URL: `http://127.0.0.1:${await freePort()}` })).toMatchObject(oneLine("Cannot reach"));
  expect(await jobs({ TALLYHOUSE_API_KEY: "wrong" })).toMatchObject(oneLine("TALLYHOUSE_API_KEY"));
  expect(await run("logs", "nothing")).toMatchObject(oneLine("nothing"));
});

test("a thin command loads none of the service's modules", async () => {
  const { stderr } = await tallyhouse(["jobs"], { cwd, env: { ...env, NODE_DEBUG: "esm" } }).done;
  expect(stderr).toContain("chunks/jobs-");
  expect(stderr).not.toMatch(/node_modules\/(express|ioredis|bullmq|@duckdb|ajv)/);
});

test("the local admin key is sent only to an address that is plainly this machine's", async () => {
  const withoutKey = (url) =>
    tallyhouse(["jobs"], { cwd, env: { TALLYHOUSE_URL: url, TALLYHOUSE_ADMIN_KEY: service.adminKey } }).done;
  expect((await withoutKey(service.url)).code).toBe(0);
  // The same service, under an address that does not say so.
  const refused = await withoutKey(service.url.replace("127.0.0.1", "[::ffff:127.0.0.1]"));
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("Set TALLYHOUSE_API_KEY") });
});
