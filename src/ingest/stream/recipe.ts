import type { Engine } from "../../engine/engine.js";
import { TIME_COLUMN, type ValueType } from "../../contract/values.js";
import type { Sample, SampledField } from "../../formats/format.js";
import { SAMPLE_RECORDS, TextSample } from "../../formats/inference/text-sample.js";
import { MESSAGE_TIME } from "../../formats/messages/message.js";
import type { MessageReader } from "../../formats/messages/reader.js";
import { commonType } from "../../formats/relation/typed-sample.js";
import type { Layout } from "../../formats/text/layout.js";
import type { Chunk } from "../../sources/streams/stream.js";
import { quoteName } from "../../sql/compile.js";
import type { TableDefinition } from "../../tables/definition.js";
import { LOAD_TIME, type Recipe } from "../spec/recipe.js";
import { knownNames, resolveRecipe } from "../spec/resolve.js";
import { batchesOf, countMessages, firstMessages } from "./batches.js";
import type { StreamSpec } from "./spec.js";

/** The fields of the first of these messages, and their types. */
export async function sampleMessages(
  engine: Engine,
  spec: StreamSpec,
  table: TableDefinition,
  reader: MessageReader,
  chunks: Chunk[],
): Promise<Sample> {
  const sampler = reader.forSampling();
  const sampleOf = async (some: Chunk[]): Promise<Sample> => {
    const sample = new TextSample(knownNames(spec, table));
    for await (const { batch } of batchesOf(some, sampler, sample.fieldSet)) sample.add(batch);
    return sample.conclude(engine);
  };
  const first = await sampleOf(firstMessages(chunks, SAMPLE_RECORDS));
  // A compacted topic may start with any number of tombstones.
  const sample = first.records > 0 || countMessages(chunks) <= SAMPLE_RECORDS ? first : await sampleOf(chunks);
  return withStatedTypes(
    sample,
    [...sampler.schemas!].flatMap(({ types = [] }) => types),
  );
}

/** A schema knows better than a few records, and knows the fields that they leave empty. Only text may be a time unsaid. */
function withStatedTypes(sample: Sample, stated: NonNullable<Layout["types"]>): Sample {
  const types = new Map<string, ValueType>();
  for (const [name, type] of stated) types.set(name, commonType(types.get(name) ?? type, type));
  const sampled = new Map(sample.fields.map((field) => [field.name, field]));
  const typed = [...types].map(([name, type]): SampledField => {
    const field = sampled.get(name);
    const agrees = field?.type === type || (type === "string" && field?.type === "timestamp");
    return agrees ? field : { name, type, filled: field?.filled ?? 0 };
  });
  return { ...sample, fields: [...typed, ...sample.fields.filter(({ name }) => !types.has(name))] };
}

/** As for a batch job, but where that would fall back on the time of the load, a message has a time of its own. */
export function streamRecipe(jobId: string, spec: StreamSpec, table: TableDefinition, sample?: Sample): Recipe {
  const recipe = resolveRecipe(jobId, spec, table, sample);
  const fallback = recipe.mappings.find(
    (mapping) =>
      mapping.columnName === TIME_COLUMN && mapping.expression === LOAD_TIME && !spec.mappings?.includes(mapping),
  );
  const mappings = recipe.mappings.map((mapping) =>
    mapping === fallback ? { ...mapping, expression: quoteName(MESSAGE_TIME) } : mapping,
  );
  const others = recipe.fields.filter(({ name }) => name !== MESSAGE_TIME);
  const isRead = fallback !== undefined || others.length < recipe.fields.length;
  return { ...recipe, mappings, fields: isRead ? [...others, { name: MESSAGE_TIME, type: "timestamp" }] : others };
}
