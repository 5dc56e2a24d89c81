import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { createClient } from "../../src/client/client.js";
import { startService } from "../support/service.js";
import { numbersJob } from "../support/specs.js";
import { waitFor } from "../support/wait.js";

const service = await startService();
const idsOf = (jobs: any[]) => jobs.map(({ id }) => id);

async function idleStream(api: Pick<typeof service, "post" | "waitForJob">, name: string) {
  await api.post("/connections", { name, type: "push_streaming" });
  const source = { type: "connection", connectionName: name, formatSettings: { format: "nd-json" } };
  const target = { type: "table", tableName: name };
  const { id } = await api.post("/jobs", { type: "streaming", target, createTableIfNotExists: true, source });
  return api.waitForJob(id, "idle");
}

describe("the list of jobs", async () => {
  await service.post("/v1/projects", { name: "listed" });
  const api = service.as(service.adminKey, "listed");
  const jobs: Record<string, any> = {
    failed: await api.runJob(numbersJob("orders", ["x"])),
    clean: await api.runJob(numbersJob("orders", [1])),
    warned: await api.runJob(numbersJob("EU_Orders2025", [1, "x"])),
    file: await api.load("売上高", "daily-Données.ndjson", '{"n":1}'),
    stream: await idleStream(api, "clicks"),
  };
  await api.post(`/jobs/${jobs.failed.id}/status`, { desiredExecutionStatus: "running" });
  await api.waitForJob(jobs.failed.id);
  await service.runJob(numbersJob("orders", [1]));

  async function list(query: string) {
    const { values, moreResultsAvailable } = await api.get(`/jobs?${encodeURI(query)}`);
    const names = idsOf(values).map((id) => Object.keys(jobs).find((name) => jobs[name].id === id));
    return [...names, ...(moreResultsAvailable ? ["…"] : [])].join(" ");
  }

  test.each([
    ["", "stream file warned clean failed"],
    ["sortOrder=asc", "failed clean warned file stream"],
    ["sortColumn=lastUpdatedTimestamp&type=batch", "failed file warned clean"],
    ["sortColumn=lastUpdatedTimestamp&sortOrder=asc&searchString=orders", "clean warned failed"],
    ["type=streaming", "stream"],
    ["executionStatus=completed", "file warned clean"],
    ["executionStatus=pending", ""],
    ["healthStatus=warn", "warned"],
    ["healthStatus=error", "failed"],
    ["targetTableName=orders", "clean failed"],
    ["connectionName=clicks", "stream"],
    ["type=batch&healthStatus=ok", "file clean"],
    ["targetTableName=orders&executionStatus=completed&healthStatus=ok", "clean"],
    ["searchString=ORD", "warned clean failed"],
    ["searchString=_orders20", "warned"],
    ["searchString=2025", "warned"],
    ["searchString=données.nd", "file"],
    ["searchString=上高", "file"],
    ["searchString=.", "file"],
    ["searchString=rders", ""],
    [`searchString=${jobs.clean.id}`, "clean"],
    [`searchString=${jobs.clean.id.slice(0, 8)}`, "clean"],
    ["searchString=orders&executionStatus=completed", "warned clean"],
    ["paginationLimit=2", "stream file …"],
    ["paginationLimit=2&paginationOffset=3", "clean failed"],
    ["paginationOffset=5", ""],
    ["type=batch&executionStatus=completed&paginationLimit=1&paginationOffset=1", "warned …"],
    ["searchString=orders&paginationLimit=1&paginationOffset=2", "failed"],
  ])("?%s gives: %s", async (query, expected) => expect(await list(query)).toBe(expected));
});

test("waitSeconds holds a request for logs until there is news, and gives up with none", async () => {
  const { id } = await idleStream(service, "quiet");
  const { nextCursor } = await service.get(`/jobs/${id}/logs`);
  const poll = (seconds: number) => service.get(`/jobs/${id}/logs?cursor=${nextCursor}&waitSeconds=${seconds}`);
  const waiting = poll(30);
  expect(await Promise.race([waiting, poll(1)])).toEqual({ logs: [], nextCursor });
  await service.post(`/jobs/${id}/status`, { desiredExecutionStatus: "canceled" });
  expect((await waiting).logs).toMatchObject([{ code: "JobCanceled" }]);
});

test("a job, its logs and its metrics are sent again only once they have changed", async () => {
  const { id } = await service.runJob(numbersJob("tagged", ["x"]));
  const paths = ["", "/logs", "/metrics"].map((path) => `/jobs/${id}${path}`);
  const tags = await Promise.all(paths.map(async (path) => (await service.request("GET", path)).headers.get("etag")!));
  const ask = (path: string, at: number) =>
    service.request("GET", path, undefined, { headers: { "if-none-match": tags[at]! } });
  const statuses = async () => (await Promise.all(paths.map(ask))).map(({ status }) => status);
  expect(await statuses()).toEqual([304, 304, 304]);

  await service.request("PUT", `/jobs/${id}`, numbersJob("tagged", [1, 2]));
  await service.post(`/jobs/${id}/status`, { desiredExecutionStatus: "running" });
  await service.waitForJob(id);
  expect(await statuses()).toEqual([200, 200, 200]);
});

