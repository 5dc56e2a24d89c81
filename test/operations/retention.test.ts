import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findUpload, holdUploads, storeContent } from "../../src/catalog/files.js";
import { openStores } from "../../src/catalog/stores.js";
import { applyRetention } from "../../src/jobs/retention.js";
import { FORWARDING_KEY } from "../../src/jobs/store/keys.js";
import { AttemptEnded } from "../../src/tables/change.js";
import { commit } from "../../src/tables/commit.js";
import { readSnapshot } from "../../src/tables/read.js";
import { requireTable } from "../../src/tables/tables.js";
import { startService } from "../support/service.js";
import { numbersJob } from "../support/specs.js";
import { waitFor } from "../support/wait.js";

const service = await startService();
const stores = openStores(service.settings);
afterAll(stores.close);

const DAY_MS = 24 * 3_600_000;
const afterDays = (days: number) => applyRetention(stores, Date.now() + days * DAY_MS);
const exists = async ({ id }: { id: string }) => (await service.request("GET", `/jobs/${id}`)).status === 200;
const isStored = (key: string) => existsSync(stores.storage.location(key));
const snapshotOf = async (name: string) => readSnapshot(stores, await requireTable(stores, "default", name));

test("a job leaves no trace in Redis after 30 days, and its rows stay", async () => {
  const job = await service.runJob(numbersJob("old", [1, 2]));
  await afterDays(29);
  expect(await exists(job)).toBe(true);
  await afterDays(31);
  expect(await exists(job)).toBe(false);
  expect(await stores.redis.keys("th:job*")).toEqual([]);
  expect(isStored(`projects/default/jobs/${job.id}.json`)).toBe(false);
  expect((await snapshotOf("old")).endings).toEqual([]);
  expect(await service.query('SELECT n FROM "old" ORDER BY n')).toEqual([{ n: 1 }, { n: 2 }]);
});

test("a job that was removed still fences its workers, and its files still count as loaded", async () => {
  const { id } = await service.runJob(numbersJob("fenced", [1]));
  await afterDays(31);
  const table = await requireTable(stores, "default", "fenced");
  const late = commit(stores, table, () => ({ operation: "WRITE", by: { jobId: id, attempt: 1 } }));
  await expect(late).rejects.toThrow(AttemptEnded);

  const again = await service.runJob(numbersJob("fenced", [1], { skipLoadedFiles: true }));
  const { values } = await service.get(`/jobs/${again.id}/files`);
  expect(values).toMatchObject([{ status: "skipped", statusMessage: expect.stringContaining(id) }]);
});

test("a job and its replays stay until the last of its rejects is closed", async () => {
  const job = await service.runJob(numbersJob("open", [1, "a", "b"]));
  const [a] = await service.rejects(job.id);
  const replay = await service.post(`/jobs/${job.id}/replay`, { corrections: { [a.id]: '{"n":2}' } });
  await service.waitForJob(replay.id);
  await afterDays(400);
  expect((await service.rejects(job.id)).map(({ state }) => state)).toEqual(["resolved", "open"]);
  expect(await service.rejects(replay.id)).toHaveLength(1);

  await service.post(`/jobs/${job.id}/rejects/dismiss`, { select: {} });
  await afterDays(400);
  expect([await exists(job), await exists(replay)]).toEqual([false, false]);
  expect((await snapshotOf("open")).sides).toEqual([]);
});

test("a job stays for as long as a replay that resolved its rejects", async () => {
  const job = await service.runJob(numbersJob("replayed", [1, "a"]));
  const replay = await service.post(`/jobs/${job.id}/replay`, { corrections: { [`${job.id}.0`]: '{"n":2}' } });
  await service.waitForJob(replay.id);
  await applyRetention(stores, Date.parse(replay.createdTimestamp) + 30 * DAY_MS + 1);
  expect(await exists(job)).toBe(true);
});

test("a job stays until its target has its rejects", async () => {
  const path = join(service.localRoot, "target");
  mkdirSync(path);
  await service.post("/connections", { name: "out", type: "directory", path });
  writeFileSync(join(path, "bad"), "A file where the target needs a folder.");
  const targets = [{ type: "directory", connectionName: "out", prefix: "bad/" }];
  const job = await service.runJob(numbersJob("sent", [1, "a"], { errorHandling: { targets } }));
  await service.post(`/jobs/${job.id}/rejects/dismiss`, { select: {} });
  await afterDays(31);
  expect(await exists(job)).toBe(true);

  rmSync(join(path, "bad"));
  await waitFor(async () => !(await stores.redis.sismember(FORWARDING_KEY, job.id)));
  await afterDays(31);
  expect(await exists(job)).toBe(false);
});

test("a suspended stream stays", async () => {
  await service.post("/connections", { name: "in", type: "push_streaming" });
  const source = { type: "connection", connectionName: "in", formatSettings: { format: "nd-json" } };
  const job = await service.post("/jobs", { ...numbersJob("paused", []), type: "streaming", source });
  await service.post(`/jobs/${job.id}/status`, { desiredExecutionStatus: "suspended" });
  await afterDays(400);
  expect(await exists(job)).toBe(true);
});

test("a deleted upload's bytes go in the end, though a failed job or one that was never made holds them", async () => {
  const failed = await service.load("held", "bad.ndjson", "not json");
  await service.upload("unused.ndjson", "{}");
  const uploads = (await Promise.all(
    ["bad", "unused"].map((name) => findUpload(stores, "default", `${name}.ndjson`)),
  )) as any[];
  await holdUploads(stores, "default", "never-made", [uploads[1]]);
  for (const { name } of uploads) await service.request("DELETE", `/files/${name}`);
  const stored = () => uploads.map(({ key }) => isStored(key));

  await afterDays(0);
  expect(stored()).toEqual([true, true]);
  await afterDays(1);
  expect(stored()).toEqual([true, false]);
  await afterDays(31);
  expect(stored()).toEqual([false, false]);
  expect(await service.rejects(failed.id)).toMatchObject([{ state: "open" }]);
});

test("bytes that were never named go a week after they are noticed, and named ones never", async () => {
  await service.upload("kept.ndjson", "{}");
  const stray = await storeContent(stores, "default", new Blob(["x"]).stream());
  await afterDays(100);
  await afterDays(106);
  expect(isStored(stray.key)).toBe(true);
  await afterDays(108);
  expect(isStored(stray.key)).toBe(false);
  expect(isStored((await findUpload(stores, "default", "kept.ndjson"))!.key)).toBe(true);
});
