import type { SqlBase, SqlColumnList, SqlFunction, SqlTable } from "druid-query-toolkit";
import type { Field } from "../../contract/values.js";
import type { Context } from "../context.js";
import { refuse } from "../refusal.js";

/** A compiled query, as a SELECT whose columns are called c0, c1 and so on: DuckDB's names ignore letter case. */
export interface Relation {
  sql: string;
  columns: Output[];
}

export interface Output extends Field {
  /** A bare NULL, which takes its type from the other parts of a union. */
  untyped?: boolean;
}

/** One reading of something outside the query. The query's SQL calls it `name`, and whoever runs it defines that. */
export interface Scan<Source = unknown> {
  name: string;
  /** Under their own names. */
  columns: Field[];
  source: Source;
  /** SQL for constant timestamps. Rows whose `__time` is before any `lower` or after any `upper` may be left out. */
  lower: string[];
  upper: string[];
}

/** What a part of a query can reach. */
export interface Environment {
  /** For expressions: everything but their columns. */
  context: Pick<Context, "now" | "strict">;
  /** The WITH queries in scope, by the user's names. Each one's `sql` is its name in DuckDB. */
  queries: ReadonlyMap<string, Relation>;
  scan(node: SqlTable | SqlFunction): Scan;
  /** Adds a WITH query to the statement, and returns its name. */
  define(sql: string): string;
  compile(node: SqlBase, environment: Environment): Relation;
}

export function renamed<T extends Field>(columns: T[], list: SqlColumnList | undefined, owner: string): T[] {
  const names = list?.columns.values.map(({ name }) => name);
  if (!names) return columns;
  if (names.length !== columns.length)
    refuse(`"${owner}" has ${columns.length} columns, but is given ${names.length} names.`);
  return columns.map((column, i) => ({ ...column, name: names[i]! }));
}

export function selectList(values: { sql: string }[], prefix = "c"): string {
  return values.map(({ sql }, i) => `${sql} AS ${prefix}${i}`).join(", ");
}
