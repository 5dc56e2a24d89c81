import { expect, test } from "vitest";
import { startService } from "../support/service.js";

const service = await startService({ env: { TALLYHOUSE_SPLIT_BYTES: "2000" } });

const spec = (query: string, rest = {}) => ({ type: "sql", query, createTableIfNotExists: true, ...rest });
const run = (query: string, rest = {}) => service.runJob(spec(query, rest));
const refusal = async (query: string, rest = {}) =>
  (await service.request("POST", "/jobs", spec(query, rest))).body.error;
const quoted = (value: object) => `'${JSON.stringify(value).replaceAll("'", "''")}'`;
const lines = (records: object[]) => records.map((record) => JSON.stringify(record)).join("\n");
const extern = (records: object[], columns: string) =>
  `TABLE(EXTERN(${quoted({ type: "inline", data: lines(records) })}, '{"type":"json"}')) EXTEND (${columns})`;
const column = async (query: string) => (await service.query(query)).map((row) => Object.values(row)[0]);

const ORDERS = [
  { t: "2023-10-31T23:59:59Z", id: 1, city: "Oslo", tags: ["a", "b"] },
  { t: "2023-11-01T00:00:00Z", id: 2, city: "Oslo", tags: [] },
  { t: "2023-11-30T12:00:00Z", id: 3, city: "Rome", tags: ["c"] },
  { t: "2023-12-01T00:00:00Z", id: 4, city: "Rome" },
];
const COLUMNS = "t VARCHAR, id BIGINT, city VARCHAR, tags VARCHAR ARRAY";
const orders = (...more: object[]) => extern([...ORDERS, ...more], COLUMNS);
const fill = (table: string) =>
  run(`INSERT INTO ${table} SELECT TIME_PARSE(t) AS __time, id, city FROM ${orders()} PARTITIONED BY MONTH`);
await fill("orders");

test("a statement that selects and filters is tallied, previewed and replayed like a batch job", async () => {
  const query = `INSERT INTO plain WITH e AS (SELECT *, id + 1 AS after_ FROM ${orders({ t: "soon", id: 5 })} WHERE id > ?)
    SELECT TIME_PARSE(e.t) AS __time, after_ * ? AS n FROM e WHERE city IS DISTINCT FROM ? PARTITIONED BY DAY`;
  const parameters = [
    { type: "BIGINT", value: 1 },
    { type: "BIGINT", value: -2 },
    { type: "VARCHAR", value: "Oslo" },
  ];
  expect((await service.post("/jobs/preview", spec(query, { parameters }))).rows.map(({ n }: any) => n)).toEqual([
    -8, -10,
  ]);

  const { id, totals } = await run(query, { parameters });
  expect(totals).toMatchObject({
    numRowsRead: 5,
    numRowsProcessed: 2,
    numRowsSkippedByError: 1,
    numRowsSkippedByFilter: 2,
    numRowsPersisted: 2,
  });
  const [reject] = await service.rejects(id);
  const replay = await service.post(`/jobs/${id}/replay`, {
    corrections: { [reject.id]: '{"t":"2024-01-01","id":5}' },
  });
  await service.waitForJob(replay.id, "completed");
  expect(await column("SELECT n FROM plain ORDER BY __time")).toEqual([-8, -10, -12]);
});

test("* takes every field of a source that lists none", async () => {
  await service.upload("star.csv", "when,n\n31/01/2025,1\n");
  const source = `TABLE(POLARIS_SOURCE(${quoted({ type: "uploaded", fileList: ["star.csv"] })}))`;
  await run(`INSERT INTO star SELECT TIME_PARSE("when", 'dd/MM/yyyy') AS __time, * FROM ${source}`);
  expect(await service.query("SELECT * FROM star")).toEqual([
    { __time: "2025-01-31T00:00:00.000Z", when: "31/01/2025", n: 1 },
  ]);
});

test("a grouping rejects and filters records before it groups them, across splits", async () => {
  const records = Array.from({ length: 300 }, (_, i) => ({
    t: i === 10 ? "never" : `2025-01-0${1 + (i % 2)}T10:00:00Z`,
    n: i === 11 ? "x" : `${i}`,
  }));
  const { id, totals } =
    await run(`INSERT INTO daily SELECT TIME_FLOOR(TIME_PARSE(t), 'P1D') AS __time, COUNT(*) AS "count", SUM(CAST(n AS BIGINT)) AS total
    FROM ${extern(records, "t VARCHAR, n VARCHAR")} WHERE n <> '0' GROUP BY 1 PARTITIONED BY DAY`);
  expect(totals).toMatchObject({
    numRowsRead: 300,
    numRowsProcessed: 297,
    numRowsSkippedByError: 2,
    numRowsSkippedByFilter: 1,
    numRowsPersisted: 2,
  });
  expect((await service.rejects(id)).map(({ errors }) => errors[0].columnName)).toEqual(["__time", "total"]);
  expect(await service.query("SELECT * FROM daily ORDER BY 1")).toEqual([
    { __time: "2025-01-01T00:00:00.000Z", count: 148, total: 22_340 },
    { __time: "2025-01-02T00:00:00.000Z", count: 149, total: 22_489 },
  ]);
  expect((await service.request("POST", `/jobs/${id}/replay`, {})).status).toBe(409);
});

