import type { Stores } from "../../catalog/stores.js";
import { emptyTally, sumTallies } from "../../contract/tally.js";
import { newPart, readOptions } from "../../formats/format.js";
import { readingAhead } from "../../formats/read-ahead.js";
import { inputOpener } from "../../sources/sources.js";
import { FileStager } from "../../tables/stager.js";
import { Pipeline } from "../pipeline/pipeline.js";
import { compileTransform, fieldSetFor, outputsFor } from "../pipeline/transform.js";
import { fieldsFound } from "../report/field-notes.js";
import type { BatchPlan } from "./plan.js";
import type { SplitResult } from "./split-result.js";
import type { Split } from "./splits.js";

/** What the splits before this one turned out to hold. A split that runs beside them assumes nothing. */
export interface Hindsight {
  /** How many bad records they had. */
  bad: number;
  /** The fields that they found late. */
  late: string[];
}

export interface SplitWatch {
  signal?: AbortSignal;
  onProgress?(result: SplitResult): Promise<void>;
}

/** Reads one split and stages its rows and rejects. It commits nothing, so it may run any number of times. */
export async function loadSplit(
  stores: Stores,
  plan: BatchPlan,
  split: Split,
  watch: SplitWatch,
  hindsight: Hindsight = { bad: 0, late: [] },
): Promise<SplitResult> {
  const result = await readSplit(stores, plan, split, watch, hindsight);
  const broken = result.parts.filter(({ error }) => error !== undefined);
  if (plan.recipe.errorHandling.onFileError !== "skip" || broken.every(({ tally }) => tally.numRowsRead === 0))
    return result;

  // Their records share files with those of sound inputs, so the sound ones are read again without them.
  const sound = split.filter(({ input }) => !broken.some((part) => part.input === input));
  const rest = await loadSplit(stores, plan, sound, watch, hindsight);
  const parts = [...rest.parts, ...broken.map((part) => ({ ...part, tally: emptyTally() }))];
  return { ...rest, parts: parts.sort((a, b) => a.input - b.input) };
}

async function readSplit(
  stores: Stores,
  plan: BatchPlan,
  split: Split,
  { signal, onProgress }: SplitWatch,
  hindsight: Hindsight,
): Promise<SplitResult> {
  const { table, loadTime, timeFilters, maxParseExceptions = Infinity } = plan;
  const transform = compileTransform(plan.recipe);
  const fields = fieldSetFor(transform, hindsight.late);
  const pipeline = new Pipeline(
    stores,
    transform,
    { allowance: maxParseExceptions - hindsight.bad, loadTime, timeFilters },
    signal,
  );
  const stager = new FileStager(stores.storage, table);
  const opened = split
    .map(({ input }) => plan.inputs[input]!)
    .map(inputOpener({ stores, project: table.project }, plan.sourceType));
  const inputs = readingAhead(opened.map(({ input }) => input));
  const parts = split.map(({ range }, index) => newPart(inputs[index]!, range));

  const tallies = split.map(() => emptyTally());
  const filled = new Set<string>();
  const staged: Pick<SplitResult, "files" | "rejects" | "resolved" | "stop"> = { files: [], rejects: [], resolved: [] };
  let reached = parts.length;
  const resultSoFar = (done: boolean): SplitResult => ({
    ...structuredClone(staged),
    planId: plan.id,
    done,
    parts: parts.slice(0, reached).map(({ report: { error, ...report } }, index) => ({
      ...structuredClone(report),
      input: split[index]!.input,
      tally: tallies[index]!,
      // What lies beyond the record that stopped the job does not count, a fault in the file included.
      error:
        staged.stop && index === reached - 1 && plan.recipe.errorHandling.onFileError !== "skip"
          ? undefined
          : error?.message,
    })),
    causes: pipeline.causes.counts,
    ...fieldsFound(fields),
    filled: [...filled],
  });

  let reported: Promise<void> = Promise.resolve();
  const options = readOptions(stores, { signal });
  for await (const batch of opened[0]?.format.read(parts, fields, options) ?? []) {
    const outcome = await pipeline.load(batch, stager);
    for (const { part, tally } of outcome.tallies) tallies[part] = sumTallies([tallies[part]!, tally]);
    for (const { column } of outputsFor(transform, batch.fields))
      if (!outcome.empty.includes(column.name)) filled.add(column.name);
    staged.files.push(...outcome.files);
    if (outcome.rejects) staged.rejects.push(outcome.rejects);
    if (outcome.resolved) staged.resolved.push(outcome.resolved);
    if (outcome.stop) {
      [staged.stop, reached] = [outcome.stop, outcome.tallies.at(-1)!.part + 1];
      break;
    }
    // Progress names only files that are in storage, and the next batch is read while they get there.
    const progress = resultSoFar(false);
    reported = Promise.all([reported, stager.published()]).then(() => onProgress?.(progress));
    reported.catch(() => {});
  }
  await Promise.all([reported, stager.published()]);
  return resultSoFar(true);
}
