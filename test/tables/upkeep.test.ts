import { readdirSync, rmSync } from "node:fs";
import { expect, test, vi } from "vitest";
import type { Stores } from "../../src/catalog/stores.js";
import { deleteRanges, dropTable } from "../../src/ingest/rewrites/delete.js";
import { keepTable, UPKEEP } from "../../src/jobs/upkeep.js";
import { Conflict } from "../../src/tables/change.js";
import { commit } from "../../src/tables/commit.js";
import { deletedFiles } from "../../src/tables/deleted.js";
import { logKey, tableKey, type TableRef } from "../../src/tables/paths.js";
import { readSnapshot } from "../../src/tables/read.js";
import { deleteAbandoned } from "../../src/tables/upkeep/clean-up.js";
import { compactData } from "../../src/tables/upkeep/compaction.js";
import { readDelta } from "../support/delta-reader.js";
import { append, appending, idsIn, newTable, processes, stage, upTo } from "./fixtures.js";
import { storedFiles, storedIds } from "./life.js";

const start = processes();
const [stores, other] = [start(), start()];

const [HOUR, DAY] = [3_600_000, 86_400_000];
const EAGER = { ...UPKEEP, checkpointCommits: 5, smallFiles: 3 };

const locationOf = (table: TableRef) => stores.storage.location(tableKey(table));
const keep = (table: TableRef, later = 0) => keepTable({ stores, table }, EAGER, Date.now() + later);
const job = (table: TableRef, jobId: string) => ({ stores: other, table, jobId, attempt: 1 });

async function tableOf(ids: number[]) {
  const table = await newTable(stores);
  for (const id of ids) await append(stores, table, `job-${id}`, [id]);
  return table;
}

/** Runs `race` just before this process next tries to write an entry of a log. */
function beforeNextCommit({ storage }: Stores, race: () => Promise<unknown>) {
  const create = storage.create.bind(storage);
  vi.spyOn(storage, "create").mockImplementationOnce((key, content) => race().then(() => create(key, content)));
}

test("a checkpoint alone gives another reader the table, and the saved state gives it to a new process", async () => {
  const table = await newTable(stores);
  for (const id of upTo(23)) {
    await append(stores, table, "stream", [id]);
    await commit(stores, table, () => ({ operation: "MARK", marks: { position: id } }));
    if (id < 22) await keep(table);
  }
  const expected = await readSnapshot(stores, table);
  const log = readdirSync(`${locationOf(table)}/_delta_log`);
  const checkpoints = log.filter((name) => name.endsWith(".checkpoint.parquet")).map((name) => parseInt(name));
  expect([checkpoints.length, log.filter((name) => name.endsWith(".json")).length]).toEqual([2, expected.version + 1]);

  // Nothing else ever deletes an entry. Here it shows that no reader needs them.
  for (const version of upTo(Math.max(...checkpoints))) rmSync(stores.storage.location(logKey(table, version)));
  expect(readDelta(locationOf(table), "id", "ORDER BY id").map(({ id }) => id)).toEqual(upTo(23));
  expect(JSON.stringify(await readSnapshot(start(), table))).toBe(JSON.stringify(expected));
});

test("a process that has fallen far behind skips to the saved state", async () => {
  const table = await newTable(stores);
  const idle = start();
  await readSnapshot(idle, table);
  for (const position of upTo(400)) await commit(stores, table, () => ({ operation: "MARK", marks: { position } }));
  await keep(table);
  const read = vi.spyOn(idle.storage, "read");
  expect((await readSnapshot(idle, table)).marks).toEqual({ position: 399 });
  expect(read.mock.calls.length).toBeLessThan(140);
});

test("a query that began before a compaction can finish, and the old files go an hour later", async () => {
  const table = await tableOf(upTo(4));
  const before = await readSnapshot(other, table);
  await keep(table);
  await deleteAbandoned(stores, table, Date.now());
  expect((await readSnapshot(stores, table)).files).toHaveLength(1);
  expect(await idsIn(other, table, before)).toEqual(upTo(4));

  await keep(table, HOUR + 1000);
  expect([storedFiles(locationOf(table)).length, await idsIn(other, table)]).toEqual([1, upTo(4)]);
  await expect(idsIn(other, table, before)).rejects.toThrow(Conflict);
});