test("the current time is the same in every split", async () => {
  const records = Array.from({ length: 1000 }, (_, n) => ({ n }));
  await run(
    `INSERT INTO stamped SELECT TIMESTAMP_TO_MILLIS(CURRENT_TIMESTAMP) AS ms FROM ${extern(records, "n BIGINT")}`,
  );
  expect(await column("SELECT DISTINCT ms - TIMESTAMP_TO_MILLIS(__time) FROM stamped")).toEqual([0]);
});

test("a source is joined to a table and unnested, and its own records are what is counted", async () => {
  const { totals } =
    await run(`INSERT INTO tagged SELECT o.__time, tag, o.city FROM (SELECT id, tags FROM ${orders({ id: "x" })} WHERE id IS DISTINCT FROM 2) e
    JOIN orders o ON o.id = e.id CROSS JOIN UNNEST(e.tags) AS u(tag)`);
  expect(totals).toMatchObject({
    numRowsRead: 5,
    numRowsProcessed: 3,
    numRowsSkippedByError: 1,
    numRowsSkippedByFilter: 1,
    numRowsPersisted: 3,
  });
  expect(await column("SELECT tag || city FROM tagged ORDER BY 1")).toEqual(["aOslo", "bOslo", "cRome"]);
});

test.each([
  "SELECT id FROM e WHERE id = 1 UNION ALL SELECT id FROM e WHERE id = 4",
  "SELECT DISTINCT id FROM e WHERE id = 1 OR id = (SELECT MAX(id) FROM e)",
  "SELECT id FROM (SELECT id FROM e WHERE id = 1) a UNION ALL SELECT COUNT(*) FROM e",
])("a source that is read twice keeps the records that either reader needs: %s", async (select) => {
  await run(`REPLACE INTO twice OVERWRITE ALL WITH e AS (SELECT * FROM ${orders()}) ${select} PARTITIONED BY ALL`);
  expect(await column("SELECT id FROM twice ORDER BY 1")).toEqual([1, 4]);
});

test.each([
  ["CAST(tag AS BIGINT) AS n", "Cannot read it as a whole number"],
  ["id * 9223372036854775807 AS n", "overflowed"],
  ["TIME_PARSE(NULLIF(t, t)) AS __time", "cannot be stored"],
])("a failure after an UNNEST fails the job and changes nothing: %s", async (item, message) => {
  const job = await run(`INSERT INTO unharmed SELECT ${item} FROM ${orders()} CROSS JOIN UNNEST(tags) AS u(tag)`);
  expect(job).toMatchObject({ executionStatus: "failed", totals: { numRowsRead: 4, numRowsPersisted: 0 } });
  expect(job.statusMessage).toContain(message);
  expect(await column("SELECT COUNT(*) FROM unharmed")).toEqual([0]);
});

test("VALUES and tables need no outside source", async () => {
  await run(
    "INSERT INTO cities (__time, city) SELECT * FROM (VALUES (DATE '2020-01-01', 'Oslo'), (DATE '2020-01-01', 'Bern')) AS v(a, b)",
  );
  const { totals } = await run(
    "INSERT INTO visits SELECT MAX(o.__time) AS __time, city, COUNT(*) AS n FROM orders o JOIN cities USING (city) GROUP BY city",
  );
  expect(totals).toMatchObject({ numRowsRead: 1, numRowsPersisted: 1 });
  expect(await service.query("SELECT * FROM visits")).toEqual([
    { __time: "2023-11-01T00:00:00.000Z", city: "Oslo", n: 2 },
  ]);
});

