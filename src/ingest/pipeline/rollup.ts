import type { Schemas } from "../../contract/schemas.js";
import { JOB_COLUMN, TIME_COLUMN } from "../../contract/values.js";
import { identifier } from "../../engine/quoting.js";
import { readMeasure } from "../../sql/measures.js";
import { refuse } from "../../sql/refusal.js";
import { floorToGranularity } from "../../sql/time/granularities.js";
import { isMeasurable, mergedRows } from "../../tables/aggregates.js";
import { COUNT_COLUMN, type Column } from "../../tables/definition.js";
import type { Recipe } from "../spec/recipe.js";

/** The column that a mapping feeds, with the role and aggregator that the mapping settles. Throws if the two disagree. */
export function withRole(column: Column, mapping: Schemas["Mapping"], { timeResolution }: Recipe): Column {
  const { name, role, type } = column;
  if (!mapping.isAggregation)
    return role === "measure" ? { ...column, aggregator: column.aggregator ?? "sum" } : column;
  if (timeResolution === undefined) refuse("The table is not an aggregate one, so it has no measures.");
  if (role === "dimension" || name === TIME_COLUMN)
    refuse(`The column "${name}" is not a measure, so its mapping cannot be an aggregation.`);
  if (!isMeasurable(type)) refuse(`A measure must be a number, and this is a ${type}. CAST the value.`);
  const { aggregator } = readMeasure(mapping.expression);
  if ((column.aggregator ?? aggregator) !== aggregator)
    refuse(`The measure "${name}" is combined by ${column.aggregator}, not ${aggregator}.`);
  return { ...column, role: "measure", aggregator };
}

/** Writes the rows of a SELECT that gives `columns` and `__job_id`. For an aggregate table, it rolls them up first. */
export function writeRolledUp<T>(
  { timeResolution, columns: known }: Recipe,
  columns: Column[],
  select: string,
  write: (select: string, columns: Column[]) => Promise<T>,
): Promise<T> {
  if (timeResolution === undefined) return write(select, columns);
  const counted = columns.some(({ name }) => name === COUNT_COLUMN);
  const all = counted ? columns : [...columns, known.find(({ name }) => name === COUNT_COLUMN)!];
  const values = all.map(({ name }) => {
    const value = `r.${identifier(name)}`;
    if (name === COUNT_COLUMN) return `CAST(${counted ? `coalesce(${value}, 1)` : 1} AS BIGINT) AS ${name}`;
    return name === TIME_COLUMN ? `${floorToGranularity(value, timeResolution)} AS ${name}` : value;
  });
  const rows = `SELECT ${values.join(", ")}, r.${JOB_COLUMN} FROM (${select}) AS r`;
  return unlessOverflow(write(mergedRows(all, `(${rows})`), all), () => write(rows, all));
}

/** A sum that overflows is no one record's fault, so those rows are stored apart and nothing is lost. */
export function unlessOverflow<T>(merged: Promise<T>, apart: () => Promise<T>): Promise<T> {
  return merged.catch((error: Error) =>
    /^(Out of Range|Conversion) Error/.test(error.message) ? apart() : Promise.reject(error),
  );
}
