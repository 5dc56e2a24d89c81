import { describe, expect, test, vi } from "vitest";
import { Outage } from "../../src/contract/errors.js";
import { AttemptEnded, Conflict, TableDropped, type Change } from "../../src/tables/change.js";
import { commit } from "../../src/tables/commit.js";
import { newDefinition, TIME, withColumns } from "../../src/tables/definition.js";
import { logKey, newFilePath } from "../../src/tables/paths.js";
import { readReceipt, readSnapshot } from "../../src/tables/read.js";
import { createTable, ensureTable, findTable, listTables, requireTable } from "../../src/tables/tables.js";
import * as given from "./fixtures.js";
import { append, appending, ID, idsIn, newTable, receipt, stage, tallyOf, upTo } from "./fixtures.js";

const start = given.processes();
const stores = start();

describe("racing writers", () => {
  test("twenty writers each commit once, and no read-modify-write is lost", async () => {
    const table = await newTable(stores);
    await Promise.all(
      upTo(20).map(async (id) => {
        const files = await stage(stores, table, `job${id}`, [id]);
        await commit(start(), table, ({ marks }) => ({
          ...appending(`job${id}`, files),
          marks: { count: Number(marks.count ?? 0) + 1 },
        }));
      }),
    );
    expect(await idsIn(stores, table)).toEqual(upTo(20));
    expect(await readSnapshot(start(), table)).toMatchObject({ version: 20, marks: { count: 20 } });
  });

  test("of two copies of one attempt, one loads its rows", async () => {
    const table = await newTable(stores);
    const copies = upTo(2).map(async () => {
      const files = await stage(stores, table, "job", [1]);
      return commit(start(), table, () => ({ ...appending("job", files), receipt: receipt("job", "completed", 1, 1) }));
    });
    const refused = (await Promise.allSettled(copies)).filter((outcome) => outcome.status === "rejected");
    expect(refused.map(({ reason }) => reason.ending.state)).toEqual(["completed"]);
    expect(await idsIn(stores, table)).toEqual([1]);
  });

  test("of many who create one table, one does and all get it", async () => {
    const outcomes = await Promise.all(upTo(10).map(() => ensureTable(start(), "race", newDefinition("orders"))));
    expect(outcomes.filter(({ created }) => created)).toHaveLength(1);
    expect(await listTables(start(), "race")).toEqual([
      ...new Map(outcomes.map((o) => [o.table.id, o.table])).values(),
    ]);
    await expect(createTable(stores, "race", newDefinition("orders"))).rejects.toMatchObject({ code: "StateConflict" });
    await expect(requireTable(stores, "race", "order")).rejects.toThrow('Did you mean "orders"?');
    expect(await findTable(stores, "other", "orders")).toBeUndefined();
  });
});

describe("fences", () => {
  test("a cancel that lands while a writer is frozen keeps its rows out", async () => {
    const table = await newTable(stores);
    const files = await stage(stores, table, "job", [1]);
    const frozen = commit(stores, table, async ({ version }) => {
      if (version === 0)
        await commit(start(), table, () => ({ operation: "END", receipt: receipt("job", "canceled") }));
      return appending("job", files);
    });
    await expect(frozen).rejects.toMatchObject({ ending: { state: "canceled", attempt: 1 } });
    expect(await idsIn(stores, table)).toEqual([]);
  });

  test("only an attempt later than the last one to end may write, and none once the job has completed", async () => {
    const table = await newTable(stores);
    const attempt = (number: number) => commit(stores, table, () => appending("job", [], number));
    await commit(stores, table, () => ({ operation: "END", receipt: receipt("job", "failed", 2) }));
    await expect(attempt(1)).rejects.toThrow(AttemptEnded);
    await expect(attempt(2)).rejects.toThrow(AttemptEnded);
    await attempt(3);
    await commit(stores, table, () => ({ operation: "END", receipt: receipt("job", "completed", 3) }));
    await expect(attempt(4)).rejects.toThrow(AttemptEnded);
  });

  test("a dropped table takes no rows, and its name goes to a new table", async () => {
    const table = await newTable(stores);
    await commit(stores, table, () => ({ operation: "DROP", dropped: true }));
    await expect(append(stores, table, "job", [1])).rejects.toThrow(TableDropped);
    expect(await findTable(stores, "default", table.name)).toBeUndefined();
    const next = await createTable(stores, "default", newDefinition(table.name));
    expect(next.id).not.toBe(table.id);
    expect((await listTables(start(), "default")).filter(({ name }) => name === table.name)).toEqual([next]);
  });

  test("a job whose column has meanwhile arrived with another type or case is refused", async () => {
    const table = await newTable(stores, []);
    const add = (name: string, type: "long" | "string") =>
      commit(stores, table, (at) => ({ operation: "WRITE", definition: withColumns(at.definition, [{ name, type }]) }));
    expect((await add("id", "long")).definition.version).toBe(1);
    expect((await add("id", "long")).definition.version).toBe(1);
    await expect(add("id", "string")).rejects.toThrow("is long, but these rows hold string");
    await expect(add("ID", "long")).rejects.toThrow("differ only in case");
  });
});

