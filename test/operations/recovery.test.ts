import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { checkRedis, judgeRedis } from "../../src/catalog/redis-settings.js";
import { connectRedis } from "../../src/catalog/stores.js";
import { temporaryFolder } from "../support/sandbox.js";
import { startService } from "../support/service.js";
import { numbersJob } from "../support/specs.js";
import { waitFor } from "../support/wait.js";

const service = await startService();
const redis = connectRedis(service.settings).on("error", () => {});
afterAll(() => redis.disconnect());

const column = async (table: string) => (await service.query(`SELECT n FROM "${table}" ORDER BY n`)).map(({ n }) => n);
const restart = ({ id }: any) => service.post(`/jobs/${id}/status`, { desiredExecutionStatus: "running" });
const lasting = (job: any) => ({ ...job, lastUpdatedTimestamp: undefined });
const recovered = ({ id }: any) =>
  waitFor(async () => (await service.logs(id)).some(({ code }) => code === "JobRecovered") && service.waitForJob(id));

async function replay(job: any, n: number) {
  const [reject] = await service.rejects(job.id, { state: "open" });
  const { id } = await service.post(`/jobs/${job.id}/replay`, { corrections: { [reject.id]: JSON.stringify({ n }) } });
  return service.waitForJob(id);
}

/** Gives the function that puts the backup in place of Redis's files. */
function backUpRedis() {
  const [files, backup] = [join(service.settings.dataFolder, "redis", "appendonlydir"), temporaryFolder()];
  cpSync(files, backup, { recursive: true });
  return async () => {
    await service.redis.kill();
    rmSync(files, { recursive: true });
    cpSync(backup, files, { recursive: true });
    await service.redis.start();
  };
}

test("when Redis is emptied, ended jobs come back as they were, and their rejects replay under their own spec", async () => {
  const mappings = [
    { columnName: "__time", expression: "CURRENT_TIMESTAMP" },
    { columnName: "n", expression: "n * 10" },
  ];
  const job = await service.runJob(numbersJob("kept", [1, "card-4111", "b"], { mappings }));
  const jobs = [job, await replay(job, 2), await service.runJob(numbersJob("kept", ["c"]))];
  const rejects = await service.rejects(job.id);
  await redis.flushall();

  expect((await Promise.all(jobs.map(recovered))).map(lasting)).toEqual(jobs.map(lasting));
  expect((await service.get("/jobs?searchString=kept&sortOrder=asc")).values.map(lasting)).toEqual(jobs.map(lasting));
  expect(await service.rejects(job.id)).toEqual(rejects);
  await replay(job, 3);
  expect(await column("kept")).toEqual([10, 20, 30]);

  const log = join((await service.get("/tables/kept")).location, "_delta_log");
  for (const name of readdirSync(log)) expect(readFileSync(join(log, name), "utf8")).not.toContain("card-4111");
});

test("a job that had not ended comes back failed, and loads once if it is restarted", async () => {
  await service.workers[0]!.kill();
  await service.upload("waiting.ndjson", '{"n":1}');
  const job = await service.post("/jobs", {
    ...numbersJob("waiting", []),
    source: { type: "uploaded", fileList: ["waiting.ndjson"] },
  });
  await redis.flushall();
  await service.startWorker();
  expect(await recovered(job)).toMatchObject({
    executionStatus: "failed",
    statusMessage: expect.stringMatching(/lost/),
  });
  await restart(job);
  await service.waitForJob(job.id);
  expect(await column("waiting")).toEqual([1]);
});

test("a stream comes back with its totals and rejects, and goes on numbering them", async () => {
  const connect = () => service.post("/connections", { name: "events", type: "push_streaming" });
  await connect();
  const { source, ...spec } = numbersJob("streamed", []);
  const job = await service.post("/jobs", {
    ...spec,
    type: "streaming",
    source: { ...source, type: "connection", connectionName: "events", data: undefined },
  });
  async function push(events: string, total: number) {
    await service.post("/events/events", events);
    await waitFor(async () => (await service.totals(job.id)).numRowsRead === total);
  }
  await push('{"n":1}\n{"n":"a"}', 2);
  await redis.flushall();

  expect(await recovered(job)).toMatchObject({ executionStatus: "failed", totals: { numRowsRead: 2 } });
  await replay(job, 2);
  await connect();
  await restart(job);
  await push('{"n":3}\n{"n":"b"}', 4);
  expect(await column("streamed")).toEqual([1, 2, 3]);
  expect(await service.rejects(job.id)).toMatchObject([
    { id: `${job.id}.0`, state: "resolved" },
    { id: `${job.id}.1`, state: "open" },
  ]);
  await service.post(`/jobs/${job.id}/status`, { desiredExecutionStatus: "canceled" });
});

test("a Redis that is restored from an older backup catches up with storage, and nothing loads again", async () => {
  const mended = await service.runJob(numbersJob("restored", ["a"]));
  await service.workers[0]!.kill();
  const queued = await service.post("/jobs", numbersJob("restored", [1, "b"]));
  const restore = backUpRedis();
  await service.startWorker();
  await service.request("PUT", `/jobs/${mended.id}`, numbersJob("restored", [2]));
  await restart(mended);
  const later = await service.post("/jobs", numbersJob("restored", [3]));
  const jobs = await Promise.all([mended, queued, later].map(({ id }) => service.waitForJob(id)));

  await restore();
  expect((await Promise.all(jobs.map(recovered))).map(lasting)).toEqual(jobs.map(lasting));
  expect(await column("restored")).toEqual([1, 2, 3]);
});

test("a Redis that may evict is refused at start, and one that may forget is warned of", async () => {
  expect(await checkRedis(service.redis.url)).toEqual({});
  await redis.config("SET", "appendfsync", "everysec");
  expect((await service.startWorker()).output()).toContain("appendfsync always");
  await redis.config("SET", "maxmemory-policy", "allkeys-lru");
  await expect(service.startWorker()).rejects.toThrow(/allkeys-lru.*noeviction/);
  await redis.config("SET", "requirepass", "secret");
  expect((await checkRedis(service.redis.url)).refusal).toMatch(/password/);
  expect(judgeRedis({ redis_version: "6.0.16" }, undefined).refusal).toMatch(/6\.2/);
  expect(judgeRedis({ redis_version: "10.0.0", cluster_enabled: "1" }, undefined).refusal).toMatch(/cluster/);
});
