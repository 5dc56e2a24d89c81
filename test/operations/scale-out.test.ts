import { readdirSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { connectRedis } from "../../src/catalog/stores.js";
import { lines, range, startStream, typed } from "../streams/streams.js";
import { apiAt } from "../support/http.js";
import { startKafka } from "../support/kafka.js";
import { startS3 } from "../support/s3.js";
import { cleanEnvironment, kill, startProcess, temporaryFolder } from "../support/sandbox.js";
import { MAIN_SCRIPT, startTestRedis } from "../support/service.js";
import { waitFor } from "../support/wait.js";

const [s3, kafka, redis] = await Promise.all([startS3(), startKafka(), startTestRedis()]);
afterAll(kafka.close);

const KEY = "admin-key";
const dataFolders: string[] = [];

/** A process that shares only Redis and S3 with the others. */
async function startMachine(role: "api" | "worker") {
  dataFolders.push(temporaryFolder());
  const env = {
    ...cleanEnvironment(),
    ...s3.storageEnv(),
    REDIS_URL: redis.url,
    TALLYHOUSE_DATA_DIR: dataFolders.at(-1),
    TALLYHOUSE_PORT: "0",
    TALLYHOUSE_ADMIN_KEY: KEY,
    TALLYHOUSE_SECRET_KEY: "secret-key",
    TALLYHOUSE_SPLIT_BYTES: "20000",
  };
  const child = startProcess(role, process.execPath, [MAIN_SCRIPT, role], { env });
  const [, url] = await child.printed(/listens on (\S+)\n|worker is ready/);
  return { ...child, api: apiAt(url ?? "", KEY) };
}

const [one, two, ...workers] = await Promise.all(
  (["api", "api", "worker", "worker", "worker"] as const).map(startMachine),
);
const [first, second] = [one!.api, two!.api];

const inputSchema = typed({ id: "long", amount: "long" });
const isBad = (id: number) => id % 100 === 7;
const recordsOf = (ids: number[]) => ids.map((id) => ({ id, amount: isBad(id) ? `$${id}` : id }));
const connect = () =>
  first.post("/connections", { name: "topic", type: "kafka", bootstrapServers: kafka.address, topicName: "topic" });
const produce = (ids: number[]) =>
  kafka.send(
    "topic",
    recordsOf(ids).map((record) => ({ value: JSON.stringify(record), partition: record.id % 3 })),
  );
const loadedIds = async (table: string) =>
  (await second.query(`SELECT id FROM "${table}" ORDER BY id`)).map(({ id }) => id);

const [FILE_RECORDS, MESSAGES] = [50_000, 6000];
const jobs: { id: string; table: string; records: number }[] = [];

test("a split file and a topic each load exactly once while a worker is killed", async () => {
  await kafka.createTopic("topic", 3);
  await connect();
  const stream = await startStream(second, "topic", { source: { inputSchema } });
  await produce(range(1000));
  await stream.read(1000);
  const victim = workers.find((worker) => new RegExp(`${stream.id}.*JobStarted`).test(worker.output()))!;

  await first.upload("file.ndjson", lines(recordsOf(range(FILE_RECORDS))));
  const source = { type: "uploaded", fileList: ["file.ndjson"], inputSchema };
  const batch = await second.post("/jobs", {
    type: "batch",
    target: { tableName: "file" },
    createTableIfNotExists: true,
    source,
  });
  await waitFor(async () => (await first.totals(batch.id)).numRowsRead > 0);
  await produce(range(2000, 1000));
  await kill(victim);
  expect((await first.get(`/jobs/${batch.id}`)).executionStatus).toBe("running");
  await produce(range(MESSAGES - 3000, 3000));

  expect(await first.waitForJob(batch.id)).toMatchObject({ executionStatus: "completed" });
  expect(JSON.stringify(await first.logs(batch.id))).toMatch(/in \d\d+ splits/);
  await stream.read(MESSAGES);
  jobs.push(
    { id: batch.id, table: "file", records: FILE_RECORDS },
    { id: stream.id, table: "topic", records: MESSAGES },
  );
  for (const { id, table, records } of jobs) {
    const [good, bad] = [range(records).filter((each) => !isBad(each)), range(records).filter(isBad)];
    expect(await loadedIds(table)).toEqual(good);
    expect((await first.rejects(id)).map(({ raw }) => JSON.parse(raw).id).sort((a, b) => a - b)).toEqual(bad);
    const totals = { numRowsRead: records, numRowsPersisted: good.length, numRowsSkippedByError: bad.length };
    expect(await second.totals(id)).toMatchObject(totals);
  }
}, 120_000);

test("any of the processes replays the rejects of both, and none keeps anything lasting", async () => {
  const mappings = [{ columnName: "amount", expression: "CAST(REPLACE(amount, '$', '') AS BIGINT)" }];
  for (const { id, table, records } of jobs) {
    const replay = await second.post(`/jobs/${id}/replay`, { inputSchema: typed({ amount: "string" }), mappings });
    await first.waitForJob(replay.id);
    expect(await loadedIds(table)).toEqual(range(records));
  }
  for (const folder of dataFolders) expect(["cache", "scratch"]).toEqual(expect.arrayContaining(readdirSync(folder)));
});

test("when Redis is lost, the stream is found again in S3, and goes on from its offsets", async () => {
  const { id } = jobs[1]!;
  const admin = connectRedis({ redisUrl: redis.url });
  await admin.flushall().finally(() => admin.disconnect());
  await waitFor(async () => (await first.get(`/jobs/${id}`)).executionStatus === "failed");
  await produce(range(5, MESSAGES));
  await connect();
  await first.post(`/jobs/${id}/status`, { desiredExecutionStatus: "running" });
  await waitFor(async () => (await second.totals(id)).numRowsRead === MESSAGES + 5);
  expect(await loadedIds("topic")).toEqual(range(MESSAGES + 5));
});
