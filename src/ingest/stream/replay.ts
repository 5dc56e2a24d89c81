import type { Schemas } from "../../contract/schemas.js";
import type { Sample } from "../../formats/format.js";
import { layoutReader } from "../../formats/kept-records.js";
import { keptMessages } from "../../formats/messages/kept.js";
import { MESSAGE_TIME } from "../../formats/messages/message.js";
import { rejectFiles } from "../../rejects/files.js";
import { readKeptRecords } from "../../rejects/kept.js";
import type { RejectScope } from "../../rejects/scan.js";
import { schemaFinder } from "../../sources/registry.js";
import type { SourceContext } from "../../sources/source.js";
import { selectionOf, type ReplayedSpecs } from "../rejects/replay.js";
import { Problems } from "../spec/problems.js";
import { needsSample, resolvedSpec } from "../spec/resolve.js";
import { checkMessageFormat } from "./accept.js";
import { sampleMessages, streamRecipe } from "./recipe.js";
import { messageSettings, type StreamSpec } from "./spec.js";

const ENOUGH_MESSAGES = 1000;
const MOST_FILES = 50;

/**
 * The specs that a stream's replay starts from. A stream that has parsed nothing under its spec has resolved nothing,
 * as when its format was wrong or its only schema was missing, so then its rejects are the sample.
 */
export async function specsToReplay(
  context: SourceContext,
  scope: RejectScope,
  { spec: posted, resolvedSpec: resolved }: ReplayedSpecs,
  request: Schemas["ReplayRequest"],
): Promise<ReplayedSpecs> {
  const stream = posted as StreamSpec;
  const source = { ...stream.source, formatSettings: { ...stream.source.formatSettings, ...request.formatSettings } };
  const formatSettings = messageSettings({ ...stream, source });
  const problems = new Problems();
  await checkMessageFormat(context, formatSettings, problems);
  problems.throwIfAny();

  // The message's time is no column of its own, even where the replay maps `__time` from something else.
  const dimensionExclusions = [...(stream.dimensionExclusions ?? []), MESSAGE_TIME];
  const spec = { ...stream, dimensionExclusions, source: { ...source, formatSettings } };
  if (resolved) return { spec, resolvedSpec: resolved };
  const sample = needsSample(spec) ? await sampleRejects(context, scope, spec, request) : undefined;
  const recipe = streamRecipe(scope.jobId, spec, scope.snapshot.definition, sample);
  return { spec, resolvedSpec: resolvedSpec(spec, recipe, formatSettings) };
}

async function sampleRejects(
  context: SourceContext,
  scope: RejectScope,
  spec: StreamSpec,
  request: Schemas["ReplayRequest"],
): Promise<Sample | undefined> {
  const { stores } = context;
  const { filter, corrections } = selectionOf(scope, request);
  const messagesOf = keptMessages(layoutReader(spec.source.formatSettings), schemaFinder(context));
  const kept = [];
  for (const file of rejectFiles(scope.snapshot, scope.jobId).slice(-MOST_FILES).reverse()) {
    const [first] = await readKeptRecords(stores, scope, file, { ...filter, states: ["open"] });
    if (first && kept.push(...(await messagesOf(first, corrections))) >= ENOUGH_MESSAGES) break;
  }
  const reader = kept[0]?.reader;
  const messages = kept.filter((each) => each.reader === reader).map(({ message }) => message);
  const chunk = { topic: "", id: "", partition: 0, messages, next: 0 };
  return reader && sampleMessages(stores.engine, spec, scope.snapshot.definition, reader, [chunk]);
}
