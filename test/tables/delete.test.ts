import { expect, test } from "vitest";
import { startService } from "../support/service.js";
import { completed, storedFiles, storedIds, tableOn, type Dated } from "./life.js";

const service = await startService();

const ALWAYS = "1970/2100";
const DAYS: Dated[] = [1, 2, 3, 4].map((day) => [day, `2025-01-0${day}T12:00:00Z`]);

const post = (spec: object) => service.request("POST", "/jobs", spec);
const states = async (id: string, filters?: Record<string, string>) =>
  (await service.rejects(id, filters)).map(({ state }) => state);

/** Replays the job's first open reject as a record with this id. */
async function mend(jobId: string, id: number, more?: object) {
  const [reject] = await service.rejects(jobId, { state: "open" });
  const corrections = { [reject.id]: JSON.stringify({ id, __time: "2025-01-09" }) };
  return completed(
    await service.waitForJob((await service.post(`/jobs/${jobId}/replay`, { corrections, ...more })).id),
  );
}

test("a delete removes exactly its intervals, and a restore brings any part of them back once", async () => {
  const table = tableOn(service, "soft");
  await table.append(DAYS);
  const job = await table.delete(["2025-01-01T12:00/2025-01-02T12:00", "2025-01-03T11:59/2025-01-05"]);
  expect([await table.ids(), job.statusMessage]).toEqual([[2], expect.stringMatching(/^Deleted 3 rows\./)]);
  await table.restore("2025-01-04/2025-01-05");
  expect(await table.ids()).toEqual([2, 4]);
  await table.restore(ALWAYS);
  expect((await table.restore(ALWAYS)).health).toMatchObject({ status: "warn", code: "no_rows_found" });
  expect(await table.ids()).toEqual([1, 2, 3, 4]);
});

test.each(["undo", "delete"])(
  "a restore leaves out the rows that an earlier %s made way for, unless it is repeated",
  async (way) => {
    const table = tableOn(service, `reloaded-${way}`);
    const first = await table.append(DAYS);
    await (way === "undo" ? table.undo(first.id) : table.delete("all"));
    await table.append(DAYS);
    await table.delete(["2025-01-02/2025-01-03"]);
    const { statusMessage } = await table.restore("2025-01-02/2025-01-03");
    expect([await table.ids(), statusMessage]).toEqual([[1, 2, 3, 4], expect.stringContaining("Left out 1 row")]);
    await table.drop();
    await table.restore(ALWAYS);
    expect(await table.ids()).toEqual([1, 2, 3, 4]);
    await table.restore("2025-01-04/2025-01-05");
    expect(await table.ids()).toEqual([1, 2, 3, 4, 4]);
  },
);

test("a hard delete leaves its rows in no stored file, whether they were live, softly deleted, rewritten or only staged", async () => {
  const table = tableOn(service, "hard");
  await table.append(DAYS);
  const failing = table.specs.append([...DAYS, ["x", "2025-01-01"]], { maxParseExceptions: 0 });
  expect((await service.runJob(failing)).executionStatus).toBe("failed");
  await table.delete(["2025-01-01/2025-01-03"]);
  await table.delete(["2025-01-02/2025-01-04"], false);
  expect(await storedIds(await table.location())).toEqual([1, 4]);
  await table.restore(ALWAYS);
  expect(await table.ids()).toEqual([1, 4]);
});

test("rows that were deleted and then replaced are not restored, but what replaced them can be", async () => {
  const table = tableOn(service, "overwritten");
  await table.append(DAYS);
  await table.delete("all");
  await table.replace(["2025-01-02/2025-01-03"], [[20, "2025-01-02"]]);
  expect((await post(table.specs.restore(ALWAYS))).status).toBe(409);
  await table.restore("2025-01-03/2025-01-04");
  await table.delete(["2025-01-02/2025-01-03"]);
  await table.restore(ALWAYS);
  expect(await table.ids()).toEqual([1, 3, 4, 20]);
});