describe("a reply that is lost", () => {
  test.each([
    ["a timeout after the write", true, () => Promise.reject(new Outage("timed out"))],
    ["a timeout before the write", false, () => Promise.reject(new Outage("timed out"))],
    ["a refusal of our own retry", true, () => Promise.resolve(false)],
    ["a refusal with nothing written", false, () => Promise.resolve(false)],
  ])("%s commits once", async (_, written, reply) => {
    const [table, faulty] = [await newTable(stores), start()];
    const files = await stage(stores, table, "job", [1]);
    const create = vi.spyOn(faulty.storage, "create").mockImplementationOnce(async (key, content) => {
      if (written) await stores.storage.create(key, content);
      return reply();
    });
    expect((await commit(faulty, table, () => appending("job", files))).version).toBe(1);
    expect(create).toHaveBeenCalledTimes(written ? 1 : 2);
    expect(await idsIn(stores, table)).toEqual([1]);
  });

  test("another writer's entry is not taken for ours", async () => {
    const [table, faulty] = [await newTable(stores), start()];
    const files = await stage(stores, table, "job", [1]);
    vi.spyOn(faulty.storage, "create").mockImplementationOnce(async () => {
      await append(stores, table, "other", [2]);
      throw new Outage("timed out");
    });
    expect((await commit(faulty, table, () => appending("job", files))).version).toBe(2);
    expect(await idsIn(stores, table)).toEqual([1, 2]);
  });
});

test("a change that breaks a rule leaves the table as it was", async () => {
  const table = await newTable(stores);
  const { files: live, definition, version } = await append(stores, table, "first", [1, 2]);
  const add = await stage(stores, table, "job", [3]);
  const by = { jobId: "job", attempt: 1 };
  const columns = (...rest: (typeof ID)[]) => ({ definition: { ...definition, columns: [TIME, ...rest] } });
  const refusals: [Partial<Change>, string | typeof Conflict][] = [
    [{ add, by: { ...by, tally: { ...tallyOf(1), numRowsRead: 2 } } }, "does not add up"],
    [{ add, by: { ...by, tally: tallyOf(2) } }, "hold 1 new rows, but the tally says 2"],
    [{ add, by }, "the tally says 0"],
    [{ receipt: { ...receipt("job", "failed"), tally: { ...tallyOf(0), numRowsRead: 1 } } }, "does not add up"],
    [{ remove: live, keep: add, dataChange: false }, "A rewrite of 2 rows gave 1"],
    [{ remove: add }, Conflict],
    [{ removeSide: add }, Conflict],
    [appending("first", [...live]), "already in the table"],
    [columns(), Conflict],
    [columns({ ...ID, type: "string" }), Conflict],
    [columns({ ...ID, nullable: false }), Conflict],
  ];
  for (const [change, error] of refusals) {
    await expect(commit(stores, table, () => ({ operation: "WRITE", ...change }))).rejects.toThrow(error);
  }
  expect((await readSnapshot(start(), table)).version).toBe(version);
});

test("another process finds receipts, side files, digests and marks in the log", async () => {
  const table = await newTable(stores);
  const sides = upTo(3).map((n) => ({ path: newFilePath("_rejects"), size: 1, kind: "a", jobId: "job", details: n }));
  const marks = Object.fromEntries([
    ["__proto__", { 0: 5 }],
    ["gone", 1],
  ]);
  const whole = { ...receipt("job", "completed"), loadedDigests: ["abc"], details: { note: "x".repeat(100_000) } };
  await commit(stores, table, () => ({ operation: "WRITE", addSide: sides, marks }));
  await commit(stores, table, () => ({
    operation: "END",
    receipt: whole,
    removeSide: [sides[1]],
    marks: { gone: null },
  }));

  const other = start();
  const snapshot = await readSnapshot(other, table);
  expect(snapshot.sideFiles("job", "a")).toEqual([sides[0], sides[2]]);
  expect(snapshot.sideFiles("job", "b")).toEqual([]);
  expect([snapshot.loadedBy("abc"), snapshot.loadedBy("abd")]).toEqual(["job", undefined]);
  expect(Object.entries(snapshot.marks)).toEqual([["__proto__", { 0: 5 }]]);
  expect(snapshot.marks.constructor).toBeUndefined();
  expect(JSON.stringify(snapshot).length).toBeLessThan(2000);
  expect(await readReceipt(other, table, "job")).toEqual(whole);
});

test("an entry of a newer format is refused", async () => {
  const table = await newTable(stores);
  await stores.storage.create(
    logKey(table, 1),
    Buffer.from(JSON.stringify({ commitInfo: { tallyhouse: '{"format":2}' } })),
  );
  await expect(readSnapshot(stores, table)).rejects.toThrow("Upgrade Tallyhouse");
});
