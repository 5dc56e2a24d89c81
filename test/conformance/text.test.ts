import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readDelta } from "../support/delta-reader.js";
import { startService } from "../support/service.js";

const service = await startService();
const pathOf = (...names: string[]) => join(process.env.TALLYHOUSE_TEST_DATA!, ...names);

const spectrum = readdirSync(pathOf("csv-spectrum")).filter((name) => name.endsWith(".csv"));

test.each(spectrum)("csv-spectrum's %s reads as the JSON beside it", async (name) => {
  const expected = JSON.parse(readFileSync(pathOf("csv-spectrum", name.replace(/csv$/, "json")), "utf8"));
  const inputSchema = Object.keys(expected[0]).map((field) => ({ name: field, dataType: "string" }));
  await service.load(name, name, readFileSync(pathOf("csv-spectrum", name)), { source: { inputSchema } });
  const rows = await service.query(`SELECT * FROM "${name}"`);
  expect(rows.map(({ __time, ...row }) => row)).toEqual(expected);
});

test("each document that JSONTestSuite accepts reads, as a field's value, as JSON.parse reads it", async () => {
  const documents = readdirSync(pathOf("json-valid")).map((name) => readFileSync(pathOf("json-valid", name), "utf8"));
  const content = `[\n${documents.map((text, index) => `{"n": ${index}, "value": ${text}}`).join(",\n")}\n]`;
  const inputSchema = [
    { name: "n", dataType: "long" },
    { name: "value", dataType: "json" },
  ];
  const job = await service.load("valid", "valid.json", content, { source: { inputSchema } });
  expect(job.totals).toMatchObject({ numRowsRead: 95, numRowsPersisted: 95 });
  const { text } = await service.request("POST", "/query/sql", { query: 'SELECT "value" FROM "valid" ORDER BY n' });
  expect(JSON.parse(text)).toEqual(documents.map((document) => ({ value: JSON.parse(document) })));
});

test("wikiticker loads with no spec and gives its known answers, and ClickHouse reads the same rows", async () => {
  const name = "wikiticker-2015-09-12-sampled.json.gz";
  const job = await service.load("wikiticker", name, readFileSync(pathOf("wikiticker", name)));
  expect(job).toMatchObject({ health: { status: "ok" }, totals: { numRowsRead: 39_244, numRowsPersisted: 39_244 } });
  expect(
    await service.query(`
      SELECT COUNT(*) AS edits, SUM(added) AS added, SUM(deleted) AS deleted, COUNT(DISTINCT channel) AS channels,
        COUNT(*) - COUNT(countryName) AS stateless, MIN(__time) AS earliest_time, MAX(__time) AS latest_time
      FROM wikiticker`),
  ).toEqual([
    {
      edits: 39_244,
      added: 9_385_573,
      deleted: 394_298,
      channels: 51,
      stateless: 35_445,
      earliest_time: "2015-09-12T00:46:58.771Z",
      latest_time: "2015-09-12T23:59:59.200Z",
    },
  ]);

  const { location } = await service.get("/tables/wikiticker");
  const inMillis = (key: string, value: any) => (/^(__)?time$/.test(key) ? new Date(value).toISOString() : value);
  const sorted = (rows: object[]) => rows.map((row) => JSON.stringify(row, inMillis)).sort();
  expect(sorted(readDelta(location))).toEqual(sorted(await service.query("SELECT * FROM wikiticker")));
});
