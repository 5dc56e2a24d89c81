import { badArgument } from "../contract/errors.js";
import { parseTrustedJson } from "../contract/json.js";
import type { Schemas } from "../contract/schemas.js";
import { sumTallies, type Tally } from "../contract/tally.js";
import { toDeclaredType } from "../contract/values.js";
import type { RecordBatch } from "../formats/batch.js";
import { newPart, readOptions } from "../formats/format.js";
import { layoutReader } from "../formats/kept-records.js";
import { toUtf8 } from "../formats/text/encoding.js";
import type { FieldSet } from "../formats/field-set.js";
import type { Stores } from "../catalog/stores.js";
import { unpackArchives } from "../sources/archives.js";
import type { PinnedInput, SourceContext } from "../sources/source.js";
import { inputOpener } from "../sources/sources.js";
import type { TableDefinition } from "../tables/definition.js";
import { readSnapshot } from "../tables/read.js";
import { findTable } from "../tables/tables.js";
import { markLoaded } from "./batch/loaded-files.js";
import type { BatchSpec } from "./batch/plan.js";
import { settleRecipe } from "./batch/recipe.js";
import { Pipeline, totalOf, type Conditions } from "./pipeline/pipeline.js";
import { compileTransform, fieldSetFor, outputsFor } from "./pipeline/transform.js";
import { presentReject } from "./rejects/presentation.js";
import { fieldNotes, fieldsFound, inferenceNotes } from "./report/field-notes.js";
import { causeNotes, listed, type Note } from "./report/notes.js";
import { remarkNotes } from "./report/remark-notes.js";
import { intervalFilters } from "./rewrites/replace.js";
import type { Recipe } from "./spec/recipe.js";

export const PREVIEW_RECORDS = 1000;

/** A preview shows fewer records where they are this large together. */
const PREVIEW_BYTES = 8 * 1024 * 1024;
const SHOWN_RECORDS = 100;
const SHOWN_BYTES = 10_000;

export interface PreviewOrder {
  recipe: Recipe;
  conditions: Omit<Conditions, "allowance">;
  /** The job whose rejects the records are, if they are any. */
  ownerId?: string;
  notes: Note[];
}

/** What a batch job would make of its first records. It writes nothing. */
export async function previewBatch(
  context: SourceContext,
  spec: BatchSpec,
  table: TableDefinition,
  found: PinnedInput[],
  { loadTime = Date.now(), ownerId }: { loadTime?: number; ownerId?: string } = {},
): Promise<Schemas["Preview"]> {
  const inputs = (await unpackArchives(context, spec.source.type, found)).filter(({ skipped }) => !skipped);
  const { recipe, resolved, sample } = await settleRecipe(context, "preview", spec, table, inputs);
  const opened = inputs.map(inputOpener(context, spec.source.type));
  const format = opened[0]?.format;
  const parts = opened.filter((each) => each.format === format).map(({ input }) => newPart(input));
  const options = readOptions(context.stores, { maxRecords: PREVIEW_RECORDS, batchBytes: PREVIEW_BYTES });
  const order = {
    recipe,
    conditions: { loadTime, timeFilters: intervalFilters(spec) },
    ownerId,
    notes: inferenceNotes(recipe, sample),
  };
  const preview = await previewRecords(context.stores, order, (fields) => format?.read(parts, fields, options) ?? []);

  const faulty = parts.find(({ report }) => report.error);
  if (faulty && (recipe.errorHandling.onFileError ?? "fail") === "fail") {
    throw badArgument({
      target: "source",
      message: `Cannot read "${faulty.input.name}". ${faulty.report.error!.message}`,
    });
  }
  const remarks = remarkNotes(parts.map(({ input, report }) => ({ name: input.name, remarks: report.remarks })));
  const timestamp = new Date().toISOString();
  const notes = [...(await skipNotes(context, spec, inputs)), ...remarks];
  const logs = [...notes.map((note) => ({ timestamp, ...note })), ...(preview.logs ?? [])];
  return { resolvedSpec: resolved, ...preview, logs };
}

/** A preview reads even the files that the job would skip, so it has to say which they are. */
async function skipNotes({ stores, project }: SourceContext, spec: BatchSpec, inputs: PinnedInput[]): Promise<Note[]> {
  const table = spec.skipLoadedFiles ? await findTable(stores, project, spec.target.tableName) : undefined;
  const marked = table ? await markLoaded(stores, table, inputs, await readSnapshot(stores, table)) : [];
  const skipped = marked.filter((input) => input.skipped !== undefined);
  if (skipped.length === 0) return [];
  const message = `The job would skip ${listed(skipped.map(({ name }) => name))}. ${skipped[0]!.skipped}`;
  return [{ healthStatus: "warn", code: "FileSkipped", message }];
}

/** Runs the batches that `read` gives through the pipeline, and shows what it would store. */
export async function previewRecords(
  stores: Stores,
  { recipe, conditions, ownerId = "preview", notes }: PreviewOrder,
  read: (fields: FieldSet) => AsyncIterable<RecordBatch> | RecordBatch[],
): Promise<Omit<Schemas["Preview"], "resolvedSpec">> {
  const transform = compileTransform(recipe);
  const fields = fieldSetFor(transform);
  const pipeline = new Pipeline(stores, transform, { ...conditions, allowance: Infinity });
  const shown = { records: [] as string[], rows: [] as Record<string, unknown>[], rejects: [] as Schemas["Reject"][] };
  const tallies: Tally[] = [];
  for await (const batch of read(fields)) {
    if (shown.records.length === 0) shown.records = await firstRecords(batch);
    const outcome = await pipeline.preview(batch);
    shown.rows.push(...outcome.rows.map((row) => parseTrustedJson(row) as Record<string, unknown>));
    const createdAt = new Date();
    shown.rejects.push(
      ...outcome.rejects.map((reject) =>
        presentReject({ ...reject, ownerId, createdAt, state: reject.warning ? "warning" : "open" }),
      ),
    );
    tallies.push(totalOf(outcome));
    if (outcome.stop || sumTallies(tallies).numBytesProcessed >= PREVIEW_BYTES) break;
  }

  const { filteredBy, ...totals } = sumTallies(tallies);
  const columns = outputsFor(transform, fields.fields).map(({ column: { name, type, nullable } }) => ({
    name,
    ...toDeclaredType(type),
    nullable,
  }));
  const filled =
    shown.rows.length === 0
      ? undefined
      : columns.map(({ name }) => name).filter((name) => shown.rows.some((row) => row[name] !== null));
  const facts = { ...fieldsFound(fields), filled };
  const timestamp = new Date().toISOString();
  const logs = [...notes, ...causeNotes(pipeline.causes.counts), ...fieldNotes(transform, facts)].map((note) => ({
    timestamp,
    ...note,
  }));
  return { ...shown, columns, totals: { ...totals, numRowsPersisted: 0 }, filteredBy, logs };
}

async function firstRecords(batch: RecordBatch): Promise<string[]> {
  const records = Int32Array.from({ length: Math.min(batch.count, SHOWN_RECORDS) }, (_, record) => record);
  const locate = await batch.locate(records);
  const layoutOf = layoutReader();
  return Array.from(records, locate).map(({ raw, layout }) =>
    new TextDecoder().decode(toUtf8(raw.subarray(0, SHOWN_BYTES), layoutOf(layout).encoding)),
  );
}
