import { randomUUID } from "node:crypto";
import type { Stores } from "../../catalog/stores.js";
import type { Schemas } from "../../contract/schemas.js";
import { rejectFiles } from "../../rejects/files.js";
import type { RejectScope } from "../../rejects/scan.js";
import { stateStamp } from "../../rejects/superseding.js";
import { unpackArchives } from "../../sources/archives.js";
import { pinRejects, type RejectSelection } from "../../sources/rejects.js";
import type { PinnedInput } from "../../sources/source.js";
import { inputOpener, pinInputs, type SourceType } from "../../sources/sources.js";
import type { TableDefinition } from "../../tables/definition.js";
import type { TableRef } from "../../tables/paths.js";
import { readSnapshot } from "../../tables/read.js";
import type { TimeFilter } from "../pipeline/work.js";
import { inferenceNotes } from "../report/field-notes.js";
import type { Note } from "../report/notes.js";
import { intervalFilters, replacementOf, type Replacement } from "../rewrites/replace.js";
import type { Recipe } from "../spec/recipe.js";
import { markLoaded } from "./loaded-files.js";
import { settleRecipe } from "./recipe.js";
import { planSplits, type Split, type SplitSizing } from "./splits.js";

export type BatchSpec = Schemas["BatchJobSpec"];

/** One attempt of one job at one table. */
export interface Attempt {
  jobId: string;
  attempt: number;
  table: TableRef;
}

/** Everything that an attempt decides before it reads, as plain JSON. It is made once, and all splits follow it. */
export interface BatchPlan extends Attempt {
  /** Tells it from an earlier or later plan of the same attempt. */
  id: string;
  sourceType: SourceType;
  inputs: PinnedInput[];
  splits: Split[];
  recipe: Recipe;
  timeFilters: TimeFilter[];
  /** In epoch milliseconds. */
  loadTime: number;
  maxParseExceptions?: number;
  skipLoadedFiles?: boolean;
  replacement?: Replacement;
  /** Where the records are another job's rejects: that job, and the state in which its rejects were found. */
  replay?: { ownerId: string; stamp: string };
}

/** What was settled when the job was posted. */
export interface BatchGiven {
  inputs?: PinnedInput[];
  /** For a replay, whose rejects are pinned anew by each plan. */
  replay?: RejectSelection;
  loadTime?: number;
}

export interface BatchOrder extends Attempt {
  spec: BatchSpec;
  given: BatchGiven;
  /** In place of the table's, where the rows are only staged for a later step. */
  definition?: TableDefinition;
  /** The table's version when the attempt began. */
  tableVersion: number;
  loadTime: number;
}

/** Throws a `RequestError` if the spec does not fit what the records turn out to be. */
export async function planBatch(
  stores: Stores,
  order: BatchOrder,
  sizing: SplitSizing,
): Promise<{ plan: BatchPlan; resolved: BatchSpec; notes: Note[] }> {
  const { jobId, attempt, table, spec, given } = order;
  const loadTime = given.loadTime ?? order.loadTime;
  const context = { stores, project: table.project };
  const snapshot = await readSnapshot(stores, table);
  const replayed =
    spec.source.type === "rejects"
      ? replayInputs({ table, snapshot, jobId: spec.source.jobId }, spec, given.replay!)
      : undefined;
  const found = replayed?.inputs ?? given.inputs ?? (await pinInputs(context, spec.source));
  const pinned = await unpackArchives(context, spec.source.type, found);
  const replacement = replacementOf(spec, order.tableVersion);
  // What the table already holds is just what a replace is about to remove.
  const skipLoadedFiles = spec.skipLoadedFiles && !replacement;
  const inputs = skipLoadedFiles ? await markLoaded(stores, table, pinned, snapshot) : pinned;
  const { recipe, resolved, sample } = await settleRecipe(
    context,
    jobId,
    spec,
    order.definition ?? snapshot.definition,
    inputs,
  );
  const splits = await planSplits(inputs, inputOpener(context, spec.source.type), sizing);
  const { maxParseExceptions } = spec;
  const settings = {
    maxParseExceptions,
    skipLoadedFiles,
    loadTime,
    timeFilters: intervalFilters(spec),
    replacement,
    replay: replayed?.replay,
  };
  const plan = {
    id: randomUUID(),
    jobId,
    attempt,
    table,
    sourceType: spec.source.type,
    inputs,
    splits,
    recipe,
    ...settings,
  };
  return { plan, resolved, notes: inferenceNotes(recipe, sample) };
}

export function replayInputs(
  scope: RejectScope,
  spec: BatchSpec,
  selection: RejectSelection,
): { inputs: PinnedInput[]; replay: NonNullable<BatchPlan["replay"]> } {
  const ownerId = rejectFiles(scope.snapshot, scope.jobId)[0]?.ownerId ?? scope.jobId;
  const inputs = pinRejects(scope, selection, spec.source.formatSettings ?? {});
  return { inputs, replay: { ownerId, stamp: stateStamp(scope.snapshot, ownerId) } };
}