test("a table's rows are records, which can be rejected and replayed", async () => {
  const { id, totals } = await run(
    "INSERT INTO copy SELECT *, 6 / (id - 1) AS share FROM orders WHERE __time < TIMESTAMP '2023-12-01'",
  );
  expect(totals).toMatchObject({
    numRowsRead: 4,
    numRowsProcessed: 2,
    numRowsSkippedByError: 1,
    numRowsSkippedByFilter: 1,
  });
  const replay = await service.post(`/jobs/${id}/replay`, { mappings: [{ columnName: "share", expression: "0" }] });
  await service.waitForJob(replay.id, "completed");
  expect(await column("SELECT share FROM copy ORDER BY __time")).toEqual([0, 6, 3]);
});

test("the table source reads an interval, with its types", async () => {
  const source = { type: "table", tableName: "orders", interval: "2023-11-01/2023-12-01" };
  await service.runJob({
    type: "batch",
    target: { type: "table", tableName: "november" },
    createTableIfNotExists: true,
    source,
  });
  const select = "SELECT * FROM $ WHERE TIME_IN_INTERVAL(__time, '2023-11/P1M') ORDER BY id";
  expect(await service.query("SELECT * FROM november ORDER BY id")).toEqual(
    await service.query(select.replace("$", "orders")),
  );
});

const NOVEMBER = "__time >= TIMESTAMP '2023-11-01' AND __time";

test.each([
  ["selected", "SELECT TIME_PARSE(t) AS __time, id * 10 AS id FROM $", [1, 20, 30, 4]],
  ["grouped", "SELECT FLOOR(TIME_PARSE(t) TO MONTH) AS __time, SUM(id) AS id FROM $ GROUP BY 1", [1, 5, 4]],
  ["itself", "SELECT __time, -id AS id FROM itself", [1, -2, -3, 4]],
])("replacing a month changes only that month (%s)", async (table, select, ids) => {
  await fill(table);
  const job = await run(
    `REPLACE INTO ${table} OVERWRITE WHERE ${NOVEMBER} < TIMESTAMP '2023-12-01' ${select.replace("$", orders())} PARTITIONED BY MONTH CLUSTERED BY id`,
  );
  expect(await column(`SELECT id FROM ${table} ORDER BY __time`)).toEqual(ids);
  expect((await service.metrics(job.id)).filteredBy).toEqual({ interval: 2 });
});

test("a range that misses a partition's edge is refused, with the bound that would work", async () => {
  const { message } = await refusal(
    `REPLACE INTO orders OVERWRITE WHERE ${NOVEMBER} <= TIMESTAMP '2023-11-30' SELECT * FROM orders PARTITIONED BY MONTH`,
  );
  expect(message).toContain("2023-11-01T00:00:00.000Z/2023-11-30T00:00:00.001Z");
  expect(message).toContain("MONTH");
  expect(message).toContain("__time < TIMESTAMP '2023-12-01'");
});

test.each([
  "INSERT INTO orders SELECT id FROM $ WHERE id > 9",
  "REPLACE INTO orders OVERWRITE ALL SELECT id FROM $ GROUP BY 1 HAVING COUNT(*) > 9",
])("a statement whose rows are all filtered out fails and changes nothing: %s", async (query) => {
  const { id, executionStatus } = await run(query.replace("$", orders()));
  expect(executionStatus).toBe("failed");
  expect((await service.logs(id)).map(({ code }) => code)).toContain("InsertCannotBeEmpty");
  expect(await column("SELECT COUNT(*) FROM orders")).toEqual([4]);
});

test.each([
  ["SELECT 1", "post to /query/sql"],
  ["INSERT INTO t SELECT citty FROM $", 'Did you mean "city"?'],
  ["INSERT INTO t SELECT id + 1 FROM $", "column 1 has none"],
  ["INSERT INTO t SELECT TIME_PARSE(t, 'ddT') AS __time FROM $", 'In the column "__time"'],
  ["INSERT INTO t SELECT a.id FROM $ a, $ b", "at most one outside source"],
  ["INSERT INTO t SELECT id FROM $ PARTITIONED BY FORTNIGHT", "PARTITIONED BY takes"],
  [
    `INSERT INTO t SELECT * FROM TABLE(EXTERN('{"type":"local","baseDir":"/"}', '{"type":"json"}')) EXTEND (a VARCHAR)`,
    "use POLARIS_SOURCE",
  ],
  [`INSERT INTO t SELECT * FROM TABLE(POLARIS_SOURCE('{"type":"uploaded","fileList":["star.cvs"]}'))`, "star.csv"],
  [
    `INSERT INTO t SELECT DISTINCT n FROM TABLE(POLARIS_SOURCE('{"type":"uploaded","fileList":["star.csv"]}'))`,
    "inputSchema",
  ],
  [`INSERT INTO t SELECT * FROM TABLE(POLARIS_SOURCE('{"type":"table","tableName":"orders","result":{}}'))`, "result"],
  ["REPLACE INTO t OVERWRITE WHERE id > 1 SELECT * FROM orders", "compares __time"],
  ["INSERT INTO t SELECT * FROM sys.jobs", "system tables"],
])("%s is refused when it is posted", async (query, message) => {
  expect(await refusal(query.replaceAll("$", orders()))).toMatchObject({
    target: "query",
    message: expect.stringContaining(message),
  });
});