test("a job and a replay that are posted many times at once under one key are each made once", async () => {
  async function postRepeatedly(path: string, body: object) {
    const headers = { "idempotency-key": randomUUID() };
    const replies = await Promise.all(
      Array.from({ length: 8 }, () => service.request("POST", path, body, { headers })),
    );
    expect(new Set(replies.map(({ status, text }) => `${status} ${text}`)).size).toBe(1);
    expect((await service.request("POST", `${path}/`, body, { headers })).text).toBe(replies[0]!.text);
    expect((await service.request("POST", path, { ...body, checks: [] }, { headers })).status).toBe(409);
    return service.waitForJob(replies[0]!.body.id);
  }
  const job = await postRepeatedly("/jobs", numbersJob("once", [1, "x"]));
  const [reject] = await service.rejects(job.id);
  const replay = await postRepeatedly(`/jobs/${job.id}/replay`, { corrections: { [reject.id]: '{"n":2}' } });
  expect(idsOf((await service.get("/jobs?targetTableName=once")).values)).toEqual([replay.id, job.id]);
  expect(await service.query('SELECT n FROM "once" ORDER BY n')).toEqual([{ n: 1 }, { n: 2 }]);
});

test("inline records are shown only to a key that may read rejects", async () => {
  const { apiKey } = await service.post("/apikeys", { name: "loader", permissions: ["ManageIngestionJobs"] });
  const loader = service.as(apiKey);
  const posted = await loader.post("/jobs", numbersJob("private", [1, "card-4111"]));
  const seen = [posted, await loader.waitForJob(posted.id), await loader.get("/jobs"), await loader.logs(posted.id)];
  expect(JSON.stringify(seen)).not.toContain("card-4111");
  expect((await service.get(`/jobs/${posted.id}`)).source.data).toContain("card-4111");
});

test("the client waits for a real job, and follows its logs to their end", async () => {
  const client = createClient({ baseUrl: service.url, apiKey: service.adminKey });
  const { id } = await client.createJob(numbersJob("followed", [1, "x"]));
  const waiting = client.waitForJob(id);
  const followed = [];
  for await (const entry of client.followLogs(id)) followed.push(entry);
  expect(followed).toEqual(await service.logs(id));
  expect(followed.at(-1)).toMatchObject({ code: "JobCompleted" });
  expect(await waiting).toMatchObject({ executionStatus: "completed", totals: { numRowsSkippedByError: 1 } });
});

describe("a job that is read and sent back", () => {
  const put = (job: any, edits = {}, api: Pick<typeof service, "request"> = service) =>
    api.request("PUT", `/jobs/${job.id}`, { ...job, ...edits });

  test("changes nothing if it is unchanged, whatever its kind", async () => {
    const loaded = await service.runJob(numbersJob("echoed", [1, "x"]));
    const jobs = [
      loaded,
      await service.runJob(numbersJob("echoed", ["x"])),
      await service.waitForJob((await service.post(`/jobs/${loaded.id}/replay`, {})).id),
      await service.runJob({ type: "sql", query: "INSERT INTO echoed SELECT * FROM echoed" }),
      await service.runJob({ type: "drop_table", target: { tableName: "echoed" } }),
    ];
    for (const job of jobs) expect((await put(job)).body).toEqual(job);
  });

  test("takes a changed status, a changed spec, or both", async () => {
    const stream = await idleStream(service, "edited");
    expect((await put(stream, { maxParseExceptions: 1 })).status).toBe(409);
    await put(stream, { desiredExecutionStatus: "suspended", filterExpression: null });
    const suspended = await service.waitForJob(stream.id, "suspended");
    const spec = { ...suspended.spec, maxParseExceptions: 2 };
    expect((await put(suspended, { spec, maxParseExceptions: 3 })).body.error.target).toBe("spec");
    expect((await put(suspended, { maxParseException: 3 })).body.error.target).toBe("maxParseException");
    const { body: changed } = await put(suspended, { spec });
    expect(changed).toMatchObject({ executionStatus: "suspended", maxParseExceptions: 2 });
    await put(changed, { maxParseExceptions: 3, desiredExecutionStatus: "running" });
    expect((await service.waitForJob(stream.id, "idle")).spec.maxParseExceptions).toBe(3);
  });

  test("keeps the inline data that its key was not shown", async () => {
    const { apiKey } = await service.post("/apikeys", { name: "editor", permissions: ["ManageIngestionJobs"] });
    const editor = service.as(apiKey);
    const { id, source } = await service.runJob({ ...numbersJob("hidden", [1, "x"]), maxParseExceptions: 0 });
    const { body } = await put(await editor.get(`/jobs/${id}`), { maxParseExceptions: 1 }, editor);
    expect(body).toMatchObject({ executionStatus: "failed", source: { data: "" } });
    expect(await service.get(`/jobs/${id}`)).toMatchObject({ maxParseExceptions: 1, source });
  });
});

test("sys.jobs can be read though a job's message was cut in the middle of a character", async () => {
  const name = `${"x".repeat(56)}😀😀😀`;
  const source = { type: "inline", data: JSON.stringify({ [name]: 1 }), formatSettings: { format: "nd-json" } };
  const checks = [{ name: "misspelt", expression: `"${name}z" > 0` }];
  const { id } = await service.runJob(numbersJob("cut", [], { source, checks }));
  expect(await service.query(`SELECT status_message FROM sys.jobs WHERE job_id = '${id}'`)).toEqual([
    { status_message: expect.stringContaining("There is no field") },
  ]);
});

test("/status counts the workers as they come and go, and tells a key what it may do", async () => {
  const { id, apiKey } = await service.post("/apikeys", { name: "reader", permissions: ["ManageTables"] });
  const status = () => service.as(apiKey).get("/status");
  const caller = { id, name: "reader", admin: false, permissions: ["ManageTables", "ViewTables"] };
  expect(await status()).toMatchObject({ workers: 1, caller });
  await service.workers[0]!.kill();
  await waitFor(async () => (await status()).workers === 0);
});
