import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { openStores, type Stores } from "../../src/catalog/stores.js";
import { keepTable, UPKEEP } from "../../src/jobs/upkeep.js";
import { S3Storage } from "../../src/storage/s3/s3.js";
import { requireTable } from "../../src/tables/tables.js";
import { deleteAbandoned } from "../../src/tables/upkeep/clean-up.js";
import { ENTRY, REJECTS, startRig, STORES, type Rig, type Table } from "./rig/rig.js";
import { actionsIn, logOf, readStored } from "./rig/stored.js";

describe.each(STORES)("on %s", (store) => {
  let rig: Rig;
  /** Upkeep runs in this process, at the moment that a test chooses, as one more worker's would. */
  let stores: Stores;
  beforeAll(async () => {
    rig = await startRig(store);
    await rig.startWorker();
    const { s3, settings } = rig;
    stores = openStores({ ...settings, storage: rig.folder });
    if (s3) stores.storage = new S3Storage(settings.storage, settings.dataFolder, s3.config);
  });
  afterEach(() => rig.gate.clear());
  afterAll(() => stores.close().then(rig.stop));

  const addressOf = ({ name }: Table) => requireTable(stores, "default", name);
  const compact = async (table: Table) =>
    keepTable({ stores, table: await addressOf(table) }, { ...UPKEEP, smallFiles: 2, checkpointCommits: 1 });
  const cleanUp = async (table: Table) => deleteAbandoned(stores, await addressOf(table), Date.now() + 1);
  const history = async (table: Table) =>
    logOf((await table.settle()).folder).map((entry) => actionsIn(entry)[0].commitInfo.operation);

  /** Posts a job, and holds its commit. */
  async function aboutToCommit(start: () => Promise<string>) {
    const commit = rig.gate.hold({ who: /^worker/, action: "create", key: ENTRY });
    const id = await start();
    await commit.reached();
    return { id, commit };
  }

  test("compaction under a commit, and under a replay that is reading, changes no record's fate", async () => {
    const table = rig.newTable();
    const first = await rig.waitForJob(await table.load(1000));
    const { id, commit } = await aboutToCommit(() => table.load(1000));
    await compact(table);
    commit.release();
    await rig.waitForJob(id);

    const reading = rig.gate.hold({ who: /^worker/, action: "write", key: REJECTS });
    await table.replay(id);
    await reading.reached();
    await compact(table);
    reading.release();
    await table.replay(first.id);

    expect(await table.verify()).toEqual(Array(4).fill("completed"));
    expect((await history(table)).join()).toMatch(/WRITE,OPTIMIZE.*,WRITE,OPTIMIZE.*,WRITE,WRITE/);
  });

  test("a job whose staged files the clean-up deletes first reads its source again", async () => {
    const table = rig.newTable();
    const { id, commit } = await aboutToCommit(() => table.load(1000));
    await cleanUp(table);
    commit.release();
    expect(await table.verify()).toEqual(["completed"]);
    expect(await rig.logCodes(id)).toContain("JobReplanned");
  });

  test("files that are committed after the clean-up has chosen them are spared", async () => {
    const table = rig.newTable();
    const { id, commit } = await aboutToCommit(() => table.load(1000));
    const create = stores.storage.create.bind(stores.storage);
    vi.spyOn(stores.storage, "create").mockImplementationOnce(async (...cutoff) => {
      commit.release();
      await rig.waitForJob(id);
      return create(...cutoff);
    });
    await cleanUp(table);
    expect(await table.verify()).toEqual(["completed"]);
    expect((await history(table)).slice(1)).toEqual(["WRITE", "CLEAN UP"]);
  });

  test("a drop that commits first keeps a job's rows out of the table, and out of the next of that name", async () => {
    const table = rig.newTable();
    const { id, commit } = await aboutToCommit(() => table.load(100));
    commit.lift();
    await Promise.all([table.locate(), rig.startWorker()]);
    const drop = { type: "drop_table", target: { type: "table", tableName: table.name }, softDelete: false };
    expect(await rig.runJob(drop)).toMatchObject({ executionStatus: "completed" });
    commit.release();
    const next = await rig.runJob((await table.prepare(100)).spec);

    const { jobs, folder } = await table.settle();
    expect(jobs).toMatchObject([{ id, executionStatus: "canceled", totals: { numRowsPersisted: 0 } }]);
    expect((await readStored(folder)).rows).toEqual([]);
    expect(await rig.query(`SELECT COUNT(*) AS n FROM ${table.name}`)).toEqual([{ n: next.totals.numRowsPersisted }]);
  });
});
