import type { Problem } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import { JOB_COLUMN, TIME_COLUMN, type Field } from "../contract/values.js";
import { Conflict } from "./change.js";

/** In an aggregate table, how many records a row stands for. */
export const COUNT_COLUMN = "__count";

const MAX_COLUMN_NAME = 1024;
const MAX_TABLE_NAME = 255;

export interface Column extends Field {
  nullable: boolean;
  /** In an aggregate table, on every column but `__time`. */
  role?: "dimension" | "measure";
  /** How a measure's values combine. If the table does not say, the first job that feeds it does. */
  aggregator?: "sum" | "min" | "max";
}

export interface TableDefinition {
  name: string;
  type: "detail" | "aggregate";
  schemaMode: "strict" | "flexible";
  /** `__time` first, and without `__job_id`. */
  columns: Column[];
  partitioningGranularity: string;
  clusteringColumns: string[];
  timeResolution?: string;
  description?: string;
  /** Starts at 0 and rises with each commit that changes the definition. */
  version: number;
  /** What an earlier load inferred, for later ones: the field that feeds `__time`, and date patterns by field. */
  learned?: { timeField?: string; patterns: Record<string, string> };
}

export const TIME: Column = { name: TIME_COLUMN, type: "timestamp", nullable: false };
const JOB: Column = { name: JOB_COLUMN, type: "string", nullable: false };

/** A table as a job creates it: flexible, with `__time` alone. */
export function newDefinition(name: string, given: Partial<TableDefinition> = {}): TableDefinition {
  const defaults = { columns: [TIME], partitioningGranularity: "day", clusteringColumns: [] };
  return { name, type: "detail", schemaMode: "flexible", ...defaults, ...given, version: 0 };
}

/** The columns as a data file holds them: these, and `__job_id` last. */
export function storedColumns<T extends Field>(columns: readonly T[]): (T | Column)[] {
  return [...columns.filter(({ name }) => name !== JOB_COLUMN), JOB];
}

/** Delta readers and DuckDB ignore case, so two names with the same fold cannot share a table. */
export function foldName(name: string): string {
  return name.toLowerCase();
}

export function tableNameProblem(name: string): string | undefined {
  if (name.trim() === "") return "A table needs a name.";
  if (name.length > MAX_TABLE_NAME) return `A table's name can have at most ${MAX_TABLE_NAME} characters.`;
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return "A table's name cannot hold control characters or broken Unicode.";
  if (name === "." || name === "..") return `A table cannot be named "${name}", which no URL can address.`;
  return undefined;
}

/** Why no table can have a column of this name, if none can. */
export function columnNameProblem(name: string): string | undefined {
  if (name === "") return "A column needs a name.";
  if (name.length > MAX_COLUMN_NAME) return `A column's name can have at most ${MAX_COLUMN_NAME} characters.`;
  if (name.includes("\0") || /\p{Cs}/u.test(name)) return "A column's name cannot hold a NUL or broken Unicode.";
  if (foldName(name) === JOB_COLUMN) return `The name "${name}" is taken: it holds the job that wrote each row.`;
  return undefined;
}

/** Everything that keeps these names from being one table's columns. `target` gives the path of each by its index. */
export function columnProblems(names: string[], target?: (index: number) => string): Problem[] {
  const seen = new Map<string, string>();
  return names.flatMap((name, index) => {
    const earlier = seen.get(foldName(name));
    seen.set(foldName(name), earlier ?? name);
    const tooMany = `A table can have at most ${LIMITS.columns} columns, and "${name}" is one more.`;
    const message = columnNameProblem(name) ?? clash(name, earlier) ?? (index === LIMITS.columns ? tooMany : undefined);
    return message === undefined ? [] : [{ message, target: target?.(index) }];
  });
}

function clash(name: string, earlier: string | undefined): string | undefined {
  if (earlier === undefined) return undefined;
  return earlier === name
    ? `The column "${name}" is there twice.`
    : `The columns "${earlier}" and "${name}" differ only in case. Rename one of them.`;
}

/**
 * The definition that can hold rows with these fields: the same one, or one with more (nullable) columns. A writer calls
 * it in `prepare` with the columns that it wrote, so a definition that has changed under it is a `Conflict`.
 */
export function withColumns(current: TableDefinition, fields: readonly Written[]): TableDefinition {
  const definition = withAggregators(current, fields);
  const types = new Map(storedColumns(definition.columns).map(({ name, type }) => [name, type]));
  const table = `table "${definition.name}"`;
  const changed = fields.find(({ name, type }) => (types.get(name) ?? type) !== type);
  if (changed) {
    const { name, type } = changed;
    throw new Conflict(`The column "${name}" of ${table} is ${types.get(name)}, but these rows hold ${type}.`);
  }
  const added = fields.filter(({ name }) => !types.has(name));
  if (added.length === 0) return definition;
  if (definition.schemaMode === "strict") {
    throw new Conflict(`The ${table} is strict and has no column "${added[0]!.name}". Add the column first.`);
  }
  const roleOf = ({ role = "dimension", aggregator }: Written): Partial<Column> =>
    definition.type === "aggregate" ? { role, aggregator } : {};
  const columns = [
    ...definition.columns,
    ...added.map((field) => ({ name: field.name, type: field.type, nullable: true, ...roleOf(field) })),
  ];
  const [problem] = columnProblems(columns.map(({ name }) => name));
  if (problem) throw new Conflict(problem.message);
  return { ...definition, columns };
}

type Written = Field & Pick<Column, "role" | "aggregator">;

function withAggregators(definition: TableDefinition, fields: readonly Written[]): TableDefinition {
  const written = new Map(fields.map((field) => [field.name, field]));
  const columns = definition.columns.map((column) => {
    const { role = column.role, aggregator = column.aggregator } = written.get(column.name) ?? {};
    if (role !== column.role || (column.aggregator ?? aggregator) !== aggregator) {
      throw new Conflict(`The column "${column.name}" is no longer rolled up as these rows were.`);
    }
    return aggregator === column.aggregator ? column : { ...column, aggregator };
  });
  return columns.every((column, index) => column === definition.columns[index])
    ? definition
    : { ...definition, columns };
}
