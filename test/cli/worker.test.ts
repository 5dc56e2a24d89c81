import { expect, test } from "vitest";
import { cleanEnvironment, startProcess, temporaryFolder } from "../support/sandbox.js";
import { MAIN_SCRIPT, startTestRedis } from "../support/service.js";

test("a worker with no REDIS_URL joins the private Redis of its data folder, and stops cleanly", async () => {
  const folder = temporaryFolder();
  await startTestRedis(folder);
  const env = { ...cleanEnvironment(), TALLYHOUSE_DATA_DIR: folder };
  const worker = startProcess("worker", process.execPath, [MAIN_SCRIPT, "worker"], { env });
  await worker.printed(/worker is ready/);
  await worker.stop();
  expect(await worker.ended).toBe(0);
});
