import { counted } from "../../contract/counts.js";
import { didYouMean } from "../../contract/suggestions.js";
import { TIME_COLUMN } from "../../contract/values.js";
import type { Sample } from "../../formats/format.js";
import type { Transform } from "../pipeline/transform.js";
import { LOAD_TIME, type Recipe } from "../spec/recipe.js";
import { listed, type Note } from "./notes.js";

/** What reading has shown about the source's fields and the table's columns, by name. */
export interface FieldFacts {
  late: string[];
  seen: string[];
  ignored: string[];
  /** Absent if there are no rows. */
  filled?: string[];
}

/** Says where the records' fields differ from what the spec or the table expects. */
export function fieldNotes(
  { recipe, fields, outputs }: Transform,
  { late, seen, ignored, filled }: FieldFacts,
): Note[] {
  const notes: Note[] = [];
  const warn = (code: string, message: string): void => void notes.push({ healthStatus: "warn", code, message });

  const columns = outputs.map(({ column }) => column.name);
  const added = [...columns.filter((name) => !recipe.columns.some((column) => column.name === name)), ...late];
  // A table's first load is expected to bring its columns.
  const isNews = recipe.columns.length > 1 ? added : late;
  if (filled && isNews.length > 0) {
    const why = late.length > 0 ? " A field that first appears after the sample loads as a string." : "";
    warn("ColumnAdded", `The table has new columns: ${listed(isNews)}.${why}`);
  }
  if (ignored.length > 0) {
    warn(
      "FieldIgnored",
      `These fields are not loaded, since the spec or the table has no place for them: ${listed(ignored)}.`,
    );
  }
  const missing =
    seen.length + ignored.length === 0
      ? []
      : [...new Set(fields.map(({ name }) => name))].filter((name) => !seen.includes(name));
  if (missing.length > 0) {
    warn(
      "FieldMissing",
      `No record has these fields: ${listed(missing)}.${didYouMean(missing[0]!, [...ignored, ...late])}`,
    );
  }
  const empty = columns.filter((name) => name !== TIME_COLUMN && filled && !filled.includes(name));
  if (empty.length > 0) {
    warn(
      "ColumnAlwaysNull",
      `These columns are null in every row: ${listed(empty)}. Check their mappings, and the fields' names.`,
    );
  }
  return notes;
}

/** Says what was guessed. `resolvedSpec` has the details. */
export function inferenceNotes(
  { fields, mappings, timeField, remarks = [] }: Recipe,
  sample: Sample | undefined,
): Note[] {
  if (!sample?.records) return [];
  const isLoadTime = mappings.some(
    ({ columnName, expression }) => columnName === TIME_COLUMN && expression === LOAD_TIME,
  );
  const fallback = isLoadTime ? " No field always holds a timestamp, so __time is the time of the load." : "";
  const time = timeField === undefined ? fallback : ` __time comes from the field ${listed([timeField])}.`;
  const message = `What the spec left open was inferred from ${counted(sample.records, "record")}, and is in resolvedSpec.${time}`;
  const markers = [...new Set(fields.flatMap(({ inferred, nullValues = [] }) => (inferred ? nullValues : [])))];
  const nulls: Note = {
    healthStatus: "warn",
    code: "NullsInferred",
    message: `The markers ${listed(markers)} are read as null, in the fields whose nullValues in resolvedSpec list them. To state the markers yourself, or none, set formatSettings.nullValues.`,
  };
  const hasGuessedNulls = markers.some((marker) => sample.nullMarkers?.includes(marker));
  return [{ healthStatus: "ok", code: "SpecInferred", message }, ...(hasGuessedNulls ? [nulls] : []), ...remarks];
}
