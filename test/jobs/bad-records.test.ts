import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { startService } from "../support/service.js";
import { FAULTS, order, orderLoader, ORDERS } from "./orders.js";

// Splits of a few records each, so that every promise here is also kept across splits.
const service = await startService({ env: { TALLYHOUSE_SPLIT_BYTES: "900" } });

const load = orderLoader(service);
const codesIn = async (id: string) => (await service.logs(id)).map(({ code }) => code);

describe("limits", () => {
  test("a limit of 10 leaves exactly the first 11 rejects, and a restart without it loads every good record once", async () => {
    const { job, ids } = await load(ORDERS, { maxParseExceptions: 10 });
    expect(job).toMatchObject({ executionStatus: "failed", health: { status: "error", code: "error_limit_exceeded" } });
    expect(job.totals).toMatchObject({
      numRowsRead: 55,
      numRowsProcessed: 44,
      numRowsSkippedByError: 11,
      numRowsPersisted: 0,
    });
    expect(await codesIn(job.id)).toContain("TooManyErrors");
    expect(await ids()).toEqual([]);
    expect(
      await service.query(
        `SELECT error_code, column_name, record_number FROM sys.errors WHERE job_id = '${job.id}' ORDER BY 3`,
      ),
    ).toEqual(
      Array.from({ length: 11 }, (_, index) => ({
        error_code: FAULTS[index % 4]!.code,
        column_name: FAULTS[index % 4]!.column,
        record_number: index * 5 + 5,
      })),
    );
    expect((await service.request("POST", `/jobs/${job.id}/replay`, {})).status).toBe(409);

    await service.post(`/jobs/${job.id}/status`, { desiredExecutionStatus: "running", maxParseExceptions: null });
    expect(await service.waitForJob(job.id)).toMatchObject({
      executionStatus: "completed",
      health: { status: "warn", code: "invalid_rows_found" },
    });
    expect(await ids()).toEqual(Array.from({ length: 100 }, (_, index) => index + 1).filter((id) => id % 5 !== 0));
    expect((await service.rejects(job.id)).map(({ recordNumber, state }) => [recordNumber, state])).toEqual(
      Array.from({ length: 20 }, (_, index) => [index * 5 + 5, "open"]),
    );
    expect(await service.rejects(job.id, { state: "superseded" })).toHaveLength(11);
    expect(
      await service.query(
        `SELECT status, records_read, records_loaded, records_failed, attempt FROM sys.jobs WHERE job_id = '${job.id}'`,
      ),
    ).toEqual([{ status: "completed", records_read: 100, records_loaded: 80, records_failed: 20, attempt: 2 }]);
  });

  test("a failed job takes a new spec without starting, and runs it when restarted", async () => {
    const { job, ids } = await load(ORDERS, { maxParseExceptions: 0 });
    const put = (body: object) => service.request("PUT", `/jobs/${job.id}`, body);
    expect((await put({ ...job.spec, target: { tableName: "other" } })).status).toBe(400);
    expect((await put({ ...job.spec, filterExpression: 'MOD("id", 5) <> 0' })).body.executionStatus).toBe("failed");
    await put({ desiredExecutionStatus: "running" });
    expect((await service.waitForJob(job.id)).totals).toMatchObject({
      numRowsSkippedByFilter: 20,
      numRowsSkippedByError: 0,
    });
    expect(await ids()).toHaveLength(80);
    expect([(await put(job.spec)).status, (await put({ desiredExecutionStatus: "running" })).status]).toEqual([
      409, 409,
    ]);
  });

  test.each([
    [20, "completed"],
    [19.9, "failed"],
  ])("a fifth bad against maxErrorPercent %d is %s", async (maxErrorPercent, status) => {
    const { job } = await load(ORDERS, { errorHandling: { maxErrorPercent } });
    expect([job.executionStatus, job.totals.numRowsSkippedByError]).toEqual([status, 20]);
  });
});

