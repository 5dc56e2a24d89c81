import { renameSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { waitFor } from "../support/wait.js";
import { ENTRY, ROWS, startRig, STORES, UPLOAD, type Rig } from "./rig/rig.js";

/** Long enough for every lock to run out, and for a worker's commands to give up. */
const REDIS_AWAY_MS = process.env.TALLYHOUSE_FAULT_SECONDS ? 60_000 : 0;

describe.each(STORES)("on %s", (store) => {
  let rig: Rig;
  beforeAll(async () => void (await (rig = await startRig(store)).startWorker()));
  afterEach(() => rig.gate.clear());
  afterAll(() => rig.stop());

  async function blocked(id: string, reason: RegExp) {
    const job = await waitFor(async () => {
      const job = await rig.get(`/jobs/${id}`);
      return (job.phase === "blocked" || job.completedTimestamp) && job;
    });
    expect(job).toMatchObject({ executionStatus: "running", health: { status: "warn" } });
    expect(job.statusMessage).toMatch(reason);
  }

  test("a commit whose reply is lost counts once", async () => {
    const [table, { who }] = [rig.newTable(), await rig.worker()];
    const lost = rig.gate.on({ who, action: "create", key: ENTRY, moment: "after" }, () => "away");
    const { id } = await rig.waitForJob(await table.load(1000));
    await table.replay(id);
    expect(await table.verify()).toEqual(["completed", "completed"]);
    expect(lost.hits.length).toBeGreaterThanOrEqual(2);
  });

  test("a commit whose reply is lost, and whose store then stays away, counts once", async () => {
    const [table, { who }] = [rig.newTable(), await rig.worker()];
    const lost = rig.gate.on({ who, action: "create", key: ENTRY, moment: "after" }, () => "away");
    rig.gate.on({ who }, () => (lost.hits.length > 0 ? "away" : "go"));
    await blocked(await table.load(100), /cannot be used/);
    rig.gate.clear();
    expect(await table.verify()).toEqual(["completed"]);
  });

  test("while the store is away a job is blocked, and skips no file even where it may", async () => {
    const [table, { who }] = [rig.newTable(), await rig.worker()];
    const held = rig.gate.hold({ who, action: "read", key: UPLOAD });
    const id = await table.load(1000, { errorHandling: { onFileError: "skip" } });
    await held.reached();
    if (rig.s3) await rig.s3.kill();
    else renameSync(rig.folder, `${rig.folder}-away`);
    held.release();
    try {
      await blocked(id, /cannot be used/);
      expect((await rig.setStatus(id, "canceled")).status).toBe(503);
    } finally {
      if (rig.s3) await rig.s3.start();
      else renameSync(`${rig.folder}-away`, rig.folder);
    }
    expect(await table.verify()).toEqual(["completed"]);
    expect(await rig.logCodes(id)).toContain("JobBlocked");
  });

  test("while the disk is full a job is blocked, and goes on once there is room", async () => {
    const [table, { who }] = [rig.newTable(), await rig.worker()];
    const full = rig.gate.on({ who, action: "scratch" }, () => "full");
    await blocked(await table.load(1000), /disk is full/);
    full.lift();
    expect(await table.verify()).toEqual(["completed"]);
  });

  test(
    "Redis away in mid-job, and again just after a commit, loses no job and repeats none",
    { timeout: 60_000 + 2 * REDIS_AWAY_MS },
    async () => {
      const worker = await rig.worker();
      const table = rig.newTable();
      for (const pattern of [
        { action: "write", key: ROWS },
        { action: "create", key: ENTRY, moment: "after" },
      ] as const) {
        const held = rig.gate.hold({ ...pattern, who: worker.who });
        const id = await table.load(1000);
        await held.reached();
        await rig.redis.kill();
        const back = Date.now() + REDIS_AWAY_MS;
        held.release();
        const refused = async () => (await rig.request("GET", `/jobs/${id}`)).status === 503;
        await waitFor(async () => (await refused()) && Date.now() >= back, REDIS_AWAY_MS + 45_000);
        await rig.redis.start();
        await rig.waitForJob(id);
      }
      expect(await table.verify()).toEqual(["completed", "completed"]);
      expect(rig.workers).toEqual([worker]);
    },
  );
});