test("a batch job shows itself as SQL that loads the same rows", async () => {
  const mappings = [
    { columnName: "__time", expression: "TIME_PARSE(t)" },
    { columnName: 'it\'s "n"', expression: "id * 3 / 2 -- half as much again" },
  ];
  for (const [table, more] of Object.entries({
    inferred: {},
    mapped: { mappings, filterExpression: "id > 1", partitionedBy: "five_minute" },
    partial: { dimensionExclusions: ["city"] },
  })) {
    const { query } = await service.load(table, "o'clock.ndjson", lines(ORDERS), more);
    await run(query.replace(`"${table}"`, `${table}_again`));
    expect(await service.query(`SELECT * FROM ${table}_again ORDER BY 1`)).toEqual(
      await service.query(`SELECT * FROM "${table}" ORDER BY 1`),
    );
  }
});

test("a key that may not query reads no table through a job, and sees no inline records", async () => {
  const { apiKey } = await service.post("/apikeys", {
    name: "loader",
    permissions: ["ManageIngestionJobs", "ViewJobs"],
  });
  const post = (body: object) => service.as(apiKey).request("POST", "/jobs", body);
  const source = { type: "table", tableName: "orders" };
  for (const from of [
    "orders",
    "(WITH orders AS (SELECT * FROM orders) SELECT * FROM orders)",
    `TABLE(POLARIS_SOURCE(${quoted(source)}))`,
  ]) {
    expect((await post(spec(`INSERT INTO leak SELECT * FROM ${from}`))).status).toBe(403);
  }
  expect((await post({ type: "batch", target: { tableName: "orders" }, source })).status).toBe(403);

  const inline = { type: "VARCHAR", value: JSON.stringify({ type: "inline", data: lines(ORDERS) }) };
  const { body } = await post(
    spec("INSERT INTO own WITH e AS (SELECT * FROM TABLE(POLARIS_SOURCE(?))) SELECT city FROM e", {
      parameters: [inline],
    }),
  );
  await service.waitForJob(body.id, "completed");
  await run("INSERT INTO own SELECT * FROM (VALUES ('Oslo')) AS v(city)");
  const { text } = await service.as(apiKey).request("GET", "/jobs?targetTableName=own");
  expect(text).toContain("POLARIS_SOURCE");
  expect(text).not.toContain("Rome");
  expect(text).not.toContain("Oslo");
});

test("canceling stops a statement that would never end", async () => {
  await run(
    `INSERT INTO many SELECT n FROM ${extern(
      Array.from({ length: 2000 }, (_, n) => ({ n })),
      "n BIGINT",
    )}`,
  );
  const endless = spec("INSERT INTO never SELECT MAX(a.n * b.n + c.n * d.n) AS n FROM many a, many b, many c, many d");
  for (let i = 0; i < 4; i++) {
    const { id } = await service.post("/jobs", endless);
    await service.waitForJob(id, "running");
    await service.post(`/jobs/${id}/status`, { desiredExecutionStatus: "canceled" });
  }
  expect((await run("INSERT INTO never SELECT 1 AS n")).executionStatus).toBe("completed");
});

test("a statement cannot send its rejects to the table that it loads", async () => {
  const errorHandling = { targets: [{ type: "table", tableName: "looped" }] };
  for (const select of ["id", "COUNT(*) AS n"]) {
    const error = await refusal(`INSERT INTO looped SELECT ${select} FROM ${orders()}`, { errorHandling });
    expect(error?.target).toBe("errorHandling.targets[0].tableName");
  }
});

test("a new spec that is refused makes no table", async () => {
  const into = (table: string) => `INSERT INTO ${table} SELECT id FROM orders WHERE id < 0`;
  const { id } = await run(into("first"));
  expect((await service.request("PUT", `/jobs/${id}`, spec(into("second")))).status).toBe(400);
  await service.runJob({ type: "drop_table", target: { tableName: "first" } });
  expect((await service.request("PUT", `/jobs/${id}`, spec(into("first")))).status).toBe(409);
  for (const table of ["first", "second"]) expect((await service.request("GET", `/tables/${table}`)).status).toBe(404);
});
