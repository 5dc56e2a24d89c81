import assert from "node:assert";
import type { Stores } from "../../catalog/stores.js";
import { accepted } from "../../contract/tally.js";
import { mergedRows } from "../../tables/aggregates.js";
import { totalRows, type DataFile } from "../../tables/change.js";
import { COUNT_COLUMN, newDefinition, type Column } from "../../tables/definition.js";
import { rewriteFiles } from "../../tables/rewrite.js";
import { unlessOverflow } from "../pipeline/rollup.js";
import { compileTransform, fieldSetFor, outputsFor } from "../pipeline/transform.js";
import type { Conclusion } from "../receipt.js";
import { rollupNotes } from "../report/rollup-notes.js";
import type { BatchPlan } from "./plan.js";
import { tallyOfSplits, type SplitResult } from "./split-result.js";

/** All that an attempt's commit is made from. */
export interface Finished {
  plan: BatchPlan;
  results: SplitResult[];
  conclusion: Conclusion;
}

/** The last work on a completed attempt's rows. Each batch was rolled up alone, so their rows are merged once more. */
export async function finishRows(stores: Stores, finished: Finished, signal: AbortSignal): Promise<Finished> {
  const { plan, results, conclusion } = finished;
  if (conclusion.state !== "completed") return finished;
  const [staged, records] = [results.flatMap(({ files }) => files), accepted(tallyOfSplits(results))];
  if (plan.recipe.timeResolution === undefined) {
    assert.equal(totalRows(staged), records, "The staged rows are not the accepted records.");
    return finished;
  }
  const files =
    staged.length > 1 ? await unlessOverflow(merge(stores, finished, staged, signal), async () => staged) : staged;
  const notes = [...rollupNotes(plan.recipe, records, totalRows(files)), ...conclusion.notes];
  return { plan, results: withFiles(results, files), conclusion: { ...conclusion, notes } };
}

/** The same results, with other rows in place of theirs. */
export function withFiles(results: SplitResult[], files: DataFile[]): SplitResult[] {
  return results.map((result, index) => ({ ...result, files: index === 0 ? files : [] }));
}

/** The columns that an attempt's mappings and late fields give. */
export function columnsWritten({ recipe }: BatchPlan, results: SplitResult[]): Column[] {
  const transform = compileTransform(recipe);
  const { fields } = fieldSetFor(transform, [...new Set(results.flatMap(({ late }) => late))]);
  return outputsFor(transform, fields).map(({ column }) => column);
}

function merge(
  stores: Stores,
  { plan, results }: Finished,
  files: DataFile[],
  signal: AbortSignal,
): Promise<DataFile[]> {
  const isCount = ({ name }: Column): boolean => name === COUNT_COLUMN;
  const columns = [
    ...columnsWritten(plan, results).filter((column) => !isCount(column)),
    ...plan.recipe.columns.filter(isCount),
  ];
  const definition = newDefinition("", { ...plan.recipe.clustering, columns });
  return rewriteFiles({ stores, table: plan.table, signal }, definition, files, {
    select: (rows) => mergedRows(columns, rows),
  });
}
