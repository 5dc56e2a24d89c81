import {
  SqlAlias,
  SqlFunction,
  SqlTable,
  type SqlBase,
  type SqlFromClause,
  type SqlJoinPart,
} from "druid-query-toolkit";
import { JOB_COLUMN, TIME_COLUMN, type ArrayType } from "../../contract/values.js";
import { identifier } from "../../engine/quoting.js";
import { insist } from "../context.js";
import { coalesce, compare, connect } from "../logic.js";
import { coerce } from "../operand.js";
import { excerpt, refuse } from "../refusal.js";
import { isQuery, translate } from "../translate.js";
import { elementOf, isArray } from "../values/types.js";
import { clause, findColumn, operandOf, rowContext, type Frame, type FrameColumn } from "./frame.js";
import { renamed, type Environment, type Relation } from "./relation.js";

const MAX_TABLES = 64;

/** Everything in a FROM clause, before any join. */
export function itemsOf({ expressions, joinParts }: SqlFromClause): { node: SqlBase; join?: SqlJoinPart }[] {
  const joined = (joinParts?.values ?? []).map((join) => ({ node: join.table, join }));
  return [...expressions.values.map((node) => ({ node })), ...joined];
}

export function withoutAlias(node: SqlBase): SqlBase {
  return node instanceof SqlAlias ? node.expression : node;
}

export function isUnnest(node: SqlBase): boolean {
  return node instanceof SqlFunction && node.getEffectiveFunctionName() === "UNNEST";
}

export function compileFrom(from: SqlFromClause, environment: Environment): Frame {
  const items = itemsOf(from);
  if (items.length > MAX_TABLES) refuse(`A FROM clause can join at most ${MAX_TABLES} tables.`);
  return items.reduce<Frame>(
    (left, { node, join }, i) => {
      const right = item(node, `t${i}`, left.columns, environment);
      const table = right.columns[0]?.table;
      if (table !== undefined && left.columns.some((column) => column.table === table))
        refuse(`"${table}" occurs twice in FROM. Give one an alias with AS.`);
      if (join?.natural) refuse("Write JOIN ... USING (columns) for NATURAL JOIN.");
      if (!join || join.joinType === "CROSS") {
        if (join?.onExpression || join?.usingColumns) refuse("CROSS JOIN takes no condition. Write JOIN.");
        return {
          sql: i ? `${left.sql} CROSS JOIN ${right.sql}` : right.sql,
          columns: [...left.columns, ...right.columns],
        };
      }
      if (isUnnest(withoutAlias(node))) refuse("Join UNNEST with CROSS JOIN or a comma.");
      return joinOn(left, right, join, environment);
    },
    { sql: "", columns: [] },
  );
}

function item(written: SqlBase, alias: string, before: FrameColumn[], environment: Environment): Frame {
  const node = withoutAlias(written);
  const given = written instanceof SqlAlias ? written : undefined;
  const table = given?.alias.name ?? (node instanceof SqlTable ? node.getName() : undefined);
  const { sql, columns } = source(node, alias, before, environment, table);
  const shown = renamed(
    columns.filter(({ hidden }) => !hidden),
    given?.columns,
    table ?? "",
  );
  return {
    sql: `${sql} AS ${alias}`,
    columns: [...shown, ...columns.filter(({ hidden }) => hidden)].map((column) => ({ ...column, table })),
  };
}

function source(node: SqlBase, alias: string, before: FrameColumn[], environment: Environment, table?: string): Frame {
  const numbered = ({ columns }: Relation): FrameColumn[] =>
    columns.map(({ name, type }, i) => ({ name, type, sql: `${alias}.c${i}` }));
  const query = node instanceof SqlTable && !node.namespace && environment.queries.get(node.getName());
  if (query) return { sql: query.sql, columns: numbered(query) };
  if (isQuery(node) || isUnnest(node)) {
    const relation = isQuery(node)
      ? environment.compile(node, environment)
      : unnest(node as SqlFunction, table ?? "EXPR$0", before, environment);
    return { sql: `(${relation.sql})`, columns: numbered(relation) };
  }
  if (!(node instanceof SqlTable || node instanceof SqlFunction)) refuse(`${excerpt(node)} is not a table.`);
  const scan = environment.scan(node);
  const columns = scan.columns.map(({ name, type }) => ({
    name,
    type,
    sql: `${alias}.${identifier(name)}`,
    hidden: name === JOB_COLUMN,
    timeOf: name === TIME_COLUMN ? scan : undefined,
  }));
  return { sql: scan.name, columns };
}

function unnest(node: SqlFunction, name: string, before: FrameColumn[], environment: Environment): Relation {
  const [argument, extra] = node.args?.values ?? [];
  if (!argument || extra) refuse("UNNEST takes one array.");
  const context = rowContext(before, environment);
  const value = translate(argument, context);
  if (!isArray(value.type) && value.type !== "json" && value.type !== "string")
    refuse(`UNNEST takes an array, not a ${value.type}.`);
  const array = isArray(value.type) ? value : context.settle!(coerce(value, "stringArray"));
  return {
    sql: `SELECT unnest(${insist(array).sql}) AS c0`,
    columns: [{ name, type: elementOf(array.type as ArrayType) }],
  };
}

function joinOn(left: Frame, right: Frame, join: SqlJoinPart, environment: Environment): Frame {
  const kind = (["LEFT", "RIGHT", "FULL"] as const).find((outer) => outer === join.joinType) ?? "INNER";
  const sql = (on: string): string => `${left.sql} ${kind} JOIN ${right.sql} ON ${on}`;
  const both = [...left.columns, ...right.columns];
  if (join.onExpression) {
    const context = { ...rowContext(both, environment), subquery: undefined };
    return { sql: sql(clause(translate(join.onExpression, context), "ON", context).sql), columns: both };
  }
  const names =
    join.usingColumns?.columns.values ?? refuse("A JOIN needs ON or USING. For every pair of rows, write CROSS JOIN.");
  const pairs = names.map(({ name }) => [findColumn(left.columns, name), findColumn(right.columns, name)] as const);
  const on = connect(
    "AND",
    pairs.map(([a, b]) => compare("=", operandOf(a), operandOf(b))),
  );
  const shared = pairs.map(([a, b]) => {
    const { sql, type } = coalesce(operandOf(a), operandOf(b));
    return { name: a.name, sql, type };
  });
  const merged = new Set(pairs.flat());
  return {
    sql: sql(on.sql),
    columns: [...shared, ...both.map((column) => (merged.has(column) ? { ...column, merged: true } : column))],
  };
}
