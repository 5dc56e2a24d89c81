import type { Engine } from "../../engine/engine.js";
import { TIME_COLUMN } from "../../contract/values.js";
import type { Sample } from "../../formats/format.js";
import { SAMPLE_RECORDS, TextSample } from "../../formats/inference/text-sample.js";
import { MESSAGE_TIME } from "../../formats/messages/message.js";
import type { MessageReader } from "../../formats/messages/reader.js";
import type { Chunk } from "../../sources/streams/stream.js";
import { quoteName } from "../../sql/compile.js";
import type { TableDefinition } from "../../tables/definition.js";
import { LOAD_TIME, type Recipe } from "../spec/recipe.js";
import { knownNames, resolveRecipe } from "../spec/resolve.js";
import { batchesOf, firstMessages } from "./batches.js";
import type { StreamSpec } from "./spec.js";

/** The fields of the first of these messages, and their types. */
export async function sampleMessages(
  engine: Engine,
  spec: StreamSpec,
  table: TableDefinition,
  reader: MessageReader,
  chunks: Chunk[],
): Promise<Sample> {
  const sample = new TextSample(knownNames(spec, table));
  for await (const { batch } of batchesOf(firstMessages(chunks, SAMPLE_RECORDS), reader.forSampling(), sample.fieldSet))
    sample.add(batch);
  return sample.conclude(engine);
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
