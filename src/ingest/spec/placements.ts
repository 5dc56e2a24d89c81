import { LIMITS } from "../../contract/limits.js";
import { JOB_COLUMN, TIME_COLUMN } from "../../contract/values.js";
import { distinctNames } from "../../formats/csv/names.js";
import { columnNameProblem, COUNT_COLUMN, foldName, type TableDefinition } from "../../tables/definition.js";

/** A field that goes to a column because of its name, with no mapping stated. */
export interface Placement {
  field: string;
  columnName: string;
}

export interface PlacementRules {
  /** The columns that stated mappings fill. */
  mapped: string[];
  /** Fields may still turn up, so a column that no field is named for waits for one. */
  open: boolean;
  exclusions: string[];
}

/** Gives each field the column of its name: one of the table's, or else a new one if the table takes any. */
export function placeByName(fields: string[], table: TableDefinition, rules: PlacementRules): Placement[] {
  const mapped = new Set(rules.mapped);
  const free = table.columns.filter(({ name }) => !mapped.has(name));
  const columnOf = matchColumns(
    fields,
    free.map(({ name }) => name),
  );
  const matched = new Set(columnOf.values());

  const taken = [...new Set([...table.columns.map(({ name }) => name), ...mapped])];
  const room = table.schemaMode === "flexible" ? LIMITS.columns - taken.length : 0;
  const unplaced = fields.filter((name) => !columnOf.has(name) && !mapped.has(name)).slice(0, room);
  const usable = unplaced.map((name) =>
    foldName(name) === JOB_COLUMN || columnNameProblem(name) === undefined ? name : "",
  );
  distinctNames(usable, [...taken, JOB_COLUMN]).forEach((column, index) => columnOf.set(unplaced[index]!, column));

  const isSupplied = (name: string): boolean =>
    name === TIME_COLUMN || (name === COUNT_COLUMN && table.type === "aggregate");
  const waiting = free.filter(
    ({ name, nullable }) =>
      !matched.has(name) && !isSupplied(name) && (!nullable || (rules.open && !rules.exclusions.includes(name))),
  );
  return [
    ...fields.flatMap((field) => (columnOf.has(field) ? [{ field, columnName: columnOf.get(field)! }] : [])),
    ...waiting.map(({ name }) => ({ field: name, columnName: name })),
  ];
}

/** A field of a column's exact name has it before one that differs in case. */
function matchColumns(fields: string[], columns: string[]): Map<string, string> {
  const free = new Map(columns.map((name) => [foldName(name), name]));
  const columnOf = new Map<string, string>();
  for (const exactly of [true, false]) {
    for (const field of fields) {
      const column = free.get(foldName(field));
      if (column === undefined || (exactly && column !== field)) continue;
      columnOf.set(field, column);
      free.delete(foldName(field));
    }
  }
  return columnOf;
}
