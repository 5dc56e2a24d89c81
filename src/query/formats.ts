import { FORMULA_START } from "../contract/spreadsheets.js";
import type { Schemas } from "../contract/schemas.js";
import type { Field } from "../contract/values.js";
import { literal } from "../engine/quoting.js";
import { asText, jsonArray, jsonObject, type NamedValue } from "../sql/values/writing.js";
import { isArray } from "../sql/values/types.js";

export type FormatName = NonNullable<Schemas["QueryRequest"]["resultFormat"]>;

export interface ResultFormat {
  contentType: string;
  /** SQL that writes one row as text. */
  row(values: NamedValue[]): string;
  /** The values of the header row. */
  header(columns: Field[]): NamedValue[];
  open: string;
  between: string;
  /** Follows the last row, and `empty` stands for a result that has none. */
  close: string;
  empty: string;
}

const DOCUMENT = { contentType: "application/json; charset=utf-8", open: "[", between: ",", close: "]", empty: "[]" };
const LINES = { contentType: "application/x-ndjson; charset=utf-8", open: "", between: "\n", close: "\n", empty: "" };

const asNames = (columns: Field[]): NamedValue[] =>
  columns.map(({ name }) => ({ name, type: "string", sql: literal(name) }));
const asKeys = (columns: Field[]): NamedValue[] => columns.map(({ name }) => ({ name, type: "long", sql: "NULL" }));

export const FORMATS: Record<FormatName, ResultFormat> = {
  object: { ...DOCUMENT, row: jsonObject, header: asKeys },
  array: { ...DOCUMENT, row: jsonArray, header: asNames },
  objectLines: { ...LINES, row: jsonObject, header: asKeys },
  arrayLines: { ...LINES, row: jsonArray, header: asNames },
  csv: { ...LINES, contentType: "text/csv; charset=utf-8", row: csvRow, header: asNames },
};

function csvRow(values: NamedValue[]): string {
  return `concat(${values.map(csvCell).join(", ',', ")})`;
}

/** Null is an empty field, and empty text is `""`. Text that a spreadsheet would run as a formula is led by `'`. */
function csvCell({ sql, type }: NamedValue): string {
  const text = asText(sql, type);
  if (type !== "string" && type !== "json" && !isArray(type)) return text;
  const quoted = (lead: string): string => `${literal(`"${lead}`)} || replace(${text}, '"', '""') || '"'`;
  const formula = String.raw`regexp_matches(${text}, ${literal(FORMULA_START)}) AND NOT regexp_full_match(${text}, '[-+]?[\d.]*([eE][-+]?\d+)?')`;
  return String.raw`CASE WHEN ${formula} THEN ${quoted("'")} WHEN regexp_matches(${text}, '^$|[",\r\n]') THEN ${quoted("")} ELSE ${text} END`;
}
