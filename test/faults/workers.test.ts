import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import type { Pattern } from "./rig/gate.js";
import { ENTRY, REJECTS, startRig, STORES, type Rig } from "./rig/rig.js";

describe.each(STORES)("on %s", (store) => {
  let rig: Rig;
  beforeAll(async () => void (rig = await startRig(store)));
  afterEach(() => rig.gate.clear());
  afterAll(() => rig.stop());

  /** Runs `start`, and kills the worker once it has come to that access, which never goes on. */
  async function killAt(pattern: Pattern, start: () => Promise<string>) {
    const worker = await rig.worker();
    const held = rig.gate.hold({ ...pattern, who: worker.who });
    const id = await start();
    await held.reached();
    await worker.kill();
    expect(await rig.get(`/jobs/${id}/status`)).toEqual({ executionStatus: "running" });
    return { id, held };
  }

  async function takeOver() {
    await rig.expireLocks();
    return rig.startWorker();
  }

  test.each<[string, Pattern]>([
    ["with rows written and not their rejects", { action: "write", key: REJECTS }],
    ["with every file written and no commit", { action: "create", key: ENTRY }],
    ["just after its commit", { action: "create", key: ENTRY, moment: "after" }],
  ])("a worker killed %s loses nothing and loads nothing twice", async (_, pattern) => {
    const table = rig.newTable();
    await killAt(pattern, () => table.load(1000));
    await takeOver();
    expect(await table.verify()).toEqual(["completed"]);
  });

  test("a replay whose worker is killed before its commit, and the next one after it, resolves each reject once", async () => {
    const table = rig.newTable();
    await rig.worker();
    const { id } = await rig.waitForJob(await table.load(1000));
    const { id: replay } = await killAt({ action: "create", key: ENTRY }, () => table.replay(id));
    const committed = rig.gate.hold({ action: "create", key: ENTRY, moment: "after" });
    const second = await takeOver();
    await committed.reached();
    await second.kill();
    await takeOver();

    expect(await table.verify()).toEqual(["completed", "completed"]);
    expect(await rig.rejects(id, { state: "open", code: "InvalidValue" })).toEqual([]);
    const resolved = await rig.rejects(id, { state: "resolved" });
    expect(await rig.totals(replay)).toMatchObject({ numRowsPersisted: resolved.length });
  });

  test("a worker frozen past its lock, which wakes after its successor has finished, changes nothing", async () => {
    const [table, frozen] = [rig.newTable(), await rig.worker()];
    const held = rig.gate.hold({ who: frozen.who, action: "create", key: ENTRY });
    const id = await table.load(1000);
    await held.reached();
    frozen.freeze();
    const successor = await takeOver();
    const finished = await rig.waitForJob(id);

    // It has checked its preconditions long ago, so only the refused write can tell it to look again.
    const looking = rig.gate.on({ who: frozen.who, action: "read", key: ENTRY }, () => "go");
    frozen.wake();
    held.release();
    await looking.reached(2);
    await successor.stop();
    await table.load(100);
    expect(await table.verify()).toEqual(["completed", "completed"]);
    expect(await rig.get(`/jobs/${id}`)).toEqual(finished);
  });

  if (store === "S3")
    test("a commit that reaches the store after its worker's death counts once", async () => {
      const table = rig.newTable();
      const { held: late } = await killAt({ action: "create", key: ENTRY }, () => table.load(1000));
      const second = rig.gate.hold({ action: "create", key: ENTRY });
      await takeOver();
      await second.reached();
      second.lift();

      const arrival = rig.gate.on({ action: "create", key: ENTRY, moment: "after" }, () => "go");
      late.release();
      await arrival.reached();
      second.release();
      expect(await table.verify()).toEqual(["completed"]);
    });
});