describe("policies", () => {
  test("discard counts a record and keeps nothing", async () => {
    const { job } = await load(ORDERS, { errorHandling: { onRecordError: "discard" } });
    expect([job.totals.numRowsSkippedByError, await service.rejects(job.id)]).toEqual([20, []]);
    expect(await codesIn(job.id)).toContain("CannotProcessRow");
  });

  test("fail stops at the first error of its stage, and keeps it", async () => {
    const { job } = await load(ORDERS, { errorHandling: { stages: { load: "fail" } } });
    expect(job).toMatchObject({ executionStatus: "failed", totals: { numRowsRead: 20, numRowsSkippedByError: 4 } });
    expect((await service.rejects(job.id)).at(-1)).toMatchObject({
      recordNumber: 20,
      errors: [{ stage: "load" }],
      stageRecord: { id: 20, user: null },
    });
  });

  test("null loads the row and keeps a warning, and acts as keep where no column can take the null", async () => {
    const { job, table } = await load(ORDERS, { errorHandling: { onRecordError: "null" } });
    expect(job.totals).toMatchObject({
      numRowsProcessed: 80,
      numRowsProcessedWithWarning: 10,
      numRowsSkippedByError: 10,
      numRowsPersisted: 90,
    });
    expect(await service.query(`SELECT COUNT(*) AS n FROM ${table} WHERE qty IS NULL`)).toEqual([{ n: 10 }]);
    expect((await service.rejects(job.id)).slice(0, 4).map(({ state }) => state)).toEqual([
      "warning",
      "warning",
      "open",
      "open",
    ]);
    const replay = await service.waitForJob((await service.post(`/jobs/${job.id}/replay`, {})).id);
    expect(replay.totals).toMatchObject({ numRowsRead: 10, numRowsPersisted: 0 });
  });

  test("a mapping's policy overrides its stage's, and the strictest of a record's errors decides", async () => {
    const content = [
      order(1),
      order(2, { qty: "x" }),
      order(3, { qty: "x", id: "y" }),
      order(4, { qty: "x", id: "y", user: null }),
    ].join("\n");
    const { job } = await load(content, {
      errorHandling: { stages: { transform: "discard" } },
      mappings: [{ columnName: "qty", onError: "null" }],
    });
    expect(job.totals).toMatchObject({ numRowsProcessed: 1, numRowsProcessedWithWarning: 1, numRowsSkippedByError: 2 });
    expect((await service.rejects(job.id)).map(({ recordNumber, state }) => [recordNumber, state])).toEqual([
      [2, "warning"],
      [4, "open"],
    ]);
  });

  test("a false check rejects, a null one passes, and each has its own policy", async () => {
    const checks = [
      { name: "positive", expression: '"qty" > 0' },
      { name: "small", expression: '"qty" < "user"', onError: "discard" },
    ];
    const { job, ids } = await load(
      [order(1), order(2, { qty: -1 }), order(3, { qty: null }), order(4, { qty: 9 })].join("\n"),
      { checks },
    );
    expect([await ids(), job.totals.numRowsSkippedByError]).toEqual([[1, 3], 2]);
    expect(await service.rejects(job.id)).toMatchObject([
      {
        stageRecord: { __time: "2025-01-02T03:04:05.000Z", qty: -1 },
        errors: [
          {
            stage: "check",
            code: "CheckFailed",
            columnName: "qty",
            value: "-1",
            message: expect.stringContaining('"positive"'),
          },
        ],
      },
    ]);
  });
});

describe("reading rejects", async () => {
  const { job, table } = await load(`${ORDERS}\n=cmd()`);
  const path = `/jobs/${job.id}/rejects`;

  test("pages follow one another in source order, under any filter", async () => {
    const numbers = async (filter: object) =>
      (await service.rejects(job.id, { paginationLimit: "3", ...filter })).map(({ recordNumber }) => recordNumber);
    expect(await numbers({})).toEqual([...Array.from({ length: 20 }, (_, index) => index * 5 + 5), 101]);
    expect(await numbers({ code: "NullNotAllowed" })).toEqual([20, 40, 60, 80, 100]);
    expect(await numbers({ columnName: "__time", sourceName: `${table}.ndjson` })).toEqual([15, 35, 55, 75, 95]);
    expect(await numbers({ sourceName: "another" })).toEqual([]);
    expect((await service.request("GET", `${path}?cursor=x`)).status).toBe(400);
  });

  test("the log groups them by cause, with a count, a column and a first position, and no value", async () => {
    const messages = (await service.logs(job.id)).map(({ code, message }) => `${code}: ${message}`).join("\n");
    expect(messages).toMatch(
      /CannotProcessRow: 5 records, first at record 20 \(line 20\) .* NullNotAllowed in column "user"/,
    );
    expect(messages).toMatch(/CannotParseExternalData: 1 record, first at record 101/);
    expect(messages).not.toMatch(/many|55\.11|cmd/);
  });

  test("the three downloads hold them all", async () => {
    const rejects = await service.rejects(job.id);
    const download = (format: string) => service.get(`${path}/download?format=${format}`);
    expect((await download("ndjson")).trim().split("\n").map(JSON.parse)).toEqual(rejects);
    expect(await download("raw")).toBe(rejects.map(({ raw }) => `${raw}\n`).join(""));
    const sheet: any[] = parse(await download("csv"), { columns: true, bom: true });
    expect([sheet.length, sheet[0].raw, sheet.at(-1).raw]).toEqual([21, rejects[0].raw, "'=cmd()"]);
  });

  test("the raw download of a CSV file has its header and encoding, and loads again", async () => {
    const source = {
      formatSettings: { delimiter: ";", encoding: "utf-16" },
      inputSchema: [{ name: "n;o", dataType: "long" }, { name: "é" }],
    };
    const first = await service.load("again", "again.csv", Buffer.from('\uFEFF"n;o";é\n1;a\nx;"b\nc"\n', "utf16le"), {
      source,
    });
    const reply = await fetch(`${service.url}/v1/projects/default/jobs/${first.id}/rejects/download?format=raw`, {
      headers: { authorization: `Bearer ${service.adminKey}` },
    });
    await service.load("again2", "again2.csv", Buffer.from(await reply.arrayBuffer()), {
      source: { formatSettings: source.formatSettings },
    });
    expect(await service.query('SELECT "n;o", "é" FROM again2')).toEqual([{ "n;o": "x", é: "b\nc" }]);
  });

  test("dismissing closes only what is selected and open, and the summary follows", async () => {
    const dismiss = (select: object) => service.request("POST", `${path}/dismiss`, { select });
    const [first] = await service.rejects(job.id);
    expect([(await dismiss({ ids: [first.id] })).body, (await dismiss({ columnName: "qty" })).body]).toEqual([
      { dismissed: 1 },
      { dismissed: 9 },
    ]);
    expect((await dismiss({ ids: ["no-such-reject"] })).status).toBe(400);
    const { values } = await service.get(`${path}/summary`);
    expect(
      values.map(({ code, columnName, count, openCount, example }: any) => [
        code,
        columnName,
        count,
        openCount,
        example.recordNumber,
      ]),
    ).toEqual([
      ["InvalidValue", "qty", 10, 0, 5],
      ["InvalidValue", "__time", 5, 5, 15],
      ["NullNotAllowed", "user", 5, 5, 20],
      ["MalformedRecord", undefined, 1, 1, 101],
    ]);
  });
});

