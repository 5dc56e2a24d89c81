import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { seededRandom } from "../../bench/workloads/workload.js";
import { waitFor } from "../support/wait.js";
import { faultsOf } from "./rig/faults.js";
import { startRig, STORES, type Rig, type Table } from "./rig/rig.js";
import { MEND } from "./rig/workload.js";

/** Without it, each kind of fault strikes once. */
const SECONDS = Number(process.env.TALLYHOUSE_FAULT_SECONDS ?? 0);
const SEED = Number(process.env.TALLYHOUSE_FAULT_SEED ?? (SECONDS ? Date.now() % 1e6 : 1));
const MOST_OPEN_JOBS = 4;

/** Posts as a careful client does: again under the same key, until there is an answer. */
function persistently(rig: Rig, path: string, body: object) {
  const headers = { "Idempotency-Key": randomUUID() };
  return waitFor(async () => {
    const reply = await rig.request("POST", path, body, { headers });
    return reply.status !== 503 && reply;
  });
}

/** What users do meanwhile: a load in every round, and now and then a replay, a dismissal or a cancel. */
async function work(rig: Rig, table: Table, random: () => number): Promise<void> {
  const { input, spec } = await table.prepare(50 + Math.floor(random() * 2000));
  table.adopt((await persistently(rig, "/jobs", spec)).body.id, input);
  const { values } = await rig.get(`/jobs?executionStatus=completed&targetTableName=${table.name}&paginationLimit=5`);
  const [earlier, choice] = [values[Math.floor(random() * values.length)], random()];
  if (!earlier) return;
  if (choice < 0.5) table.adopt((await persistently(rig, `/jobs/${earlier.id}/replay`, MEND)).body.id);
  else if (choice < 0.65) await persistently(rig, `/jobs/${earlier.id}/rejects/dismiss`, { select: {} });
  else if (choice < 0.8) {
    const extra = await table.load(1000);
    await sleep(random() * 300);
    await rig.setStatus(extra, "canceled");
  }
}

test.concurrent.each(STORES)(
  `on %s, a random mix of faults (seed ${SEED}) loses nothing and loads nothing twice`,
  async (store) => {
    const [rig, random] = [await startRig(store), seededRandom(SEED)];
    await Promise.all([rig.startWorker(), rig.startWorker()]);
    const table = rig.newTable();
    const faults = faultsOf(rig, table);
    const openJobs = async () => {
      const lists = ["pending", "running"].map((status) => rig.get(`/jobs?executionStatus=${status}`));
      return (await Promise.all(lists)).flatMap(({ values }) => values).length;
    };

    const struck: Record<string, number> = {};
    const end = Date.now() + SECONDS * 1000;
    do {
      const shuffled = Object.keys(faults).map((name) => ({ name, order: random() }));
      for (const { name } of shuffled.sort((a, b) => a.order - b.order)) {
        await waitFor(async () => (await openJobs()) <= MOST_OPEN_JOBS, 120_000);
        // The fault strikes while a worker is at a write or a commit, so none falls on an idle service.
        const moment = random() < 0.5 ? "before" : "after";
        const held = rig.gate.hold({ who: /^worker/, action: random() < 0.5 ? "write" : "create", moment });
        await work(rig, table, random);
        await faults[name]!((await held.reached()).who, held.release);
        struck[name] = (struck[name] ?? 0) + 1;
      }
    } while (Date.now() < end);

    await waitFor(async () => (await openJobs()) === 0, 120_000);
    expect(await table.verify()).not.toContain("failed");
    const { jobs } = await table.settle();
    const sum = (total: string) => jobs.reduce((all, { totals }) => all + totals[total]!, 0);
    const figures = {
      jobs: jobs.length,
      replays: jobs.filter(({ input }) => !input).length,
      canceled: jobs.filter(({ executionStatus }) => executionStatus === "canceled").length,
      recordsRead: sum("numRowsRead"),
      rows: sum("numRowsPersisted"),
    };
    if (SECONDS) console.log(`On ${store}, with seed ${SEED}:`, { ...figures, ...struck });
    await rig.stop();
  },
  300_000 + SECONDS * 1000,
);
