import { afterEach, expect, test } from "vitest";
import { waitFor } from "../support/wait.js";
import { sumOfOutcomes } from "./rig/checker.js";
import { ENTRY, startRig } from "./rig/rig.js";
import { csvOf, specFor } from "./rig/workload.js";

const rig = await startRig("a folder");
afterEach(() => rig.gate.clear());

await rig.upload("first.csv", csvOf({ from: 0, count: 1000 }));
const last = await rig.upload("last.csv", csvOf({ from: 1000, count: 100 }));

async function post(table: string): Promise<string> {
  const spec = specFor(table, "first.csv");
  spec.source.fileList.push("last.csv");
  return (await rig.post("/jobs", spec)).id;
}

/** All that a user can see of a job's result, without what names the job or the time. */
async function resultOf(id: string) {
  const { executionStatus, target, totals } = await rig.waitForJob(id);
  const rows = await rig.query(`SELECT id, qty FROM ${target.tableName} ORDER BY id`);
  const rejects = (await rig.rejects(id)).map((reject) => ({ ...reject, id: "", createdTimestamp: "" }));
  return { executionStatus, totals, rows, rejects };
}

let undisturbedRun: ReturnType<typeof resultOf> | undefined;
const undisturbed = () => (undisturbedRun ??= post("undisturbed").then(resultOf));

/** Posts a job, and holds its worker at the start of the last file, with all the splits of the first one done. */
async function halfway(table: string) {
  const { who } = await rig.worker();
  // Planning reads that file too.
  const planned = async () => "resolvedSpec" in (await rig.get(`/jobs?targetTableName=${table}`)).values[0];
  const held = rig.gate.hold({ who, action: "read", key: new RegExp(last.id) }, planned);
  const id = await post(table);
  await waitFor(async () => (await rig.totals(id)).numRowsRead >= 1000);
  return { id, held };
}

test("a queued job that is canceled never runs", async () => {
  const table = rig.newTable();
  const id = await table.load(100);
  expect((await rig.setStatus(id, "canceled")).body).toMatchObject({ executionStatus: "canceled" });
  await rig.worker();
  await table.load(100);
  expect(await table.verify()).toEqual(["canceled", "completed"]);
  expect(await rig.logCodes(id)).toEqual(["JobCreated", "JobCanceled"]);
});

test("kill -9 in mid-job ends, within 15 seconds of a worker being available, as an undisturbed run does", async () => {
  const worker = await rig.worker();
  const expected = await undisturbed();
  const { id } = await halfway("killed");
  await worker.kill();
  await rig.startWorker();
  const available = Date.now();

  expect(await resultOf(id)).toEqual(expected);
  expect(Date.parse((await rig.get(`/jobs/${id}`)).completedTimestamp) - available).toBeLessThan(15_000);
});

test("SIGTERM in mid-job ends the worker cleanly, and hands its steps on with no lock to wait for", async () => {
  const worker = await rig.worker();
  const expected = await undisturbed();
  const { id } = await halfway("stopped");
  worker.signal("SIGTERM");
  expect(await worker.ended).toBe(0);
  expect(await rig.expireLocks()).toBe(0);
  await rig.startWorker();
  expect(await resultOf(id)).toEqual(expected);
});

test("a running job that is canceled changes no row, and its rejects so far stay readable", async () => {
  const table = rig.newTable();
  const { id, held } = await halfway(table.name);
  table.adopt(id, { from: 0, count: 1100 });
  expect((await rig.setStatus(id, "canceled")).body).toMatchObject({ executionStatus: "canceled" });
  held.release();
  await table.load(100);

  expect(await table.verify()).toEqual(["canceled", "completed"]);
  const [totals, rejects] = [await rig.totals(id), await rig.rejects(id)];
  expect(rejects.length).toBeGreaterThan(0);
  expect(totals).toMatchObject({ numRowsPersisted: 0, numRowsSkippedByError: rejects.length });
  expect(totals.numRowsRead).toBeLessThanOrEqual(1000);
});

test("live metrics add up in every reply, and count no row before the commit", async () => {
  const { who } = await rig.worker();
  const seen: Record<string, number>[] = [];
  const table = rig.newTable();
  // Each file that the worker writes waits for one more look, so the looks cover the whole job.
  rig.gate.on({ who, action: "write" }, async () => {
    const looks = seen.length;
    await waitFor(() => seen.length > looks + 1 || seen.at(-1)?.numRowsPersisted);
    return "go";
  });
  const commit = rig.gate.on({ who, action: "create", key: ENTRY }, () => "go");
  for (const id = await table.load(3000); !seen.at(-1)?.numRowsPersisted;) {
    const totals = seen.length % 2 ? await rig.totals(id) : (await rig.get(`/jobs/${id}`)).totals;
    expect(sumOfOutcomes(totals)).toBe(totals.numRowsRead);
    expect(totals.numRowsPersisted > 0 && commit.hits.length === 0).toBe(false);
    seen.push(totals);
  }

  expect(new Set(seen.map(({ numRowsRead }) => numRowsRead)).size).toBeGreaterThan(2);
  expect(
    seen.slice(seen.findIndex(({ numRowsRead }) => numRowsRead)).map(({ numRowsRead }) => numRowsRead),
  ).not.toContain(0);
  expect(await table.verify()).toEqual(["completed"]);
});
