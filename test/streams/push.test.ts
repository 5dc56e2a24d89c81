import { availableParallelism } from "node:os";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";
import { lines, range, startStream, streamSpec, typed } from "./streams.js";

const service = await startService();
let count = 0;

async function connect() {
  const name = `events${++count}`;
  await service.post("/connections", { name, type: "push_streaming" });
  const push = (events: string | Uint8Array | object[]) =>
    service.post(`/events/${name}`, Array.isArray(events) ? lines(events) : events);
  return { name, push, start: (spec?: object) => startStream(service, name, spec) };
}

const LONG_N = { source: { inputSchema: typed({ n: "long" }) } };
const numbered = (...values: unknown[]) => values.map((n) => ({ n }));

test.concurrent("events pushed before the job exists, or while it is suspended, all load", async () => {
  const { push, start } = await connect();
  expect(await push('{"n":1}\r\n\n  \n{"n":2}\n')).toEqual({ accepted: 2 });
  const stream = await start({ readFromPoint: "latest" });
  await stream.read(2);
  expect(await stream.set("suspended")).toEqual({ executionStatus: "suspended" });
  await push(gzipSync('{"n":3}'));
  await waitFor(async () => (await stream.partitions())[0].lag === 1);
  expect((await service.request("GET", "//metrics")).text).toMatch(
    new RegExp(`tallyhouse_stream_lag_records\\{[^}]*${stream.id}[^}]*\\} 1\\n`),
  );
  expect(await stream.column("n")).toEqual([1, 2]);

  await stream.set("running");
  await stream.read(3);
  expect(await stream.becomes("idle")).toMatchObject({ health: { status: "ok" }, totals: { numRowsPersisted: 3 } });
  expect(await stream.column("n")).toEqual([1, 2, 3]);
  expect(await stream.partitions()).toMatchObject([{ partition: 0, offset: 3, lag: 0 }]);
});

test.concurrent(
  "a stream infers its columns from the first sound events, and takes in fields that come later",
  async () => {
    const { push, start } = await connect();
    const stream = await start();
    await push("not json");
    await stream.read(1);
    const before = Date.now();
    await push([{ n: 1, price: 1.5 }]);
    const { resolvedSpec } = await stream.read(2);
    expect(resolvedSpec.source.inputSchema).toMatchObject(
      typed({ n: "long", price: "double", __message_time: "timestamp" }),
    );

    // A later run decides as the first did, whatever it happens to read first.
    await stream.set("suspended");
    await push([{ n: 2, at: "2001-01-01T00:00:00Z" }]);
    await stream.set("running");
    await stream.read(3);
    const rows = await stream.select("*", "n");
    expect(rows).toMatchObject([
      { n: 1, price: 1.5, at: null },
      { n: 2, price: null, at: "2001-01-01T00:00:00Z" },
    ]);
    expect(Object.keys(rows[0])).toEqual(["__time", "n", "price", "at"]);
    for (const { __time } of rows) expect(Date.parse(__time)).toBeGreaterThanOrEqual(before);
    expect(await stream.logs()).toContainEqual(expect.objectContaining({ code: "ColumnAdded" }));
  },
);

test.concurrent("a running stream keeps bad events, warns, and has them replayed once", async () => {
  const { name, push, start } = await connect();
  const stream = await start(LONG_N);
  await push('{"n":1}\n{"n":"2 apples"}\n{"n":');
  expect((await stream.read(3)).health).toMatchObject({ status: "warn", code: "invalid_rows_found" });
  const rejects = await stream.rejects();
  expect(rejects).toMatchObject([
    { sourceName: name, partition: 0, offset: 1, stageRecord: { n: "2 apples" }, errors: [{ code: "InvalidValue" }] },
    { offset: 2, raw: '{"n":', errors: [{ code: "MalformedRecord" }] },
  ]);

  const request = {
    inputSchema: typed({ n: "string" }),
    mappings: [{ columnName: "n", expression: `PARSE_LONG(REGEXP_EXTRACT("n", '[0-9]+'))` }],
    corrections: { [rejects[1].id]: '{"n":3}' },
  };
  for (const loaded of [2, 0]) expect((await stream.replay(request)).totals.numRowsPersisted).toBe(loaded);
  await push(numbered(4));
  await stream.read(4);
  expect(await stream.column("n")).toEqual([1, 2, 3, 4]);
  expect(new Set((await stream.select("__time", "1")).map(({ __time }) => __time)).size).toBe(2);
});

