import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { FieldSet } from "../../formats/field-set.js";
import { newPart, readOptions, type Format, type Input, type Sample } from "../../formats/format.js";
import type { PinnedInput, SourceContext } from "../../sources/source.js";
import { inputOpener } from "../../sources/sources.js";
import type { TableDefinition } from "../../tables/definition.js";
import { compileTransform } from "../pipeline/transform.js";
import type { Recipe } from "../spec/recipe.js";
import { knownNames, needsSample, resolvedSpec, resolveRecipe } from "../spec/resolve.js";
import { sharedSettings } from "./shared-settings.js";

type BatchSpec = Schemas["BatchJobSpec"];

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
  const [part, options] = [newPart(input), readOptions(context.stores, { maxRecords: 1 })];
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
  const alike = opened.filter((each) => each.format === format).map(({ input }) => input);
  return format?.sample(alike, knownNames(spec, table), readOptions(context.stores));
}
