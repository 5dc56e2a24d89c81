import { badArgument, Outage } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import type { RecordBatch } from "../../formats/batch.js";
import type { FieldSet } from "../../formats/field-set.js";
import type { SourceContext } from "../../sources/source.js";
import type { Chunk, Stream } from "../../sources/streams/stream.js";
import { withStream } from "../../sources/streams/streams.js";
import { PREVIEW_RECORDS, previewRecords } from "../preview.js";
import { inferenceNotes } from "../report/field-notes.js";
import { needsSample, resolvedSpec } from "../spec/resolve.js";
import { checkStream } from "./accept.js";
import { batchesOf, countMessages, firstMessages } from "./batches.js";
import { sampleMessages, streamRecipe } from "./recipe.js";
import { openReader, timeFiltersOf, type StreamSpec } from "./spec.js";
import { withMessageCounts } from "./stage.js";

const PREVIEW_BYTES = 4 * 1024 * 1024;

/** What a stream would make of the oldest messages that its source has. It writes nothing and moves no offset. */
export async function previewStream(
  context: SourceContext,
  spec: StreamSpec,
  signal: AbortSignal,
): Promise<Schemas["Preview"]> {
  const { stores } = context;
  const { target, connection } = await checkStream(context, spec);
  const reader = await openReader(context, spec);
  const chunks = await withStream(context, connection.name, signal, oldestChunks).catch(blameSource);
  await reader.learn(() => chunks.flatMap(({ messages }) => messages)).catch(blameSource);

  const { definition } = target;
  const sample = needsSample(spec) ? await sampleMessages(stores.engine, spec, definition, reader, chunks) : undefined;
  const recipe = streamRecipe("preview", spec, definition, sample);
  const conditions = { loadTime: Date.now(), timeFilters: timeFiltersOf(spec, Date.now()) };
  async function* read(fields: FieldSet): AsyncGenerator<RecordBatch> {
    for await (const { batch } of batchesOf(chunks, reader, fields)) yield batch;
  }
  const preview = await previewRecords(stores, { recipe, conditions, notes: inferenceNotes(recipe, sample) }, read);
  const { filteredBy, ...totals } = withMessageCounts({ ...preview.totals, filteredBy: preview.filteredBy }, chunks);
  return { ...preview, resolvedSpec: resolvedSpec(spec, recipe, reader.settings), totals, filteredBy };
}

/** That the other side is away is this request's answer, not an outage of ours. */
function blameSource(error: unknown): never {
  throw error instanceof Outage ? badArgument({ target: "source", message: error.message }) : error;
}

async function oldestChunks(stream: Stream): Promise<Chunk[]> {
  await stream.start(new Map(), "earliest");
  let chunks: Chunk[] = [];
  for (let more; countMessages(chunks) < PREVIEW_RECORDS && (more = await stream.read(0)).length > 0;) {
    chunks = chunks.concat(more);
    if (countWithin(chunks, PREVIEW_BYTES) < countMessages(chunks)) break;
  }
  return firstMessages(chunks, Math.max(1, Math.min(PREVIEW_RECORDS, countWithin(chunks, PREVIEW_BYTES))));
}

/** How many of the first messages fit in `bytes`. */
function countWithin(chunks: Chunk[], bytes: number): number {
  const messages = chunks.flatMap((chunk) => chunk.messages);
  const over = messages.findIndex(({ value }) => (bytes -= value?.length ?? 0) < 0);
  return over < 0 ? messages.length : over;
}
