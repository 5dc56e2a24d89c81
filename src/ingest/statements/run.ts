import type { Stores } from "../../catalog/stores.js";
import { RequestError } from "../../contract/errors.js";
import { accepted } from "../../contract/tally.js";
import { counted } from "../../contract/counts.js";
import type { TableSpec } from "../../sources/table.js";
import { totalRows } from "../../tables/change.js";
import { newDefinition } from "../../tables/definition.js";
import { causesOf, concludeBatch } from "../batch/conclusion.js";
import { finishRows, withFiles, type Finished } from "../batch/finish.js";
import { loadSplit } from "../batch/load-split.js";
import { planBatch, type BatchOrder, type BatchPlan } from "../batch/plan.js";
import { tallyOfSplits } from "../batch/split-result.js";
import type { SplitSizing } from "../batch/splits.js";
import { failure } from "../receipt.js";
import { describeCause, type Note } from "../report/notes.js";
import { inSqlTerms, withSettings, type SqlSpec, type StatementGiven } from "./accept.js";
import { onlySelects, type Lowered } from "./lower.js";

/** The plan of the load that reads the records, and what is to follow it. */
export interface StatementPlan extends BatchPlan {
  rest?: { lowered: Lowered; tableVersion: number };
}

type Planned = Awaited<ReturnType<typeof planBatch>>;

export async function planStatement(
  stores: Stores,
  order: Omit<BatchOrder, "spec"> & { spec: SqlSpec },
  sizing: SplitSizing,
): Promise<Omit<Planned, "resolved"> & Partial<Planned>> {
  const lowered = withSettings((order.given as StatementGiven).lowered, order.spec);
  const { spec, staging } = lowered;
  const reading = staging ? { spec: staging.spec, definition: newDefinition("") } : { spec };
  const planned = await inSqlTerms(reading.spec, () => planBatch(stores, { ...order, ...reading }, sizing));
  const plan: StatementPlan = { ...planned.plan, rest: staging && { lowered, tableVersion: order.tableVersion } };
  return { plan, notes: planned.notes, resolved: onlySelects(lowered) ? planned.resolved : undefined };
}

/** Runs whatever the statement does beyond single records. A statement that gives no row fails. */
export async function finishStatement(stores: Stores, read: Finished, signal: AbortSignal): Promise<Finished> {
  if (read.conclusion.state !== "completed") return read;
  const tally = tallyOfSplits(read.results);
  if (accepted(tally) === 0)
    return empty(read, tally.numRowsRead > 0 ? "No record was left by its filters." : "It read no records.");
  const { rest } = read.plan as StatementPlan;
  if (!rest) return finishRows(stores, read, signal);
  try {
    return await loadResult(stores, read, rest, signal);
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return ended(read, "JobFailed", error.message);
  }
}

async function loadResult(
  stores: Stores,
  read: Finished,
  { lowered: { spec, staging }, tableVersion }: NonNullable<StatementPlan["rest"]>,
  signal: AbortSignal,
): Promise<Finished> {
  const { jobId, attempt, table, loadTime } = read.plan;
  const staged = { ...staging!.rows, table, files: read.results.flatMap(({ files }) => files) };
  const { result, ...source } = spec.source as TableSpec;
  const query: TableSpec = { ...source, result: { ...result!, staged, now: loadTime } };
  const order = { jobId, attempt, table, tableVersion, loadTime, spec: { ...spec, source: query }, given: {} };
  const { plan } = await inSqlTerms(spec, () => planBatch(stores, order, { cores: 1 }));
  const results = [await loadSplit(stores, plan, plan.splits[0]!, { signal })];

  const [cause] = causesOf(results);
  if (cause)
    return ended(read, "JobFailed", `A row of the statement's result cannot be stored: ${describeCause(cause)}`);
  const { numRowsRead, numRowsSkippedByFilter: outside } = tallyOfSplits(results);
  if (numRowsRead === outside)
    return empty(read, outside > 0 ? "All its rows are outside OVERWRITE WHERE." : "Its query gave no rows.");

  const written = await finishRows(stores, { plan, results, conclusion: concludeBatch(plan, results) }, signal);
  const files = written.results.flatMap((each) => each.files);
  const left = outside > 0 ? ` It left out ${counted(outside, "row")} beyond OVERWRITE WHERE.` : "";
  const message = `The statement made ${counted(totalRows(files), "row")} from ${counted(totalRows(staged.files), "record")}.${left}`;
  const notes: Note[] = [
    ...written.conclusion.notes.filter(({ code }) => code === "ColumnAdded"),
    { healthStatus: "ok", code: "StatementRun", message },
  ];
  const { id, inputs, splits, recipe, maxParseExceptions } = read.plan;
  return {
    // The rows are those of the second load, and all that is said about records is from the first.
    plan: {
      ...plan,
      id,
      inputs,
      splits,
      maxParseExceptions,
      recipe: { ...plan.recipe, errorHandling: recipe.errorHandling },
    },
    results: withFiles(read.results, files),
    conclusion: { ...read.conclusion, notes: [...notes, ...read.conclusion.notes] },
  };
}

function empty(read: Finished, why: string): Finished {
  return ended(read, "InsertCannotBeEmpty", `The statement gave nothing to store. ${why}`);
}

function ended(read: Finished, code: string, why: string): Finished {
  const conclusion = failure("no_rows_ingested", code, `${why} The table is unchanged.`);
  const kept = read.conclusion.notes.filter((note) => note.code !== "JobCompleted" && note.code !== code);
  return { ...read, conclusion: { ...conclusion, notes: [...kept, ...conclusion.notes] } };
}
