import type { Problem } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { isDecimal, JOB_COLUMN, TIME_COLUMN, toValueType, type ValueType } from "../contract/values.js";
import { identifier } from "../engine/quoting.js";
import { engineType } from "../engine/types.js";
import { COUNT_COLUMN, foldName, storedColumns, type Column, type TableDefinition } from "./definition.js";

const COUNT: Column = { name: COUNT_COLUMN, type: "long", nullable: true, role: "measure", aggregator: "sum" };

/** The same table as an aggregate one: each column has a role, and there is a `__count`. */
export function asAggregate(definition: TableDefinition, timeResolution = "millisecond"): TableDefinition {
  const [time, ...rest] = definition.columns;
  const columns = rest.map((column): Column =>
    column.name === COUNT_COLUMN ? COUNT : { ...column, role: column.role ?? "dimension" },
  );
  return {
    ...definition,
    type: "aggregate",
    timeResolution,
    columns: [time!, ...columns, ...(columns.includes(COUNT) ? [] : [COUNT])],
  };
}

export function isMeasurable(type: ValueType): boolean {
  return type === "long" || type === "double" || type === "float" || isDecimal(type);
}

/**
 * A SELECT that merges the rows which agree in `__time` and every dimension. `rows` has these columns and `__job_id`.
 * Each load merges only its own rows, so every reader of an aggregate table merges again.
 */
export function mergedRows(columns: readonly Column[], rows: string): string {
  const list = storedColumns(columns).map(({ name, type, role, aggregator = "sum" }) => {
    const column = identifier(name);
    if (name === JOB_COLUMN) return `max(${column}) AS ${column}`;
    return role === "measure" ? `CAST(${aggregator}(${column}) AS ${engineType(type)}) AS ${column}` : column;
  });
  return `SELECT ${list.join(", ")} FROM ${rows} GROUP BY ALL`;
}

/** What is wrong with the parts of a table's spec that concern rollup. */
export function aggregateProblems({ type, timeResolution, schema = [] }: Schemas["TableSpec"]): Problem[] {
  const onlyAggregate = 'Only a table of type "aggregate" has this.';
  const problems = schema.flatMap((column, index): Problem[] => {
    const at = (property: string, message: string): Problem[] => [{ target: `schema[${index}].${property}`, message }];
    const isMeasure = column.type === "measure";
    if (type !== "aggregate")
      return isMeasure || column.queryAggregator ? at(isMeasure ? "type" : "queryAggregator", onlyAggregate) : [];
    if (foldName(column.name) === COUNT_COLUMN) {
      const sound =
        column.name === COUNT_COLUMN && toValueType(column) === "long" && (column.queryAggregator ?? "sum") === "sum";
      return sound ? [] : at("name", "In an aggregate table, __count is a long that adds up the records in each row.");
    }
    if (isMeasure && (column.name === TIME_COLUMN || !isMeasurable(toValueType(column))))
      return at("dataType", "A measure must be a number.");
    return column.queryAggregator && !isMeasure
      ? at("queryAggregator", 'Only a column of type "measure" has this.')
      : [];
  });
  return type !== "aggregate" && timeResolution
    ? [...problems, { target: "timeResolution", message: onlyAggregate }]
    : problems;
}

/** A measure whose spec names no aggregator keeps the one that a job gave it. */
export function keepingAggregators(next: TableDefinition, current: TableDefinition): TableDefinition {
  const known = new Map(current.columns.map(({ name, aggregator }) => [name, aggregator]));
  const columns = next.columns.map((column) =>
    column.role === "measure" ? { ...column, aggregator: column.aggregator ?? known.get(column.name) } : column,
  );
  return { ...next, columns };
}

/** Rows that are rolled up cannot be taken apart, so the way in which they were must stay. */
export function rollupMisfits(current: TableDefinition, next: TableDefinition): Problem[] {
  const must = (target: string, what: string): Problem => ({ target, message: `The table has rows, so ${what}.` });
  if (next.type !== current.type) return [must("type", `it must stay of type "${current.type}"`)];
  const before = new Map(current.columns.map((column) => [column.name, column]));
  const problems = next.columns.flatMap(({ name, role, aggregator }) => {
    const old = before.get(name);
    if (!old || (old.role === role && (old.aggregator ?? aggregator) === aggregator)) return [];
    return [must("schema", `"${name}" must stay a ${old.aggregator ? `${old.aggregator} ` : ""}${old.role}`)];
  });
  return next.timeResolution === current.timeResolution
    ? problems
    : [...problems, must("timeResolution", `it must stay "${current.timeResolution}"`)];
}

/** A table's rows as a reader must see them, from a subquery over its files. */
export function asRead({ type, columns }: TableDefinition, rows: string): string {
  return type === "aggregate" ? `(${mergedRows(columns, rows)})` : rows;
}
