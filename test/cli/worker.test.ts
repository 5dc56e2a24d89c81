import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { cleanEnvironment, startProcess, temporaryFolder } from "../support/sandbox.js";
import { MAIN_SCRIPT, startService, startTestRedis } from "../support/service.js";
import { waitFor } from "../support/wait.js";

test("a worker with no REDIS_URL joins the private Redis of its data folder, and stops cleanly", async () => {
  const folder = temporaryFolder();
  await startTestRedis(folder);
  const env = { ...cleanEnvironment(), TALLYHOUSE_DATA_DIR: folder };
  const worker = startProcess("worker", process.execPath, [MAIN_SCRIPT, "worker"], { env });
  await worker.printed(/worker is ready/);
  await worker.stop();
  expect(await worker.ended).toBe(0);
});

test("a worker that starts before Redis waits for it", async () => {
  const folder = temporaryFolder();
  const env = { ...cleanEnvironment(), TALLYHOUSE_DATA_DIR: folder };
  const worker = startProcess("worker", process.execPath, [MAIN_SCRIPT, "worker"], { env });
  await worker.printed(/(The queue reported an error[^]*){10}/);
  await startTestRedis(folder);
  await worker.printed(/worker is ready/);
  await worker.stop();
  expect(await worker.ended).toBe(0);
});

test("a worker that is stopped in the middle of a query ends cleanly, and leaves its job to the next", async () => {
  const service = await startService();
  const data = Array.from({ length: 5000 }, (_, n) => JSON.stringify({ n })).join("\n");
  const source = { type: "inline", data, formatSettings: { format: "nd-json" } };
  const target = { type: "table", tableName: "t" };
  await service.waitForJob(
    (await service.post("/jobs", { type: "batch", createTableIfNotExists: true, target, source })).id,
  );
  const query = "INSERT INTO sums SELECT SUM(a.n * b.n / (c.n + 1)) AS total FROM t a CROSS JOIN t b CROSS JOIN t c";
  const { id } = await service.post("/jobs", { type: "sql", createTableIfNotExists: true, query });

  const worker = service.workers[0]!;
  await waitFor(async () => (await service.get(`/jobs/${id}`)).executionStatus === "running");
  // Nothing announces the query's start, and it would run for many minutes.
  await sleep(1000);
  worker.signal("SIGTERM");
  expect(await worker.ended).toBe(0);
  expect((await service.get(`/jobs/${id}`)).executionStatus).toBe("running");
});
