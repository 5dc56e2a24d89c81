import { counted } from "../../contract/counts.js";
import { didYouMean } from "../../contract/suggestions.js";
import { TIME_COLUMN } from "../../contract/values.js";
import type { FieldSet } from "../../formats/field-set.js";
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

export function fieldsFound({ late, seen, ignored }: FieldSet): Omit<FieldFacts, "filled"> {
  return { late: late.map(({ name }) => name), seen: [...seen], ignored: [...ignored] };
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
      `No record has these fields: ${listed(missing)}.${didYouMean(missing[0]!, [...ignored, ...late, ...seen])}`,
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
export function inferenceNotes({ mappings, timeField, remarks = [] }: Recipe, sample: Sample | undefined): Note[] {
  if (!sample?.records) return [];
  const isLoadTime = mappings.some(
    ({ columnName, expression }) => columnName === TIME_COLUMN && expression === LOAD_TIME,
  );
  const fallback = isLoadTime ? " No field always holds a timestamp, so __time is the time of the load." : "";
  const time = timeField === undefined ? fallback : ` __time comes from the field ${listed([timeField])}.`;
  const message = `What the spec left open was inferred from ${counted(sample.records, "record")}, and is in resolvedSpec.${time}`;
  const { nullMarkers = [] } = sample;
  const nulls: Note = {
    healthStatus: "warn",
    code: "NullMarkersFound",
    message: `Some fields have ${listed(nullMarkers)} where a number or a time would be, so they stay text or reject those records. If that means null, set formatSettings.nullValues to ${JSON.stringify(nullMarkers)}.`,
  };
  return [
    { healthStatus: "ok", code: "SpecInferred", message },
    ...(nullMarkers.length > 0 ? [nulls] : []),
    ...remarks,
  ];
}