test.concurrent(
  "a limit stops a stream at one record, and a restart goes on after it, counting from zero",
  async () => {
    const { push, start } = await connect();
    await push(numbered(1, "a", 2, "b", 3, "c", 4));
    const stream = await start({ ...LONG_N, maxParseExceptions: 1 });
    expect(await stream.becomes("failed")).toMatchObject({
      health: { code: "error_limit_exceeded" },
      totals: { numRowsRead: 4, numRowsPersisted: 2, numRowsSkippedByError: 2 },
    });
    await stream.set("running");
    expect((await stream.becomes("idle")).totals).toMatchObject({ numRowsRead: 7, numRowsSkippedByError: 3 });
    expect(await stream.column("n")).toEqual([1, 2, 3, 4]);
    expect((await stream.rejects({ state: "open" })).map(({ offset }) => offset)).toEqual([1, 3, 5]);
  },
);

test.concurrent("a stream that could parse nothing is replayed in the right format, with types and times", async () => {
  const { push, start } = await connect();
  await push("1,2.5\n2,3");
  const stream = await start();
  await stream.read(2);
  const pushed = Date.now();
  await stream.replay({ formatSettings: { format: "csv", columns: ["n", "price"] } });
  const rows = await stream.select("*", "n");
  expect(rows).toEqual([
    { __time: rows[0].__time, n: 1, price: 2.5 },
    { __time: rows[0].__time, n: 2, price: 3 },
  ]);
  expect(Date.parse(rows[0].__time)).toBeLessThan(pushed);
  expect((await service.request("POST", `/jobs/${stream.id}/reset`)).status).toBe(400);
});

test.concurrent("types are inferred from sound events however many bad ones come first", async () => {
  const { push, start } = await connect();
  await push(`${"x\n".repeat(10_001)}{"n":1}`);
  const stream = await start();
  await stream.read(10_002);
  expect(await stream.column("n")).toEqual([1]);
});

test.concurrent("a percentage is judged on the latest records, once there are enough", async () => {
  const { push, start } = await connect();
  const stream = await start({ ...LONG_N, errorHandling: { maxErrorPercent: 20, minRowsForPercent: 10 } });
  await push(numbered("a", "b"));
  await stream.read(2);
  await push(numbered(...range(100)));
  await stream.read(102);
  await push(numbered(...range(10)));
  expect((await stream.read(112)).executionStatus).not.toBe("failed");
  await push(numbered("a", "b", "c"));
  expect((await stream.becomes("failed")).statusMessage).toContain("3 records of the last 13");
});

test.concurrent("intervals and rejection periods filter, and say which did", async () => {
  const { name, push, start } = await connect();
  const inDays = (days: number) => ({ n: days, at: new Date(Date.now() + days * 86_400_000).toISOString() });
  await push([-40, -20, 0, 2].map(inDays).concat({ n: 9, at: "1999-01-01T00:00:00Z" }));
  const stream = await start({
    target: { tableName: name, intervals: ["2000-01-01/3000-01-01"] },
    lateMessageRejectionPeriod: "P1M",
    earlyMessageRejectionPeriod: "PT24H",
  });
  await stream.read(5);
  expect(await stream.column("n")).toEqual([-20, 0]);
  expect((await service.metrics(stream.id)).filteredBy).toEqual({ interval: 1, rejectionPeriod: 2 });
});

test.concurrent("CSV events take their names from the input schema, and can be rolled up", async () => {
  const { push, start } = await connect();
  await push('2025-01-01,"a,b",1\n2025-01-01,"a,b",2\n2025-01-01,c');
  const stream = await start({
    source: { formatSettings: { format: "csv" }, inputSchema: typed({ at: "timestamp", k: "string", n: "long" }) },
    mappings: [
      { columnName: "__time", expression: '"at"' },
      { columnName: "k", expression: '"k"' },
      { columnName: "total", expression: 'SUM("n")', isAggregation: true },
    ],
  });
  expect((await stream.read(3)).totals).toMatchObject({ numRowsProcessed: 2, numRowsPersisted: 1 });
  expect(await stream.select("k, total")).toEqual([{ k: "a,b", total: 3 }]);
  expect(await stream.rejects()).toMatchObject([{ errors: [{ code: "WrongFieldCount" }] }]);
});

