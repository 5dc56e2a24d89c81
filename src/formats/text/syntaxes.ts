import { CSV_SYNTAX } from "../csv/csv.js";
import type { FormatSettings } from "../format.js";
import { JSON_SYNTAX } from "../json/json.js";
import type { Syntax } from "./layout.js";

/** A record of any format but CSV reaches the text decoder as JSON. */
export function syntaxOf({ format }: FormatSettings): Syntax {
  return format === "csv" ? CSV_SYNTAX : JSON_SYNTAX;
}
