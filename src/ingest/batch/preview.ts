import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { newPart, readOptions } from "../../formats/format.js";
import { unpackArchives } from "../../sources/archives.js";
import type { PinnedInput, SourceContext } from "../../sources/source.js";
import { inputOpener } from "../../sources/sources.js";
import type { TableDefinition } from "../../tables/definition.js";
import { readSnapshot } from "../../tables/read.js";
import { findTable } from "../../tables/tables.js";
import { PREVIEW_BYTES, PREVIEW_RECORDS, previewRecords } from "../preview.js";
import { markLoaded } from "./loaded-files.js";
import type { BatchSpec } from "./plan.js";
import { settleRecipe } from "./recipe.js";
import { inferenceNotes } from "../report/field-notes.js";
import { listed, type Note } from "../report/notes.js";
import { remarkNotes } from "../report/remark-notes.js";
import { intervalFilters } from "../rewrites/replace.js";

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
