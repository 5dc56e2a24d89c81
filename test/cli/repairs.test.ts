import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/sandbox.js";
import { startService } from "../support/service.js";
import { tallyhouse } from "../support/commands.js";

const service = await startService();
const env = { TALLYHOUSE_URL: service.url, TALLYHOUSE_API_KEY: service.adminKey };
const run = (...args) => tallyhouse(args, { env }).done;
const countOf = async (table) => (await service.query(`SELECT COUNT(*) AS n FROM ${table}`))[0].n;
const loadExample = async (table) =>
  JSON.parse((await run("load", "examples/orders.ndjson", "--table", table, "--json")).stdout);
const MEND = ["--field", "total=string", "--mapping", "total=CAST(REPLACE(total, '$', '') AS DOUBLE)"];

test("replay loads the example's totals with a dollar sign, once, and its preview loads nothing", async () => {
  const { id } = await loadExample("mended");
  expect((await run("replay", id, ...MEND, "--preview")).stdout).toMatch(/7 read\s+3 would load\s+4 rejected/);
  expect(await countOf("mended")).toBe(293);

  expect(await run("replay", id, ...MEND, "--column", "total")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/3 read\s+3 loaded/),
  });
  expect((await run("replay", id, ...MEND)).code).toBe(3);
  expect(await countOf("mended")).toBe(296);
});

test("undo removes a job's rows, after which its file loads again", async () => {
  const { id } = await loadExample("undone");
  expect((await run("undo", id)).code).toBe(0);
  expect(await countOf("undone")).toBe(0);
  await loadExample("undone");
  expect(await countOf("undone")).toBe(293);
});

test("load --replace leaves only the rows of all the files that it was given", async () => {
  await loadExample("replaced");
  const folder = temporaryFolder();
  const paths = [1, 2].map((order) => join(folder, `${order}.ndjson`));
  paths.forEach((path, order) => writeFileSync(path, `{"created_at":"2025-01-01T00:00:00Z","order_id":${order}}\n`));
  expect((await run("load", ...paths, "--table", "replaced", "--replace")).code).toBe(0);
  expect(await countOf("replaced")).toBe(2);
});
