import { expect, test } from "vitest";
import { startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";

const service = await startService({ env: { TALLYHOUSE_SPLIT_BYTES: "2000" } });

const measure = (name: string, queryAggregator?: string) => ({
  name,
  dataType: "long",
  type: "measure",
  queryAggregator,
});
const newTable = (name: string, ...measures: object[]) =>
  service.post("/tables", {
    name,
    type: "aggregate",
    timeResolution: "minute",
    schema: [{ name: "k", dataType: "string" }, ...measures],
  });
const lines = (records: object[]) => records.map((record) => JSON.stringify(record)).join("\n");
const job = (tableName: string, data: string, measures: Record<string, string>) => ({
  type: "batch",
  target: { type: "table", tableName },
  createTableIfNotExists: true,
  source: { type: "inline", data },
  mappings: [
    { columnName: "__time", expression: "TIME_PARSE(t)" },
    { columnName: "k", expression: "k" },
    ...Object.entries(measures).map(([columnName, expression]) => ({ columnName, expression, isAggregation: true })),
  ],
});
const at = (second: number) => new Date(second * 1000).toISOString();

test("records roll up across splits and jobs, and a bad one costs only itself", async () => {
  await newTable("traffic", measure("total"), measure("most"), measure("big", "sum"));
  const records = Array.from({ length: 240 }, (_, i) => ({
    t: at(i >> 1),
    k: i % 2 ? "odd" : null,
    n: i === 7 ? "x" : i,
  }));
  const spec = job("traffic", lines(records), {
    total: "SUM(n)",
    most: "MAX(n)",
    big: "COUNT(*) FILTER (WHERE n >= 238)",
  });
  const { id } = await service.runJob(spec);
  expect(await service.totals(id)).toMatchObject({
    numRowsRead: 240,
    numRowsProcessed: 239,
    numRowsSkippedByError: 1,
    numRowsPersisted: 4,
  });
  expect(JSON.stringify(await service.logs(id))).toContain("239 records became 4 rows");

  await service.runJob(spec);
  expect(await service.query("SELECT * FROM traffic WHERE k = 'odd' ORDER BY __time")).toEqual([
    { __time: at(0), k: "odd", total: 2 * (3600 - 7), most: 119, big: 0, __count: 118 },
    { __time: at(60), k: "odd", total: 2 * 10_800, most: 239, big: 2, __count: 120 },
  ]);
  expect(await service.query("SELECT COUNT(*) AS n FROM traffic")).toEqual([{ n: 4 }]);
});

test("fields load into measures by name, and a replay adds to the same rows", async () => {
  await newTable("named", measure("n", "min"));
  const { id } = await service.load("named", "named.csv", `t,k,n\n${at(1)},a,5\n${at(2)},a,3\n${at(3)},a,x\n`);
  const [reject] = await service.rejects(id);
  await service.waitForJob(
    (await service.post(`/jobs/${id}/replay`, { corrections: { [reject.id]: `${at(3)},a,1` } })).id,
    "completed",
  );
  expect(await service.query("SELECT * FROM named")).toEqual([{ __time: at(0), k: "a", n: 1, __count: 3 }]);
});

test("a job with aggregations makes an aggregate table, which then keeps its way of rolling up", async () => {
  const data = lines([1, 2].map((n) => ({ t: at(0), k: "a", n })));
  await service.runJob(job("made", data, { n: "MAX(n)" }));
  const table = await service.get("/tables/made");
  expect(table).toMatchObject({ type: "aggregate", timeResolution: "millisecond", totalRows: 1 });
  expect(table.schema).toContainEqual(measure("n", "max"));
  await expect(service.post("/jobs", job("made", data, { n: "AVG(n)" }))).rejects.toThrow("SUM, MIN, MAX or COUNT");
  expect((await service.runJob(job("made", data, { n: "SUM(n)" }))).statusMessage).toContain("combined by max");
  expect((await service.request("PUT", "/tables/made", table)).status).toBe(200);
  expect(
    (await service.request("PUT", "/tables/made", { name: "made", timeResolution: "day" })).body.error.target,
  ).toBe("timeResolution");
});

test("a sum that overflows loses no record", async () => {
  await newTable("huge", measure("n"));
  const { id } = await service.runJob(
    job("huge", `{"t":"${at(0)}","n":9223372036854775807}\n`.repeat(2), { n: "SUM(n)" }),
  );
  expect(await service.totals(id)).toMatchObject({ numRowsProcessed: 2, numRowsPersisted: 2 });
  expect(await service.query("SELECT __count FROM huge")).toEqual([{ __count: 2 }]);
});

test("a detail table has no measures", async () => {
  const { body } = await service.request("POST", "/tables", {
    name: "plain",
    timeResolution: "day",
    schema: [measure("n")],
  });
  expect(body.error.details.map(({ target }: any) => target)).toEqual(["schema[0].type", "timeResolution"]);
  await service.post("/tables", { name: "plain", schemaMode: "flexible" });
  await expect(service.post("/jobs", job("plain", "{}", { n: "SUM(n)" }))).rejects.toThrow("needs an aggregate table");
});

test("a stream rolls up, commit after commit", async () => {
  await newTable("live", measure("n"));
  await service.post("/connections", { name: "pushed", type: "push_streaming" });
  const source = { type: "connection", connectionName: "pushed", formatSettings: { format: "nd-json" } };
  const { id } = await service.post("/jobs", { ...job("live", "", { n: "SUM(n)" }), type: "streaming", source });
  for (const read of [1000, 2000]) {
    await service.post(
      "/events/pushed",
      lines(Array.from({ length: 1000 }, (_, i) => ({ t: at(i % 60), k: "a", n: 3 }))),
    );
    await waitFor(async () => (await service.totals(id)).numRowsRead === read);
  }
  expect(await service.totals(id)).toMatchObject({ numRowsProcessed: 2000, numRowsPersisted: 2 });
  expect(await service.query("SELECT * FROM live")).toEqual([{ __time: at(0), k: "a", n: 6000, __count: 2000 }]);
  await waitFor(async () => (await service.logs(id)).some(({ code }) => code === "RowsRolledUp"));
});

test("a statement rolls one aggregate table up into a coarser one, and keeps its counts", async () => {
  await service.post("/tables", {
    name: "daily",
    type: "aggregate",
    timeResolution: "day",
    schema: [measure("total")],
  });
  await service.runJob({ type: "sql", query: "INSERT INTO daily SELECT __time, total, __count FROM traffic" });
  expect(await service.query("SELECT * FROM daily")).toEqual([
    { __time: at(0), total: 2 * (28_680 - 7), __count: 478 },
  ]);
});