test.concurrent("a table has one stream, and the next goes on where that one stopped", async () => {
  const { name, push, start } = await connect();
  const posts = await Promise.all(range(4).map(() => service.request("POST", "/jobs", streamSpec(name))));
  expect(posts.map(({ status }) => status).sort()).toEqual([201, 400, 400, 400]);
  const first = posts.find(({ status }) => status === 201)!.body.id;
  await push(numbered(1));
  await waitFor(async () => (await service.totals(first)).numRowsRead === 1);

  const elsewhere = await service.request("POST", "/jobs", streamSpec(name, { target: { tableName: "elsewhere" } }));
  expect(elsewhere.body.error.message).toContain("feeds one table");
  expect((await service.request("GET", "/tables/elsewhere")).status).toBe(404);
  const broken = streamSpec(name, { replaceRunning: true, filterExpression: "((" });
  expect((await service.request("POST", "/jobs", broken)).status).toBe(400);
  expect((await service.get(`/jobs/${first}`)).executionStatus).not.toBe("canceled");

  const second = await start({ replaceRunning: true });
  expect(await service.get(`/jobs/${first}`)).toMatchObject({
    executionStatus: "canceled",
    totals: { numRowsRead: 1 },
  });
  await push(numbered(2));
  await second.read(1);
  expect(await second.column("n")).toEqual([1, 2]);

  await second.set("suspended");
  expect((await service.request("DELETE", `/connections/${name}`)).status).toBe(409);
  expect(await second.set("canceled")).toEqual({ executionStatus: "canceled" });
  expect((await second.job()).totals.numRowsRead).toBe(1);
  expect((await service.request("DELETE", `/connections/${name}`)).status).toBe(204);
});

test.concurrent("a suspended stream takes a new spec, but not another source", async () => {
  const { push, start } = await connect();
  const other = await connect();
  await push(numbered(1));
  const stream = await start(LONG_N);
  await stream.read(1);
  const doubled = { ...LONG_N, mappings: [{ columnName: "n", expression: '"n" * 10' }] };
  expect((await stream.replace(doubled)).status).toBe(409);
  await stream.set("suspended");
  expect((await stream.replace({ source: { connectionName: other.name } })).status).toBe(400);
  expect((await stream.replace(doubled)).body.executionStatus).toBe("suspended");
  await push(numbered(2));
  await stream.set("running");
  await stream.read(2);
  expect(await stream.column("n")).toEqual([1, 20]);
});

test.concurrent("a stream follows a column that is added to its table", async () => {
  const { name, push, start } = await connect();
  await service.post("/tables", { name, schema: typed({ n: "long" }) });
  const stream = await start();
  await push([{ n: 1, m: 1 }]);
  await stream.read(1);
  const { version } = await service.get(`/tables/${name}`);
  await service.request("PUT", `/tables/${name}`, { name, version, schema: typed({ n: "long", m: "long" }) });
  await push([{ n: 2, m: 2 }]);
  await stream.read(2);
  expect(await stream.select("n, m")).toEqual([
    { n: 1, m: null },
    { n: 2, m: 2 },
  ]);
});

test.concurrent("a repeated push loads once, and a preview takes nothing away", async () => {
  const { name, start } = await connect();
  const headers = { "Idempotency-Key": "once" };
  for (const _ of range(2)) await service.request("POST", `/events/${name}`, '{"n":1}\n{', { headers });
  expect(await service.post("/jobs/preview", streamSpec(name))).toMatchObject({
    records: ['{"n":1}', "{"],
    rows: [{ n: 1 }],
    rejects: [{ offset: 1 }],
    totals: { numRowsRead: 2 },
  });
  expect((await service.request("GET", `/tables/${name}`)).status).toBe(404);
  expect((await (await start()).becomes("idle")).totals.numRowsRead).toBe(2);
});

test.concurrent("what is wrong with a stream's spec is a 400 that says where", async () => {
  const { name } = await connect();
  const targets = async (spec: object) =>
    (await service.request("POST", "/jobs", streamSpec(name, spec))).body.error.details.map(
      ({ target }: any) => target,
    );
  expect(await targets({ source: { connectionName: "nowhere" }, lateMessageRejectionPeriod: "30 days" })).toEqual([
    "source.connectionName",
    "lateMessageRejectionPeriod",
  ]);
  expect(await targets({ source: { formatSettings: { format: "csv" } } })).toEqual(["source.formatSettings.columns"]);
  for (const format of ["parquet", "kafka"])
    expect(await targets({ source: { formatSettings: { format } } })).toEqual(["source.formatSettings"]);
});

test("more streams than cores starve neither each other nor a batch job", async () => {
  const all = await Promise.all(range(availableParallelism() * 2 + 1).map(connect));
  const streams = await Promise.all(all.map(({ push, start }) => push(numbered(1)).then(() => start())));
  await Promise.all(streams.map((stream) => stream.read(1)));
  expect((await service.load("batch", "batch.ndjson", '{"n":1}')).executionStatus).toBe("completed");
});

test("a full backlog is a 429 until its events are committed", async () => {
  const { name, push, start } = await connect();
  const large = Buffer.from(`{"n":1,"padding":"${"x".repeat(15.5 * 2 ** 20)}"}`);
  for (const _ of range(16)) await push(large);
  const refused = await service.request("POST", `/events/${name}`, large);
  expect([refused.status, refused.headers.has("retry-after")]).toEqual([429, true]);
  const stream = await start(LONG_N);
  await stream.read(16);
  expect(await push(large)).toEqual({ accepted: 1 });
});