describe("outcomes", () => {
  const outcome = async ({ id, executionStatus, health }: any) => [
    executionStatus,
    health.status,
    health.code,
    ...(await codesIn(id)).filter((code) => !code.startsWith("Job") && code !== "SpecInferred"),
  ];

  test.each([
    [
      "every record unparsable",
      "a,b\n1,2\n",
      {},
      ["failed", "error", "cannot_parse_source", "CannotParseExternalData"],
    ],
    [
      "every timestamp null",
      order(1, { at: null }),
      {},
      ["failed", "error", "null_timestamp", "CannotProcessRow", "InsertTimeNull"],
    ],
    ["every value bad", order(1, { qty: "x" }), {}, ["failed", "error", "no_rows_ingested", "CannotProcessRow"]],
    ["no records", "\n", {}, ["completed", "warn", "no_rows_found", "InsertCannotBeEmpty"]],
    [
      "all filtered",
      order(1),
      { filterExpression: "FALSE" },
      ["completed", "warn", "no_rows_found", "InsertCannotBeEmpty"],
    ],
    ["a column always null", order(1, { qty: null }), {}, ["completed", "ok", undefined, "ColumnAlwaysNull"]],
    [
      "a renamed field",
      order(1, { qty: undefined, qtty: 1 }),
      {},
      ["completed", "ok", undefined, "FieldIgnored", "FieldMissing", "ColumnAlwaysNull"],
    ],
  ])("%s", async (_, content, spec, expected) => {
    expect(await outcome((await load(content, spec)).job)).toEqual(expected);
  });

  test("a new field becomes a column, and the log says so", async () => {
    await service.load("growing", "one.ndjson", '{"a":1}');
    expect(await outcome(await service.load("growing", "two.ndjson", '{"a":2,"b":true}'))).toEqual([
      "completed",
      "ok",
      undefined,
      "ColumnAdded",
    ]);
    expect(await service.query("SELECT a, b FROM growing ORDER BY a")).toEqual([
      { a: 1, b: null },
      { a: 2, b: true },
    ]);
  });

  test("one object around the records fails with a message that names its array", async () => {
    const mappings = [{ columnName: "__time", expression: 'TIME_PARSE("ts")' }];
    const job = await service.load("wrapped", "wrapped.json", '{"data":[{"ts":"2025-01-01"},{"ts":"2025-01-02"}]}', {
      mappings,
    });
    expect(await codesIn(job.id)).toContain("InsertTimeNull");
    expect(job.statusMessage).toMatch(/one object.*"data"/);
  });
});

test("a preview shows the rows and rejects of the first thousand records, and writes nothing", async () => {
  const data = `id,at\n${Array.from({ length: 1500 }, (_, index) => `${index === 1 ? "two" : index + 1},2025-01-02`).join("\n")}`;
  const before = await service.get("/jobs?paginationLimit=1");
  const preview = await service.post("/jobs/preview", {
    type: "batch",
    target: { tableName: "unmade" },
    createTableIfNotExists: true,
    source: { type: "inline", data },
  });
  expect(preview.totals).toMatchObject({
    numRowsRead: 1000,
    numRowsProcessed: 999,
    numRowsSkippedByError: 1,
    numRowsPersisted: 0,
  });
  expect([preview.rows.length, preview.rows[0], preview.records[0]]).toEqual([
    999,
    { __time: "2025-01-02T00:00:00.000Z", id: 1, at: "2025-01-02T00:00:00.000Z" },
    "1,2025-01-02",
  ]);
  expect(preview.rejects).toMatchObject([{ raw: "two,2025-01-02", lineNumber: 3, errors: [{ columnName: "id" }] }]);
  expect(preview.resolvedSpec.source).toMatchObject({
    formatSettings: { format: "csv" },
    inputSchema: [{ dataType: "long" }, { dataType: "timestamp" }],
  });
  expect([
    (await service.request("GET", "/tables/unmade")).status,
    await service.get("/jobs?paginationLimit=1"),
  ]).toEqual([404, before]);
});
