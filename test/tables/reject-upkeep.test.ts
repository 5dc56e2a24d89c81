import { afterAll, expect, test } from "vitest";
import { openStores } from "../../src/catalog/stores.js";
import { keepTable, UPKEEP } from "../../src/jobs/upkeep.js";
import { closureFiles, rejectFiles } from "../../src/rejects/files.js";
import { openCounts } from "../../src/rejects/open-counts.js";
import { stateStamp } from "../../src/rejects/superseding.js";
import { readSnapshot } from "../../src/tables/read.js";
import { requireTable } from "../../src/tables/tables.js";
import { startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";
import { upTo } from "./fixtures.js";
import { completed, tableOn } from "./life.js";

const service = await startService({ env: { TALLYHOUSE_SPLIT_BYTES: "400" } });
const stores = openStores(service.settings);
afterAll(stores.close);

const EAGER = { ...UPKEEP, smallFiles: 2, removedFileMs: 0 };
const source = {
  inputSchema: [
    { name: "id", dataType: "long" },
    { name: "n", dataType: "long" },
  ],
};
const MEND = {
  inputSchema: [{ name: "id", dataType: "string" }],
  mappings: [{ columnName: "id", expression: "PARSE_LONG(SUBSTRING(id, 2))" }],
};

/** Every third record has an id that a replay can mend, and every ninth a second error that none can. */
const recordOf = (id: number) => JSON.stringify({ id: id % 3 ? id : `#${id}`, n: id % 9 ? 1 : "many" });

async function replay(jobId: string, request: object) {
  return completed(await service.waitForJob((await service.post(`/jobs/${jobId}/replay`, request)).id));
}

test("merging reject and closure files changes no reject's id, position, errors or state", async () => {
  const job = completed(await service.load("merged", "merged.ndjson", upTo(150).map(recordOf).join("\n"), { source }));
  const ids = (await service.rejects(job.id)).map(({ id }) => id);
  for (const id of [ids[40], ids[1]]) await service.post(`/jobs/${job.id}/rejects/dismiss`, { select: { ids: [id] } });
  const first = await replay(job.id, { ...MEND, select: { ids: ids.slice(0, 30) } });

  const table = await requireTable(stores, "default", "merged");
  const shown = async () => {
    const snapshot = await readSnapshot(stores, table);
    const rejects = [await service.rejects(job.id), await service.rejects(first.id)];
    const summary = await service.get(`/jobs/${job.id}/rejects/summary`);
    return { rejects, summary, stamp: stateStamp(snapshot, job.id), open: openCounts(snapshot) };
  };
  const before = await shown();
  const { nextCursor } = await service.get(`/jobs/${job.id}/rejects?paginationLimit=7`);
  expect(rejectFiles(await readSnapshot(stores, table), job.id).length).toBeGreaterThan(3);

  await keepTable({ stores, table }, EAGER, Date.now() + 60_000);
  const snapshot = await readSnapshot(stores, table);
  expect([rejectFiles(snapshot, job.id).length, closureFiles(snapshot, job.id).length]).toEqual([1, 2]);
  expect(await shown()).toEqual(before);
  expect((await service.get(`/jobs/${job.id}/rejects?cursor=${nextCursor}`)).values[0].id).toBe(ids[7]);

  await replay(job.id, MEND);
  expect(await tableOn(service, "merged").ids()).toEqual(upTo(150).filter((id) => id % 9 && id !== 3 && id !== 120));
});

test("a replay whose files are merged and deleted under it still loads each reject once", async () => {
  const job = completed(await service.load("raced", "raced.ndjson", upTo(250).map(recordOf).join("\n"), { source }));
  const table = await requireTable(stores, "default", "raced");
  const { id } = await service.post(`/jobs/${job.id}/replay`, MEND);
  await waitFor(async () => (await service.logs(id)).some(({ code }) => code === "JobPlanned"));
  await keepTable({ stores, table }, EAGER, Date.now() + 60_000);
  completed(await service.waitForJob(id));
  expect(await tableOn(service, "raced").ids()).toEqual(upTo(250).filter((id) => id % 9));
});

test("workers merge a running stream's small files by themselves, and its target still gets each reject once", async () => {
  await service.post("/connections", { name: "drip", type: "push_streaming" });
  const { id } = await service.post("/jobs", {
    type: "streaming",
    target: { type: "table", tableName: "drip" },
    source: { type: "connection", connectionName: "drip", ...source },
    createTableIfNotExists: true,
    errorHandling: { targets: [{ type: "table", tableName: "drip_errors" }] },
  });
  const table = await requireTable(stores, "default", "drip");
  const pushes = UPKEEP.smallFiles + 2;
  for (const push of upTo(pushes)) {
    await service.post("/events/drip", `{"id":${push}}\n{"id":"bad"}`);
    await waitFor(async () => (await service.totals(id)).numRowsRead === 2 * (push + 1));
  }
  await waitFor(async () => {
    const snapshot = await readSnapshot(stores, table);
    return snapshot.files.length <= 3 && rejectFiles(snapshot, id).length <= 3;
  });
  expect([await tableOn(service, "drip").ids(), (await service.rejects(id)).length]).toEqual([upTo(pushes), pushes]);

  await service.post("/events/drip", '{"id":"last"}');
  await waitFor(async () => (await tableOn(service, "drip_errors").ids()).includes("last"));
  expect(await tableOn(service, "drip_errors").ids()).toHaveLength(pushes + 1);
});
