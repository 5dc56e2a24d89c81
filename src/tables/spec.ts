import { badArgument, RequestError, type Problem } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import {
  decimalDigits,
  isDecimal,
  scaleProblem,
  TIME_COLUMN,
  toDeclaredType,
  toValueType,
  type ValueType,
} from "../contract/values.js";
import { aggregateProblems, asAggregate, keepingAggregators, rollupMisfits } from "./aggregates.js";
import { clusteringProblems } from "./clustering.js";
import { columnProblems, newDefinition, TIME, type Column, type TableDefinition } from "./definition.js";

type TableSpec = Schemas["TableSpec"];

/** The definition that a request describes. Throws a 400 with all that is wrong with it. */
export function definitionOf(spec: TableSpec): TableDefinition {
  const { name, type = "detail", schemaMode = "strict", schema = [], clusteringColumns = [], description } = spec;
  const columns = schema.map(toColumn);
  const names = columns.map((column) => column.name);
  const implied = names.includes(TIME_COLUMN) ? [] : [TIME_COLUMN];
  const problems: Problem[] = [
    ...columnProblems([...implied, ...names], (index) => `schema[${index - implied.length}].name`),
    ...schema.flatMap((column, index) => typeProblems(column, `schema[${index}]`)),
    ...(schemaMode === "strict" ? clusteringProblems(clusteringColumns, [...implied, ...names]) : []),
  ];
  problems.push(...aggregateProblems(spec));
  if (problems.length > 0) throw badArgument(...problems);
  const definition = newDefinition(name, {
    schemaMode,
    columns: [TIME, ...columns.filter((column) => column.name !== TIME_COLUMN)],
    partitioningGranularity: spec.partitioningGranularity ?? "day",
    clusteringColumns,
    description,
  });
  return type === "aggregate" ? asAggregate(definition, spec.timeResolution) : definition;
}

function toColumn({ name, nullable = true, type, queryAggregator, ...declared }: Schemas["Column"]): Column {
  return {
    name,
    type: toValueType(declared),
    nullable,
    ...(type === "measure" && { role: type, aggregator: queryAggregator }),
  };
}

function typeProblems(column: Schemas["Column"], at: string): Problem[] {
  if (column.name === TIME_COLUMN && column.dataType !== "timestamp")
    return [{ target: `${at}.dataType`, message: "__time is always a timestamp." }];
  const message = scaleProblem(column);
  return message ? [{ target: `${at}.scale`, message }] : [];
}

/** What a PUT makes of a table. What the request leaves out stays as it is. */
export function changedDefinition(current: TableDefinition, spec: TableSpec, hasRows: boolean): TableDefinition {
  if (spec.name !== current.name)
    throw badArgument({ target: "name", message: `A table keeps its name, "${current.name}".` });
  if ((spec.version ?? current.version) !== current.version) {
    const message = `The table is at version ${current.version}, not ${spec.version}. Read it again, and make your change to that.`;
    throw new RequestError("StateConflict", message, "version");
  }
  const kept = { ...specOf(current), ...(spec.type === "detail" && { timeResolution: undefined }) };
  const next = {
    ...keepingAggregators(definitionOf({ ...kept, ...spec }), current),
    learned: current.learned,
  };
  const problems = hasRows ? [...rollupMisfits(current, next), ...misfits(current, next, spec)] : [];
  if (problems.length > 0) throw badArgument(...problems);
  return next;
}

/** Why the rows that the table holds would not fit `next`. */
function misfits(current: TableDefinition, next: TableDefinition, { schema = [] }: TableSpec): Problem[] {
  const lost = current.columns.filter(({ name }) => !next.columns.some((column) => column.name === name));
  const problems: Problem[] = lost.map(({ name }) => ({
    target: "schema",
    message: `The table has rows, so it must keep the column "${name}".`,
  }));
  for (const { name, type, nullable } of next.columns) {
    const old = current.columns.find((column) => column.name === name) ?? { type, nullable: true };
    const at = `schema[${schema.findIndex((column) => column.name === name)}]`;
    if (old.type !== type && !widens(old.type, type)) {
      const message =
        `The table has rows, so "${name}" cannot change from ${old.type} to ${type}. A long can widen to a decimal or a ` +
        "double, a float to a double, a decimal to one with more digits, and any single value to a string.";
      problems.push({ target: `${at}.dataType`, message });
    }
    if (old.nullable && !nullable)
      problems.push({ target: `${at}.nullable`, message: `The table has rows that may leave "${name}" null.` });
  }
  return problems;
}

/** Whether a column may change like this, provided that every value it holds stays exact. */
function widens(from: ValueType, to: ValueType): boolean {
  if (to === "string") return from !== "json" && !from.endsWith("Array");
  if (to === "double") return from === "long" || from === "float";
  if (!isDecimal(from) || !isDecimal(to)) return from === "long" && isDecimal(to);
  const [old, next] = [decimalDigits(from), decimalDigits(to)];
  return next.scale >= old.scale && next.precision >= old.precision;
}

/** A definition as the API spells it. */
export function specOf(
  definition: TableDefinition,
): TableSpec & Pick<Schemas["Table"], "type" | "schemaMode" | "schema" | "version"> {
  const { name, type, schemaMode, columns, partitioningGranularity, clusteringColumns, description, version } =
    definition;
  return {
    name,
    type,
    schemaMode,
    schema: columns.map((column) => ({
      name: column.name,
      ...toDeclaredType(column.type),
      ...(!column.nullable && column.name !== TIME_COLUMN && { nullable: false }),
      ...(column.role && { type: column.role, queryAggregator: column.aggregator }),
    })),
    partitioningGranularity: partitioningGranularity as Schemas["Granularity"],
    timeResolution: definition.timeResolution as TableSpec["timeResolution"],
    clusteringColumns,
    description,
    version,
  };
}
