import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { openStores } from "../../src/catalog/stores.js";
import { keepTable, UPKEEP } from "../../src/jobs/upkeep.js";
import { readSnapshot } from "../../src/tables/read.js";
import { requireTable } from "../../src/tables/tables.js";
import { deleteAbandoned } from "../../src/tables/upkeep/clean-up.js";
import { readDelta } from "../support/delta-reader.js";
import { startService } from "../support/service.js";
import { completed, storedIds, tableOn, type Dated } from "./life.js";

const service = await startService();
const stores = openStores(service.settings);
afterAll(stores.close);

const EAGER = { ...UPKEEP, checkpointCommits: 3, smallFiles: 2, removedFileMs: 0 };
const DAYS = 8;

/** Days of January 2025, from `from` up to but not including `to`. */
type Span = { from: number; to: number };
type Row = { id: number; day: number; jobId: string };

const span = fc
  .tuple(fc.integer({ min: 1, max: DAYS }), fc.integer({ min: 1, max: 4 }))
  .map(([from, length]): Span => ({ from, to: from + length }));
const days = fc.array(fc.integer({ min: 1, max: DAYS }), { minLength: 1, maxLength: 6 });
const stepOf = <Kind extends string>(kind: Kind) =>
  fc.record({ kind: fc.constant(kind), span, days, soft: fc.constantFrom(true, true, false), pick: fc.nat() });
const step = fc.oneof(
  ...(["append", "append", "replace", "delete", "undo", "restore", "restore", "compact"] as const).map(stepOf),
);
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

const date = (day: number) => `2025-01-${String(day).padStart(2, "0")}`;
const interval = ({ from, to }: Span) => `${date(from)}/${date(to)}`;
const within = (range: Span) => (row: Pick<Row, "day">) => row.day >= range.from && row.day < range.to;
const idsOf = (rows: Row[]) => rows.map(({ id }) => id).sort((a, b) => a - b);

/** A table as plain lists of rows, beside the real one. */
class Model {
  live: Row[] = [];
  /** Newest first. An undo has no span. */
  deletions: { span?: Span; rows: Row[] }[] = [];
  /** Where a replace has come while rows were softly deleted. Only there may a restore be refused. */
  replaced: Span[] = [];
  jobs: string[] = [];
  done = new Set<string>();
  #ids = 0;
  readonly table;

  constructor(readonly name: string) {
    this.table = tableOn(service, name);
  }

  async take({ kind, span, days, soft, pick }: Step) {
    const { table } = this;
    if (kind === "append") await this.#load(days, (records) => table.append(records));
    if (kind === "replace") {
      if (this.deleted().length > 0) this.replaced.push(span);
      this.#remove(within(span), false);
      await this.#load([span.from, ...days], (records) => table.replace([interval(span)], records), within(span));
    }
    if (kind === "delete") {
      await table.delete([interval(span)], soft);
      this.#remove(within(span), soft, span);
    }
    if (kind === "undo") {
      const jobId = this.jobs[pick % this.jobs.length]!;
      await table.undo(jobId, soft);
      this.#remove((row) => row.jobId === jobId, soft);
    }
    if (kind === "restore") await this.#restore(span);
    if (kind === "compact") await keepTable({ stores, table: await requireTable(stores, "default", this.name) }, EAGER);
    this.done.add(kind);
  }

  async #load(days: number[], run: (records: Dated[]) => Promise<any>, kept = within({ from: 1, to: 32 })) {
    const rows = days.map((day) => ({ id: ++this.#ids, day }));
    const job = await run(rows.map(({ id, day }) => [id, `${date(day)}T${id % 2 ? "00:00:00" : "23:59:59.999999"}Z`]));
    this.jobs.push(job.id);
    this.live.push(...rows.filter(kept).map((row) => ({ ...row, jobId: job.id })));
  }

  deleted() {
    return this.deletions.flatMap(({ rows }) => rows);
  }

  #remove(chosen: (row: Row) => boolean, soft: boolean, span?: Span) {
    if (soft) this.deletions.unshift({ span, rows: this.live.filter(chosen) });
    else for (const deletion of this.deletions) deletion.rows = deletion.rows.filter((row) => !chosen(row));
    this.live = this.live.filter((row) => !chosen(row));
  }

  async #restore(span: Span) {
    const reply = await service.request("POST", "/jobs", this.table.specs.restore(interval(span)));
    if (reply.status === 409) {
      expect(this.replaced.some(({ from, to }) => from < span.to && span.from < to)).toBe(true);
      return;
    }
    completed(await service.waitForJob(reply.body.id));
    const covered: Span[] = [];
    const wanted = (row: Row) => within(span)(row) && !covered.some((other) => within(other)(row));
    const bringBack = (deletion: (typeof this.deletions)[number]) => {
      if (!deletion.rows.some(wanted)) return;
      this.live.push(...deletion.rows.filter(wanted));
      deletion.rows = deletion.rows.filter((row) => !wanted(row));
      covered.push(deletion.span ?? span);
      this.done.add("restore of rows");
    };
    this.deletions.filter((deletion) => deletion.span).forEach(bringBack);
    if (covered.length === 0) this.deletions.forEach(bringBack);
  }
}

test.each([1, 2, 3])("a table matches a list of rows through any sequence of jobs (seed %i)", async (seed) => {
  const model = new Model(`model_${seed}`);
  const [first, ...steps] = fc.sample(step, { seed, numRuns: 50 });
  for (const [index, each] of [{ ...first!, kind: "append" as const }, ...steps].entries()) {
    await model.take(each);
    expect(await model.table.ids(), `step ${index}: ${JSON.stringify(each)}`).toEqual(idsOf(model.live));
  }
  expect(model.done.size).toBe(7);

  const table = await requireTable(stores, "default", model.name);
  await keepTable({ stores, table }, EAGER, Date.now() + 1);
  await deleteAbandoned(stores, table, Date.now());
  const location = await model.table.location();
  const theirs = readDelta(location, "id, toDayOfMonth(__time) AS day, __job_id AS jobId", "ORDER BY id");
  expect(theirs).toEqual(model.live.sort((a, b) => a.id - b.id));
  expect(await storedIds(location)).toEqual(idsOf([...model.live, ...model.deleted()]));

  const { removedRows, endings } = await readSnapshot(stores, table);
  for (const { jobId, rows } of endings) {
    expect(rows - (removedRows[jobId] ?? 0)).toBe(model.live.filter((row) => row.jobId === jobId).length);
  }
});
