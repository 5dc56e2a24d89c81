import type { Stores } from "../../catalog/stores.js";
import type { Sample } from "../../formats/format.js";
import type { MessageReader } from "../../formats/messages/reader.js";
import type { Chunk } from "../../sources/streams/stream.js";
import type { TableDefinition } from "../../tables/definition.js";
import { compileTransform, fieldSetFor } from "../pipeline/transform.js";
import { inferenceNotes } from "../report/field-notes.js";
import type { Note } from "../report/notes.js";
import { needsSample, resolvedSpec } from "../spec/resolve.js";
import type { StreamAttempt } from "./commits.js";
import { sampleMessages, streamRecipe } from "./recipe.js";
import type { StreamSpec } from "./spec.js";
import type { Loading } from "./stage.js";

/** What a run has made of its spec. Later runs of that spec are given the sample back, so that they decide alike. */
export interface Resolution {
  resolved: StreamSpec;
  sample?: Sample;
  notes: Note[];
}

/**
 * Gives the function that says how to load some chunks. What the spec leaves open is settled by the first messages that
 * can be parsed; until there are any, a recipe that knows no fields will do to reject the others.
 */
export async function planLoading(
  { engine }: Stores,
  { jobId, spec }: StreamAttempt,
  given: { table: TableDefinition; reader: MessageReader; sample?: Sample },
  onResolved: (resolution: Resolution) => Promise<void>,
): Promise<(chunks: Chunk[]) => Promise<Loading>> {
  const { table, reader } = given;
  let settled: Loading | undefined;

  const loadingBy = async (sample: Sample | undefined): Promise<Loading> => {
    const recipe = streamRecipe(jobId, spec, table, sample);
    const transform = compileTransform(recipe);
    const loading = { reader, transform, fields: fieldSetFor(transform) };
    if (sample?.records === 0) return loading;
    const notes = sample === given.sample ? [] : inferenceNotes(recipe, sample);
    await onResolved({ resolved: resolvedSpec(spec, recipe, reader.settings), sample, notes });
    return (settled = loading);
  };

  if (given.sample || !needsSample(spec)) await loadingBy(given.sample);
  return async (chunks) => settled ?? loadingBy(await sampleMessages(engine, spec, table, reader, chunks));
}