test("a delete that does not say clearly what to remove is refused", async () => {
  const { specs, append } = tableOn(service, "unclear");
  await append(DAYS);
  const elsewhere = await tableOn(service, "elsewhere").append(DAYS);
  const refused = [
    specs.delete([]),
    { ...specs.delete(["2025/2026"]), deleteAll: true },
    specs.delete(["2026/2025"]),
    specs.undo(elsewhere.id),
    specs.undo("../elsewhere"),
    { ...specs.drop(), target: { tableName: "unclear", intervals: ["2025/2026"] } },
    tableOn(service, "unclea").specs.delete("all"),
  ];
  for (const spec of refused) expect((await post(spec)).status, JSON.stringify(spec)).toBe(400);
});

test("undoing a job removes its rows and its replays', and supersedes its rejects", async () => {
  const table = tableOn(service, "undone");
  await table.append([[7, "2025-01-02"]]);
  const job = await table.append([...DAYS, ["x", "2025-01-01"], ["y", "2025-01-01"]]);
  await mend(job.id, 5);
  await table.undo(job.id);
  expect(await table.ids()).toEqual([7]);
  expect([await states(job.id), await states(job.id, { state: "superseded" })]).toEqual([
    [],
    ["superseded", "superseded"],
  ]);
});

test("restoring an undone job brings back its rejects, but not those of an attempt that failed", async () => {
  const table = tableOn(service, "redone");
  const records: Dated[] = [...DAYS, ["x", "2025-01-01"], ["y", "2025-01-01"]];
  const { id } = await service.runJob(table.specs.append(records, { maxParseExceptions: 0 }));
  await service.post(`/jobs/${id}/status`, { desiredExecutionStatus: "running", maxParseExceptions: null });
  completed(await service.waitForJob(id));
  await mend(id, 5);
  await table.undo(id);
  await table.restore(ALWAYS);
  expect([await states(id), await states(id, { state: "superseded" })]).toEqual([["resolved", "open"], ["superseded"]]);
  await mend(id, 6);
  expect(await table.ids()).toEqual([1, 2, 3, 4, 5, 6]);
});

test("undoing a replay reopens what it and its own replays resolved, and no record can then load twice", async () => {
  const table = tableOn(service, "reopened");
  const job = await table.append([[1, "2025-01-01"], ...["x", "y", "z"].map((id): Dated => [id, "2025-01-01"])]);
  await mend(job.id, 2);
  const replay = await mend(job.id, 3);
  await mend(replay.id, 4);
  await table.delete(["2025-01-09/2025-01-10"]);
  await table.undo(replay.id);
  expect(await states(job.id)).toEqual(["resolved", "open", "open"]);
  await table.restore(ALWAYS);
  await mend(job.id, 3);
  expect(await table.ids()).toEqual([1, 2, 3]);
});

test("a job that has lost rows is replayed only with force, until they are restored", async () => {
  const table = tableOn(service, "guarded");
  const job = await table.append([...DAYS, ["x", "2025-01-01"], ["y", "2025-01-01"]]);
  await table.delete(["2025-01-01/2025-01-02"]);
  expect((await service.request("POST", `/jobs/${job.id}/replay`, {})).body.error).toMatchObject({
    code: "StateConflict",
    target: "force",
  });
  await mend(job.id, 5, { force: true });
  await table.restore(ALWAYS);
  await mend(job.id, 6);
  expect(await table.ids()).toEqual([1, 2, 3, 4, 5, 6]);
});

test("a file counts as loaded for as long as the table has any row of its job", async () => {
  const table = tableOn(service, "digests");
  const content = DAYS.map(([id, __time]) => JSON.stringify({ id, __time })).join("\n");
  const loads = async () =>
    (await service.load("digests", "days.ndjson", content, { skipLoadedFiles: true })).totals.numRowsPersisted;
  await loads();
  await table.delete(["2025-01-01/2025-01-03"]);
  expect(await loads()).toBe(0);
  await table.delete("all");
  await table.restore(ALWAYS);
  expect(await loads()).toBe(0);
  await table.delete("all");
  expect(await loads()).toBe(4);
});

test("a softly dropped table is gone, keeps its rejects, and comes back with a restore", async () => {
  const table = tableOn(service, "revived");
  const job = await table.append([...DAYS, ["x", "2025-01-01"]]);
  const old = await table.location();
  await table.drop();
  expect((await service.request("GET", "/tables/revived")).status).toBe(404);
  expect(await states(job.id)).toEqual(["open"]);
  await table.restore("2025-01-01/2025-01-03");
  expect([await table.ids(), await storedIds(old)]).toEqual([[1, 2], []]);
  await table.restore(ALWAYS);
  expect(await table.ids()).toEqual([1, 2, 3, 4]);
});

