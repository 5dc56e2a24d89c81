import type { SqlBase, SqlColumn } from "druid-query-toolkit";
import { didYouMean } from "../../contract/suggestions.js";
import type { Field } from "../../contract/values.js";
import { insist, type Context } from "../context.js";
import { plain, type Expression } from "../expression.js";
import { condition, type Operand } from "../operand.js";
import { excerpt, refuse, refuseName } from "../refusal.js";
import type { Environment, Scan } from "./relation.js";

/** What a FROM clause offers. */
export interface Frame {
  sql: string;
  columns: FrameColumn[];
}

export interface FrameColumn extends Field {
  sql: string;
  table?: string;
  /** Left out of `*`. */
  hidden?: boolean;
  /** Merged by USING, and so found only through its table's name. */
  merged?: boolean;
  /** On a scan's `__time`: the scan that a filter on it narrows. */
  timeOf?: Scan;
}

export function operandOf({ sql, type, name }: FrameColumn): Operand {
  return { ...plain(sql, type), fields: [name] };
}

export function columnsOf(columns: FrameColumn[], table: string | undefined): FrameColumn[] {
  if (table === undefined) return columns.filter(({ merged }) => !merged);
  const own = columns.filter((column) => column.table === table);
  if (own.length > 0) return own;
  const hint = didYouMean(
    table,
    columns.flatMap((column) => column.table ?? []),
  );
  return refuse(
    `There is no table "${excerpt(table)}" in FROM.${hint || " A subquery cannot read the tables of the query around it."}`,
  );
}

export function findColumn(columns: FrameColumn[], name: string, table?: string): FrameColumn {
  const candidates = columnsOf(columns, table);
  const [column, other] = candidates.filter((candidate) => candidate.name === name);
  if (other) refuse(`More than one column is called "${name}". Say which, as in "${other.table ?? "t"}"."${name}".`);
  return (
    column ??
    refuseName(
      "column",
      name,
      candidates.map((c) => c.name),
    )
  );
}

/** The context of an expression over single rows. */
export function rowContext(columns: FrameColumn[], environment: Environment): Context {
  // A select item is compiled again where GROUP BY names it, and must come out the same.
  const subqueries = new Map<SqlBase, Expression>();
  return {
    ...environment.context,
    column: (node: SqlColumn) => operandOf(findColumn(columns, node.getName(), node.table?.getName())),
    settle: (part) => (environment.context.strict ? part : { ...part, failures: [] }),
    subquery: (node) => subqueries.get(node) ?? subqueries.set(node, singleColumn(node, environment)).get(node)!,
  };
}

/** The whole condition of a WHERE, HAVING or ON. */
export function clause(value: Operand, name: string, context: Context): Operand {
  return insist(context.settle!(condition(value, name)));
}

function singleColumn(node: SqlBase, environment: Environment): Expression {
  const { sql, columns } = environment.compile(node, environment);
  if (columns.length !== 1) refuse(`A subquery in an expression must have one column, not ${columns.length}.`);
  return plain(`(${sql})`, columns[0]!.type);
}