test("a compaction that an append overtakes keeps both", async () => {
  const table = await tableOf(upTo(3));
  beforeNextCommit(stores, () => append(other, table, "late", [3]));
  await keep(table);
  expect([(await readSnapshot(stores, table)).files.length, await idsIn(stores, table)]).toEqual([2, upTo(4)]);
});

test("a compaction that a hard delete overtakes brings no row back, and leaves no copy of one", async () => {
  const table = await tableOf(upTo(3));
  beforeNextCommit(stores, () => deleteRanges(job(table, "delete"), [{ to: 1 }], false));
  await keep(table);
  expect([await idsIn(stores, table), await storedIds(locationOf(table))]).toEqual([
    [1, 2],
    [1, 2],
  ]);
});

test("a delete that a compaction overtakes finds its rows in the new file", async () => {
  const table = await tableOf(upTo(3));
  beforeNextCommit(other, async () => compactData({ stores, table }, await readSnapshot(stores, table), 3, Date.now()));
  await deleteRanges(job(table, "delete"), [{ to: 1 }], true);
  const snapshot = await readSnapshot(stores, table);
  expect([snapshot.files.length, await idsIn(stores, table)]).toEqual([1, [1, 2]]);
});

test("a writer that the clean-up overtakes is refused, and one that overtakes it keeps its file", async () => {
  const table = await newTable(stores);
  const [slow, quick] = [await stage(other, table, "slow", [1]), await stage(other, table, "quick", [2])];
  beforeNextCommit(stores, () => commit(other, table, () => appending("quick", quick)));
  await deleteAbandoned(stores, table, Date.now() + 1);
  await expect(commit(other, table, () => appending("slow", slow))).rejects.toThrow("clean-up may have deleted it");
  expect([await idsIn(stores, table), await storedIds(locationOf(table))]).toEqual([[2], [2]]);
});

test("writers, compactions and clean-ups side by side lose no row and repeat none", async () => {
  const table = await newTable(stores);
  let writing = true;
  const write = async (writer: Stores, id: number): Promise<unknown> =>
    append(writer, table, "stream", [id]).catch((error) =>
      error instanceof Conflict ? write(writer, id) : Promise.reject(error),
    );
  const writers = upTo(3).map(async (first) => {
    const writer = start();
    for (const id of upTo(15)) await write(writer, first + 3 * id);
  });
  const keepers = [stores, other].map(async (keeper) => {
    while (writing) {
      await keepTable({ stores: keeper, table }, { ...EAGER, removedFileMs: 0 });
      await deleteAbandoned(keeper, table, Date.now() - 20);
    }
  });
  await Promise.all(writers).finally(() => (writing = false));
  await Promise.all(keepers);
  expect(await idsIn(start(), table)).toEqual(upTo(45));
  expect((await readSnapshot(stores, table)).files.length).toBeLessThan(45);
  expect(readDelta(locationOf(table), "count() AS n")).toEqual([{ n: 45 }]);
});

test("softly deleted rows and a softly dropped table are kept for 30 days, and then leave storage", async () => {
  const [table, dropped] = [await tableOf([0, 1]), await tableOf([0, 1])];
  await deleteRanges(job(table, "delete"), [{ to: 1 }], true);
  await dropTable(job(dropped, "drop"), true);
  for (const each of [table, dropped]) {
    await keep(each, 29 * DAY);
    await deleteAbandoned(stores, each, Date.now());
    expect(await storedIds(locationOf(each))).toEqual([0, 1]);
    await keep(each, 31 * DAY);
    expect(deletedFiles(await readSnapshot(stores, each))).toEqual([]);
  }
  expect([await storedIds(locationOf(table)), await storedIds(locationOf(dropped))]).toEqual([[1], []]);
});

test("upkeep finishes a hard delete whose process died after its commit", async () => {
  const table = await tableOf([0, 1]);
  vi.spyOn(other.storage, "remove").mockRejectedValueOnce(new Error("killed"));
  await expect(deleteRanges(job(table, "delete"), [{ to: 1 }], false)).rejects.toThrow("killed");
  expect(await storedIds(locationOf(table))).toEqual([0, 1]);
  await keep(table);
  expect(await storedIds(locationOf(table))).toEqual([1]);
});
