import { Conflict } from "../../tables/change.js";
import { withColumns, type Column, type TableDefinition } from "../../tables/definition.js";
import type { Recipe } from "../spec/recipe.js";

/** What the table becomes when rows with these columns are committed. Throws `Conflict` if it no longer takes them. */
export function definitionFor(recipe: Recipe, columns: Column[], current: TableDefinition): TableDefinition {
  if (recipe.timeResolution !== current.timeResolution) throw new Conflict("The table no longer rolls up as it did.");
  const unmet = current.columns.find(
    ({ name, nullable }) => !nullable && (columns.find((column) => column.name === name)?.nullable ?? true),
  );
  if (unmet) throw new Conflict(`The column "${unmet.name}" can no longer be null.`);
  const definition = withColumns(current, columns);
  const timeField = definition.learned?.timeField ?? recipe.timeField;
  const patterns = { ...definition.learned?.patterns, ...recipe.patterns };
  if (timeField === undefined && Object.keys(patterns).length === 0) return definition;
  return { ...definition, learned: { patterns, ...(timeField !== undefined && { timeField }) } };
}
