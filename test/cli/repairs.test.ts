import { expect, test } from "vitest";
import { startService } from "../support/service.js";
import { tallyhouse } from "./run.js";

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
