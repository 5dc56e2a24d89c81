import { parseTrustedJson } from "../contract/json.js";
import type { Schemas } from "../contract/schemas.js";
import { sumTallies, type Tally } from "../contract/tally.js";
import { toDeclaredType } from "../contract/values.js";
import type { RecordBatch } from "../formats/batch.js";
import { layoutReader } from "../formats/kept-records.js";
import { toUtf8 } from "../formats/text/encoding.js";
import type { FieldSet } from "../formats/field-set.js";
import type { Stores } from "../catalog/stores.js";
import { Pipeline, totalOf, type Conditions } from "./pipeline/pipeline.js";
import { compileTransform, fieldSetFor, outputsFor } from "./pipeline/transform.js";
import { presentReject } from "./rejects/presentation.js";
import { fieldNotes, fieldsFound } from "./report/field-notes.js";
import { causeNotes, type Note } from "./report/notes.js";
import type { Recipe } from "./spec/recipe.js";

export const PREVIEW_RECORDS = 1000;

/** A preview shows fewer records where they are this large together. */
export const PREVIEW_BYTES = 8 * 1024 * 1024;
const SHOWN_RECORDS = 100;
const SHOWN_BYTES = 10_000;

export interface PreviewOrder {
  recipe: Recipe;
  conditions: Omit<Conditions, "allowance">;
  /** The job whose rejects the records are, if they are any. */
  ownerId?: string;
  notes: Note[];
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