test("the jobs of a table that was dropped and restored can be replayed and undone, until a hard drop", async () => {
  const table = tableOn(service, "heir");
  const other = await table.append([[9, "2025-01-01"]]);
  const job = await table.append([...DAYS, ["x", "2025-01-01"], ["y", "2025-01-01"], ["z", "2025-01-01"]]);
  await mend(job.id, 5);
  const locations = [];
  for (const id of [6, 7]) {
    locations.push(await table.location());
    await table.drop();
    await table.restore("2025-01-01/2025-01-02");
    expect((await service.request("POST", `/jobs/${job.id}/replay`, {})).body.error.target).toBe("force");
    await table.restore(ALWAYS);
    await mend(job.id, id);
  }
  await table.undo(other.id);
  expect([await table.ids(), await states(job.id)]).toEqual([[1, 2, 3, 4, 5, 6, 7], Array(3).fill("resolved")]);
  locations.push(await table.location());
  await table.drop(false);
  expect([locations.flatMap((location) => storedFiles(location, "_rejects")), await states(job.id)]).toEqual([[], []]);
});

test("a table that was dropped and restored still knows which files it holds", async () => {
  const table = tableOn(service, "remembering");
  const loads = async (content: string) =>
    (await service.load("remembering", "day.ndjson", content, { skipLoadedFiles: true })).totals.numRowsPersisted;
  const files = DAYS.slice(0, 2).map(([id, __time]) => JSON.stringify({ id, __time }));
  for (const content of files) await loads(content);
  for (const _ of files) {
    await table.drop();
    await table.restore("2025-01-01/2025-01-02");
  }
  expect([await loads(files[0]!), await loads(files[1]!)]).toEqual([0, 1]);
});

test("a failed job whose table was dropped is not restarted", async () => {
  const table = tableOn(service, "orphaned");
  const { id } = await service.runJob(table.specs.append([["x", "2025-01-01"]]));
  await table.drop();
  const { body } = await service.request("POST", `/jobs/${id}/status`, { desiredExecutionStatus: "running" });
  expect(body.error).toMatchObject({ code: "StateConflict", message: expect.stringContaining("new job") });
});

test("a new table of a dropped one's name starts empty, and a restore gives it none of the old rows", async () => {
  const table = tableOn(service, "reused");
  await table.append(DAYS);
  await table.drop();
  await table.append([[9, "2025-01-01"]]);
  await table.restore(ALWAYS);
  expect(await table.ids()).toEqual([9]);
});

test.each([false, true])("a hard drop removes every row and reject (after a soft one: %s)", async (afterSoft) => {
  const table = tableOn(service, `erased-${afterSoft}`);
  const job = await table.append([...DAYS, ["x", "2025-01-01"]]);
  await service.runJob(
    table.specs.append(
      [
        [5, "2025-01-01"],
        ["x", "2025-01-01"],
      ],
      { maxParseExceptions: 0 },
    ),
  );
  await table.delete(["2025-01-01/2025-01-02"]);
  const location = await table.location();
  if (afterSoft) await table.drop();
  await table.drop(false);
  expect([storedFiles(location), storedFiles(location, "_rejects"), await states(job.id)]).toEqual([[], [], []]);
  expect((await post(table.specs.restore(ALWAYS))).status).toBe(400);
});

test("a running stream cannot be undone, and a drop cancels it", async () => {
  await service.post("/connections", { name: "events", type: "push_streaming" });
  const target = { type: "table", tableName: "streamed" };
  const source = { type: "connection", connectionName: "events" };
  const { id } = await service.post("/jobs", { type: "streaming", target, source, createTableIfNotExists: true });
  await service.waitForJob(id, "idle");
  const table = tableOn(service, "streamed");
  expect((await post(table.specs.undo(id))).status).toBe(409);
  await table.drop();
  expect((await service.get(`/jobs/${id}`)).executionStatus).toBe("canceled");
  expect((await service.request("DELETE", "/connections/events")).status).toBe(204);
});
