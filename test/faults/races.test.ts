import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { ENTRY, startRig, STORES, type Rig } from "./rig/rig.js";

describe.each(STORES)("on %s", (store) => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await startRig(store);
    await Promise.all([rig.startWorker(), rig.startWorker()]);
  });
  afterEach(() => rig.gate.clear());
  afterAll(() => rig.stop());

  test("twenty jobs racing into one new table each load once", async () => {
    const table = rig.newTable();
    const first = rig.gate.hold({ who: /^worker/, action: "create", key: ENTRY });
    await Promise.all(Array.from({ length: 20 }, () => table.load(100)));
    // Two want the same version, so at least one must lose it.
    expect((await first.reached(1)).key).toBe((await first.reached(2)).key);
    first.release();
    expect(await table.verify()).toEqual(Array(20).fill("completed"));
  });

  test("a cancel that commits first fences a worker that was about to", async () => {
    const table = rig.newTable();
    const commit = rig.gate.hold({ who: /^worker/, action: "create", key: ENTRY });
    const id = await table.load(1000);
    await commit.reached();
    expect((await rig.setStatus(id, "canceled")).body).toMatchObject({ executionStatus: "canceled" });
    commit.release();
    await table.load(100);
    expect(await table.verify()).toEqual(["canceled", "completed"]);
    expect(await rig.totals(id)).toMatchObject({ numRowsPersisted: 0 });
  });

  test("a cancel that loses the race leaves a completed job", async () => {
    const table = rig.newTable();
    const commit = rig.gate.hold({ who: /^worker/, action: "create", key: ENTRY });
    const id = await table.load(1000);
    await commit.reached();
    const cancel = rig.gate.hold({ who: "api", action: "create", key: ENTRY });
    const canceling = rig.setStatus(id, "canceled");
    await cancel.reached();
    commit.release();
    await rig.waitForJob(id);
    cancel.release();
    expect((await canceling).body).toMatchObject({ executionStatus: "completed" });
    expect(await table.verify()).toEqual(["completed"]);
  });

  test("two replays that commit at once load each reject once", async () => {
    const table = rig.newTable();
    const { id } = await rig.waitForJob(await table.load(100));
    const commits = rig.gate.hold({ action: "create", key: ENTRY });
    const replays = [await table.replay(id), await table.replay(id)];
    await commits.reached(2);
    commits.release();
    expect(await table.verify()).toEqual(["completed", "completed", "completed"]);
    expect((await Promise.all(replays.map(rig.logCodes))).flat()).toContain("JobReplanned");
  });

  test("a reject that is dismissed while its replay commits stays out of the table", async () => {
    const table = rig.newTable();
    const { id } = await rig.waitForJob(await table.load(100));
    const commit = rig.gate.hold({ who: /^worker/, action: "create", key: ENTRY });
    const replay = await table.replay(id);
    await commit.reached();
    await rig.post(`/jobs/${id}/rejects/dismiss`, { select: { code: "InvalidValue" } });
    commit.release();
    expect(await table.verify()).toEqual(["completed", "completed"]);
    expect(await rig.totals(replay)).toMatchObject({ numRowsPersisted: 0 });
  });
});
