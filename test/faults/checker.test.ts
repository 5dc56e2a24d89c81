import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/sandbox.js";
import { check } from "./rig/checker.js";
import { startRig } from "./rig/rig.js";
import { actionsIn, logOf, readStored } from "./rig/stored.js";

const rig = await startRig("a folder");
await rig.startWorker();
const table = rig.newTable();
await table.replay((await rig.waitForJob(await table.load(1000))).id);
const { jobs, folder } = await table.settle();
await rig.stop();

/** What the checker says of a copy of the table, once `tamper` has changed the actions of one log entry. */
async function verdict(version: number, tamper: (actions: any[], copy: string) => any[]): Promise<string> {
  const copy = temporaryFolder();
  cpSync(folder, copy, { recursive: true });
  const entry = logOf(copy)[version]!;
  const lines = tamper(actionsIn(entry), copy).map((action) => JSON.stringify(action));
  writeFileSync(entry, lines.join("\n"));
  return check(await readStored(copy), jobs).join("\n");
}

const withoutFirstSideFile = (kind: string) => (actions: any[]) => {
  const ledger = JSON.parse(actions[0].commitInfo.tallyhouse);
  const first = ledger.addSide.find((side: any) => side.kind === kind);
  const addSide = ledger.addSide.filter((side: any) => side !== first);
  return actions.with(0, { commitInfo: { tallyhouse: JSON.stringify({ ...ledger, addSide }) } });
};

test("the checker passes a sound table", async () => {
  expect(jobs.map(({ totals }) => totals.numRowsPersisted)).toEqual([758, 91]);
  expect(await verdict(1, (actions) => actions)).toBe("");
});

test("the checker catches a planted loss of rows, and of rejects", async () => {
  const lastFile = (actions: any[]) => actions.findLastIndex(({ add }) => add);
  expect(await verdict(1, (actions) => actions.toSpliced(lastFile(actions), 1))).toContain("Record 999 is lost.");
  expect(await verdict(1, withoutFirstSideFile("rejects"))).toContain("Record 5 is lost.");
});

test("the checker catches a planted duplicate", async () => {
  const found = await verdict(1, (actions, copy) => {
    const { add } = actions.find((action) => action.add);
    cpSync(join(copy, add.path), join(copy, "twin.parquet"));
    return [...actions, { add: { ...add, path: "twin.parquet" } }];
  });
  expect(found).toContain("Record 1 is loaded and loaded.");
});

test("the checker catches a reject that was loaded and left open", async () => {
  expect(await verdict(2, withoutFirstSideFile("closures"))).toContain("Record 3 is open and replayed.");
});

test("the checker catches a job that reports what storage does not hold", async () => {
  const [job, replay] = jobs as [(typeof jobs)[0], (typeof jobs)[0]];
  const stored = await readStored(folder);
  const miscounted = { ...job, totals: { ...job.totals, numRowsSkippedByFilter: 0 } };
  expect(check(stored, [miscounted, replay]).join()).toContain("the tally is");
  const canceled = { ...job, executionStatus: "canceled" };
  expect(check(stored, [canceled, replay])).toContain("Record 1 of no completed job is loaded.");
});
