import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startService } from "../support/service.js";

const service = await startService();
await service.upload("rollup-data.json", readFileSync(join(process.env.TALLYHOUSE_TEST_DATA!, "rollup-data.json")));

const TYPES = { timestamp: "string", srcIP: "string", dstIP: "string", packets: "long", bytes: "long" };
const inputSchema = Object.entries(TYPES).map(([name, dataType]) => ({ name, dataType }));
const source = { type: "uploaded", fileList: ["rollup-data.json"], inputSchema };

const KNOWN = [
  [3, 286, 35937],
  [2, 415, 366260],
  [1, 49, 10204],
  [2, 161, 100288],
  [1, 12, 2818],
];

async function expectKnownRows(table: string, job: object) {
  expect((await service.runJob(job)).totals).toMatchObject({
    numRowsRead: 9,
    numRowsProcessed: 9,
    numRowsPersisted: 5,
  });
  const rows = await service.query(`SELECT __count, packets, bytes FROM ${table} ORDER BY __time`);
  expect(rows.map(Object.values)).toEqual(KNOWN);
}

test("Druid's rollup example gives its five rows as a batch job", async () => {
  await service.post("/tables", {
    name: "by_batch",
    type: "aggregate",
    timeResolution: "minute",
    schemaMode: "flexible",
  });
  const mappings = [
    { columnName: "__time", expression: 'TIME_PARSE("timestamp")' },
    ...["srcIP", "dstIP"].map((name) => ({ columnName: name, expression: name })),
    ...["packets", "bytes"].map((name) => ({ columnName: name, expression: `SUM(${name})`, isAggregation: true })),
  ];
  await expectKnownRows("by_batch", {
    type: "batch",
    target: { type: "table", tableName: "by_batch" },
    source,
    mappings,
  });
});

test("Druid's rollup example gives its five rows as SQL", async () => {
  const query = `INSERT INTO by_sql
    SELECT FLOOR(TIME_PARSE("timestamp") TO MINUTE) AS __time, srcIP, dstIP, COUNT(*) AS __count, SUM(packets) AS packets, SUM(bytes) AS bytes
    FROM TABLE(POLARIS_SOURCE('${JSON.stringify(source)}')) GROUP BY 1, 2, 3 PARTITIONED BY DAY`;
  await expectKnownRows("by_sql", { type: "sql", query, createTableIfNotExists: true });
});
