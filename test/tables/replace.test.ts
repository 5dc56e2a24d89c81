import { afterAll, expect, test } from "vitest";
import { openStores } from "../../src/catalog/stores.js";
import { replacing } from "../../src/ingest/rewrites/replace.js";
import { readInterval } from "../../src/tables/intervals.js";
import { readSnapshot } from "../../src/tables/read.js";
import { requireTable } from "../../src/tables/tables.js";
import { compactData } from "../../src/tables/upkeep/compaction.js";
import { readDelta } from "../support/delta-reader.js";
import { startService } from "../support/service.js";
import { completed, tableOn, type Dated } from "./life.js";

const service = await startService();
const stores = openStores(service.settings);
afterAll(stores.close);

const NOVEMBER = "2023-11-01/2023-12-01";
const AROUND: Dated[] = [
  [1, "2023-10-31T23:59:59.999999Z"],
  [2, "2023-11-01"],
  [3, "2023-11-30T23:59:59.999999Z"],
  [4, "2023-12-01"],
];

test("a replace changes only its month, to the microsecond, and filters the records outside it", async () => {
  const table = tableOn(service, "month");
  await table.append(AROUND, { partitionedBy: "month" });
  const spec = table.specs.replace(
    [NOVEMBER],
    [
      [20, "2023-11-15"],
      [21, "2023-12-01"],
    ],
  );
  expect(await service.post("/jobs/preview", spec)).toMatchObject({ rows: [{ id: 20 }], filteredBy: { interval: 1 } });
  const job = completed(await service.runJob(spec));
  expect(await service.metrics(job.id)).toMatchObject({ totals: { numRowsPersisted: 1 }, filteredBy: { interval: 1 } });
  expect(await table.ids()).toEqual([1, 4, 20]);
  expect(readDelta(await table.location(), "id", "ORDER BY id")).toEqual([{ id: 1 }, { id: 4 }, { id: 20 }]);
  await table.replace("all", [[30, "1999-01-01"]]);
  expect(await table.ids()).toEqual([30]);
});

test("a replace that is off the partitions' edges, or unclear about what it overwrites, is refused", async () => {
  const { specs } = tableOn(service, "refused");
  const refusal = async (spec: object) => (await service.request("POST", "/jobs", spec)).body.error.message;
  expect(await refusal(specs.replace(["2023-11-01/2023-11-30"], AROUND, { partitionedBy: "month" }))).toMatch(
    /^target\.intervals\[0\]: .*2023-11-30T00:00:00.000Z .*MONTH.*2023-11-01T00:00:00.000Z\/2023-12-01T00:00:00.000Z/,
  );
  expect(await refusal(specs.replace([], AROUND))).toContain("either target.intervals or replaceAll");
  expect(await refusal(specs.replace([NOVEMBER], AROUND, { replaceAll: true }))).toContain("not both");
  expect(await refusal(specs.append(AROUND, { replaceAll: true }))).toContain('needs ingestionMode "replace"');
  expect((await service.request("GET", "/tables/refused")).status).toBe(404);
});

test.each<[string, Dated[]]>([
  ["empty", []],
  ["filtered", [[9, "2020-01-01"]]],
  [
    "filtered or rejected",
    [
      [9, "2020-01-01"],
      ["x", "2023-11-02"],
    ],
  ],
])("a replace whose records are all %s fails and changes nothing", async (name, records) => {
  const table = tableOn(service, name);
  await table.append(AROUND);
  const job = await service.runJob(table.specs.replace([NOVEMBER], records));
  expect(job.executionStatus).toBe("failed");
  expect(await service.logs(job.id)).toContainEqual(expect.objectContaining({ code: "InsertCannotBeEmpty" }));
  expect(await table.ids()).toEqual([1, 2, 3, 4]);
});

test("a replace loads even the files that the table already holds, since it removes their rows", async () => {
  const more = { skipLoadedFiles: true };
  await service.load("again", "a.ndjson", '{"id":1}', more);
  await service.upload("b.ndjson", '{"id":2}');
  const source = { fileList: ["a.ndjson", "b.ndjson"] };
  await service.load("again", "a.ndjson", '{"id":1}', { ...more, source, ingestionMode: "replace", replaceAll: true });
  expect(await tableOn(service, "again").ids()).toEqual([1, 2]);
});

test("an append and its replay load only what is in the job's intervals", async () => {
  const table = tableOn(service, "narrow");
  const target = { type: "table", tableName: "narrow", intervals: [NOVEMBER] };
  const job = await table.append([...AROUND, [5, "soon"], [6, "later"]], { target });
  const [five, six] = await service.rejects(job.id);
  const corrections = { [five.id]: '{"id":5,"__time":"2023-11-05"}', [six.id]: '{"id":6,"__time":"2024-01-01"}' };
  completed(await service.waitForJob((await service.post(`/jobs/${job.id}/replay`, { corrections })).id));
  expect(await table.ids()).toEqual([2, 3, 5]);
});

test("a replace goes on past compactions and rows elsewhere, but never removes rows committed after it began", async () => {
  const jobs = tableOn(service, "raced");
  await jobs.append(AROUND);
  const table = await requireTable(stores, "default", "raced");
  const since = (await readSnapshot(stores, table)).version;
  const removing = replacing({ stores, table }, { ranges: [readInterval(NOVEMBER, "")], since });

  await jobs.append([
    [5, "2023-10-01"],
    [6, "2023-12-31"],
  ]);
  await compactData({ stores, table }, await readSnapshot(stores, table), 2, Date.now());
  expect(await removing(await readSnapshot(stores, table))).toMatchObject({
    remove: [{ rows: 6 }],
    keep: [{ rows: 4 }],
  });

  const late = await jobs.append([[7, "2023-11-07"]]);
  await compactData({ stores, table }, await readSnapshot(stores, table), 2, Date.now());
  await expect(removing(await readSnapshot(stores, table))).rejects.toThrow(`Job ${late.id} changed rows`);
});

test("of replaces that run side by side, exactly one's rows are left", async () => {
  const table = tableOn(service, "rivals");
  await table.append(AROUND);
  const rivals = [10, 11, 12, 13].map((id) => service.runJob(table.specs.replace([NOVEMBER], [[id, "2023-11-09"]])));
  const ended = await Promise.all(rivals);
  const [first, last, ...winners] = await table.ids();
  expect([first, last, winners.length]).toEqual([1, 4, 1]);
  completed(ended[winners[0] - 10]);
});

test("clustered rows are stored by partition, and within it by the clustering columns", async () => {
  const table = tableOn(service, "clustered");
  const records: Dated[] = [
    [4, "2023-11-01"],
    [2, "2023-12-09"],
    [3, "2023-11-20"],
    [1, "2023-12-31"],
  ];
  await table.append(records, { partitionedBy: "month", clusteringColumns: ["id"] });
  expect(await service.get("/tables/clustered")).toMatchObject({ clusteringColumns: ["id"] });
  expect(readDelta(await table.location(), "id").map(({ id }) => id)).toEqual([3, 4, 1, 2]);
  const mappings = [{ columnName: "id", expression: "id" }];
  const reply = await service.request(
    "POST",
    "/jobs",
    table.specs.append(records, { mappings, clusteringColumns: ["idd"] }),
  );
  expect(reply.body.error.target).toBe("clusteringColumns[0]");
});
