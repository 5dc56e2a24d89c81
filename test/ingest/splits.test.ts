import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { openStores } from "../../src/catalog/stores.js";
import { commitBatch } from "../../src/ingest/batch/commit-batch.js";
import { concludeBatch } from "../../src/ingest/batch/conclusion.js";
import { loadSplit } from "../../src/ingest/batch/load-split.js";
import { planBatch } from "../../src/ingest/batch/plan.js";
import { settleSplits } from "../../src/ingest/batch/settle.js";
import { readRejects } from "../../src/rejects/reader.js";
import { newDefinition } from "../../src/tables/definition.js";
import { readSnapshot } from "../../src/tables/read.js";
import { withTableScan } from "../../src/tables/scan.js";
import { createTable } from "../../src/tables/tables.js";
import { temporaryFolder } from "../support/sandbox.js";

// A worker's split size is fixed when it starts, so these tests take a job's steps themselves, to try every size.
const folder = temporaryFolder();
const stores = openStores(
  {
    redisUrl: "unix:///unused",
    storage: folder,
    dataFolder: folder,
    secretKey: "",
    localRoots: [],
    logLevel: "silent",
  },
  { threads: 1 },
);
afterAll(() => stores.close());

async function load(data: string, splitBytes: number, { source, ...spec }: any) {
  const jobId = randomUUID();
  const table = await createTable(stores, "default", newDefinition(jobId));
  const order = {
    jobId,
    attempt: 1,
    table,
    loadTime: 0,
    given: {},
    spec: { type: "batch", target: { tableName: jobId }, source: { type: "inline", data, ...source }, ...spec },
  };
  const { plan } = await planBatch(stores, order, { cores: 1, splitBytes });
  const results = [];
  for (const split of plan.splits) results.push(await loadSplit(stores, plan, split, {}));
  const settled = await settleSplits(plan, results, (split, hindsight) =>
    loadSplit(stores, plan, split, {}, hindsight),
  );
  const { tally, state, details } = await commitBatch(stores, plan, settled, concludeBatch(plan, settled));

  const snapshot = await readSnapshot(stores, table);
  const rows = await stores.engine.withConnection((connection) =>
    withTableScan(stores, table, snapshot, snapshot.files, (scan) =>
      connection.runAndReadAll(`SELECT * EXCLUDE (__job_id) FROM ${scan}`),
    ),
  );
  const { rejects } = await readRejects(stores, { table, snapshot, jobId }, {}, 0, 1000);
  const found = rejects.map(({ number, origin: { raw, ...origin }, errors }) => ({
    number,
    ...origin,
    raw: Buffer.from(raw).toString(),
    errors,
  }));
  const { numBytesProcessed, ...counts } = tally;
  return {
    state,
    counts,
    bytes: state === "completed" ? numBytesProcessed : undefined,
    rows: rows.getRowObjectsJson().map(({ __time, ...row }) => row),
    rejects: found,
    notes: (details as any).notes,
  };
}

const source = (format: string) => ({
  formatSettings: { format, ...(format === "csv" && { delimiter: "," }) },
  inputSchema: [
    { name: "id", dataType: "long" },
    { name: "note", dataType: "string" },
  ],
});

test("a quoted line end reads the same, split at every byte", async () => {
  const data = 'id,note\n1,"top\n2,inner\nend"\n3,last\n';
  for (let splitBytes = 1; splitBytes <= data.length; splitBytes++) {
    const { rows, rejects } = await load(data, splitBytes, {
      source: source("csv"),
      checks: [{ name: "not_last", expression: '"id" <> 3' }],
    });
    expect(rows).toEqual([{ id: "1", note: "top\n2,inner\nend" }]);
    expect(rejects).toMatchObject([{ raw: "3,last", recordNumber: 2, lineNumber: 5, byteOffset: 28 }]);
  }
});

const LINES = {
  csv: {
    good: ["#,a", '#,"x\n7,y\nz"', '#,"q""q"', "+#,"],
    bad: ["x#,a", "#,a,b", '#,"open"ed'],
    filtered: ["-#,a"],
    blank: ["", " ", ","],
  },
  "nd-json": {
    good: ['{"id":#}', '{"note":"\\n","id":"#"}', '{"id":#.0}'],
    bad: ['{"id":#', '{"id":#.5}', "#"],
    filtered: ['{"id":-#}'],
    blank: ["", "\t"],
  },
};

test.each(["csv", "nd-json"] as const)(
  "the tally of %s is that of the input, and nothing depends on the split size",
  (format) => {
    const line = fc.constantFrom(
      ...Object.entries(LINES[format]).flatMap(([kind, texts]) => texts.map((text) => ({ kind, text }))),
    );
    const limit = fc.option(fc.nat(4), { nil: undefined, freq: 2 });
    return fc.assert(
      fc.asyncProperty(
        fc.array(line, { maxLength: 14, size: "max" }),
        fc.constantFrom("\n", "\r\n"),
        fc.integer({ min: 3, max: 60 }),
        limit,
        async (rest, lineEnd, splitBytes, maxParseExceptions) => {
          const lines = [{ kind: "good", text: LINES[format].good[0]! }, ...rest].map(({ kind, text }, index) => ({
            kind,
            id: index + 1,
            text: text.replace("#", String(index + 1)),
          }));
          const data = (format === "csv" ? `id,note${lineEnd}` : "") + lines.map(({ text }) => text).join(lineEnd);
          const spec = { source: source(format), filterExpression: '"id" > 0', maxParseExceptions };
          const whole = await load(data, 1e9, spec);
          expect(await load(data, splitBytes, spec)).toEqual(whole);

          const last = lines.filter(({ kind }) => kind === "bad")[maxParseExceptions ?? Infinity];
          const [good, bad, filtered] = ["good", "bad", "filtered"].map((wanted) =>
            lines.filter(({ kind, id }) => kind === wanted && id <= (last?.id ?? Infinity)),
          );
          expect(whole.counts).toMatchObject({
            numRowsRead: good!.length + bad!.length + filtered!.length,
            numRowsProcessed: good!.length,
            numRowsSkippedByFilter: filtered!.length,
          });
          expect(whole.rejects.map(({ raw }) => raw)).toEqual(bad!.map(({ text }) => text));
          expect([whole.rows.map(({ id }) => Number(id)), whole.bytes]).toEqual(
            last ? [[], undefined] : [good!.map(({ id }) => id), data.length],
          );
        },
      ),
      { seed: 1, numRuns: 40 },
    );
  },
);

test("fields first seen after the sample load as strings, and one that clashes with another split's is a reject", async () => {
  const filler = '{"id":0}\n'.repeat(10_000);
  const { rows, rejects } = await load(
    `${filler}{"id":1,"Late":1.10}\n${filler}{"id":2,"late":2}\n{"id":3,"late":null,"more":[3]}\n`,
    60_000,
    {},
  );
  expect(rows.filter(({ id }) => id !== "0")).toEqual([
    { id: "1", Late: "1.10", more: null },
    { id: "3", Late: null, more: "[3]" },
  ]);
  expect(rejects).toMatchObject([
    {
      recordNumber: 20_002,
      errors: [{ value: "late", cause: { message: expect.stringContaining("differ only in case") } }],
    },
  ]);
});
