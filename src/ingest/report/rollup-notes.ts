import { counted } from "../../contract/counts.js";
import type { Recipe } from "../spec/recipe.js";
import type { Note } from "./notes.js";

/** Says why there are fewer rows than records. */
export function rollupNotes({ timeResolution }: Recipe, records: number, rows: number): Note[] {
  if (timeResolution === undefined || rows >= records) return [];
  const time = timeResolution === "all" ? "" : `the ${timeResolution.replace("_", " ")} of __time and `;
  const message = `${counted(records, "record")} became ${counted(rows, "row")}, because an aggregate table merges those that agree in ${time}every dimension. None is lost: __count says how many each row stands for.`;
  return [{ healthStatus: "ok", code: "RowsRolledUp", message }];
}
