import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import type { Stores } from "../../catalog/stores.js";
import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { FieldSet } from "../../formats/field-set.js";
import { newPart, type Format, type Input, type Sample } from "../../formats/format.js";
import { rejectFiles, stateStamp } from "../../rejects/files.js";
import type { RejectScope } from "../../rejects/scan.js";
import { unpackArchives } from "../../sources/archives.js";
import { pinRejects, type RejectSelection } from "../../sources/rejects.js";
import type { PinnedInput, SourceContext } from "../../sources/source.js";
import { inputOpener, pinInputs, type SourceType } from "../../sources/sources.js";
import type { TableDefinition } from "../../tables/definition.js";
import { findLoader } from "../../tables/endings.js";
import type { TableRef } from "../../tables/paths.js";
import { readSnapshot } from "../../tables/read.js";
import type { Snapshot } from "../../tables/snapshot.js";
import { compileTransform } from "../pipeline/transform.js";
import type { TimeFilter } from "../pipeline/work.js";
import { inferenceNotes } from "../report/field-notes.js";
import type { Note } from "../report/notes.js";
import { intervalFilters, replacementOf, type Replacement } from "../rewrites/replace.js";
import type { Recipe } from "../spec/recipe.js";
import { knownNames, needsSample, resolvedSpec, resolveRecipe } from "../spec/resolve.js";
import { sharedSettings } from "./shared-settings.js";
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

/** Makes the recipe, from a sample of the inputs if the spec leaves anything open. */
export async function settleRecipe(
  context: SourceContext,
  jobId: string,
  spec: BatchSpec,
  table: TableDefinition,
  inputs: PinnedInput[],
): Promise<{ recipe: Recipe; resolved: BatchSpec; sample?: Sample }> {
  const readable = inputs.filter(({ skipped, error }) => skipped === undefined && error === undefined);
  const opened = readable.map(inputOpener(context, spec.source.type));
  const [sample, formatSettings = spec.source.formatSettings] = await Promise.all([
    needsSample(spec) ? sampleInputs(context, spec, table, opened) : undefined,
    sharedSettings(opened),
  ]);
  const recipe = resolveRecipe(jobId, spec, table, sample);
  try {
    compileTransform(recipe);
  } catch (error) {
    // Fields that a sample lacks because no input could be read are not the spec's fault.
    throw (
      (sample?.fields.length || !needsSample(spec) ? undefined : await readingFault(context, spec, inputs)) ?? error
    );
  }
  // JSON has no header that could lack a field.
  const sampled = new Set(inputs.length === 1 ? sample?.fields.map(({ name }) => name) : []);
  const mayLack = (name: string): boolean => formatSettings?.format !== "nd-json" && !sampled.has(name);
  return { recipe, sample, resolved: resolvedSpec(spec, recipe, formatSettings, mayLack) };
}

async function readingFault(
  context: SourceContext,
  spec: BatchSpec,
  inputs: PinnedInput[],
): Promise<Error | undefined> {
  const first = inputs.find(({ skipped }) => skipped === undefined);
  if (!first) return undefined;
  const { input, format } = inputOpener(context, spec.source.type)(first);
  const { engine, storage } = context.stores;
  const [part, options] = [newPart(input), { engine, scratchPath: () => storage.scratchPath(), maxRecords: 1 }];
  for await (const batch of format.read([part], new FieldSet([]), options)) if (batch.count > 0) return undefined;
  const { error } = part.report;
  return error && badArgument({ target: "source", message: `Cannot read "${input.name}". ${error.message}` });
}

async function sampleInputs(
  context: SourceContext,
  spec: BatchSpec,
  table: TableDefinition,
  opened: { input: Input; format: Format }[],
): Promise<Sample | undefined> {
  const format = opened[0]?.format;
  const { engine, storage } = context.stores;
  const alike = opened.filter((each) => each.format === format).map(({ input }) => input);
  return format?.sample(alike, knownNames(spec, table), { engine, scratchPath: () => storage.scratchPath() });
}

export async function markLoaded(
  { storage }: Stores,
  table: TableRef,
  inputs: PinnedInput[],
  snapshot: Snapshot,
): Promise<PinnedInput[]> {
  const limit = pLimit(16);
  const loaders = await Promise.all(
    inputs.map(({ digest }) =>
      digest === undefined ? undefined : limit(findLoader, storage, table, snapshot, digest),
    ),
  );
  const earlier = new Map<string, string>();
  return inputs.map((input, index) => {
    const { digest, name } = input;
    if (digest === undefined) return input;
    const [job, twin] = [loaders[index], earlier.get(digest)];
    if (job !== undefined) return { ...input, skipped: `Job ${job} has already loaded this content into the table.` };
    if (twin !== undefined) return { ...input, skipped: `It has the same content as "${twin}".` };
    earlier.set(digest, name);
    return input;
  });
}
