import { SqlAlias, SqlColumn, SqlStar, type SqlBase, type SqlQuery } from "druid-query-toolkit";
import { LIMITS } from "../../contract/limits.js";
import { insist, type Context } from "../context.js";
import type { Operand } from "../operand.js";
import { excerpt, refuse } from "../refusal.js";
import { translate } from "../translate.js";
import { clause, columnsOf, operandOf, rowContext, type Frame, type FrameColumn } from "./frame.js";
import { compileFrom, withoutAlias } from "./from.js";
import { group, type Recipe } from "./grouping.js";
import { compileEnding, placeOf, type Ending } from "./ordering.js";
import { selectList, type Environment, type Relation } from "./relation.js";

interface Item {
  name: string;
  recipe: Recipe;
}

// Room for every column of two joined tables.
const MAX_ITEMS = LIMITS.columns * 2;

/** One SELECT, without the WITH before it or the UNION ALL after it. */
export function compileSelect(query: SqlQuery, ending: Ending, environment: Environment): Relation {
  const frame: Frame = query.fromClause ? compileFrom(query.fromClause, environment) : { sql: "", columns: [] };
  const rows = rowContext(frame.columns, environment);
  const source = (frame.sql && ` FROM ${frame.sql}`) + compileWhere(query, frame, rows);
  const items = (query.selectExpressions?.values ?? []).flatMap((node, i) => expand(node, i, frame.columns));
  if (items.length === 0 || items.length > MAX_ITEMS) refuse(`A SELECT has from 1 to ${MAX_ITEMS} columns.`);

  const grouping = group(groupKeys(query, items), rows);
  const values = items.map(({ recipe }) => recipe(grouping.context));
  const results = [...values];
  const later = (node: SqlBase): Operand => {
    results.push(translate(node, withAliases(grouping.context, items, values)));
    return results.at(-1)!;
  };
  const having = query.havingClause ? ` WHERE ${clause(later(query.havingClause.expression), "HAVING", rows).sql}` : "";
  const distinct = query.decorator === "DISTINCT";
  const end = compileEnding(ending, (node) => {
    const value = values[placeOf(node, items, "ORDER BY") ?? -1] ?? later(node);
    const place = values.findIndex(({ sql }) => sql === value.sql);
    if (place >= 0) return String(place + 1);
    if (distinct) refuse(`With DISTINCT, ORDER BY ${excerpt(node)} must also be selected.`);
    return value.constant === undefined && !value.sql.startsWith("'") ? value.sql : undefined;
  });

  const from = grouping.isNeeded() || having || query.groupByClause ? grouping.from(source, results) : source;
  return {
    sql: `SELECT ${distinct ? "DISTINCT " : ""}${selectList(values.map(insist))}${from}${having}${end}`,
    columns: values.map(({ type, constant }, i) => ({ name: items[i]!.name, type, untyped: constant === null })),
  };
}

function compileWhere({ whereClause }: SqlQuery, frame: Frame, rows: Context): string {
  if (!whereClause) return "";
  const { sql, bounds = [] } = clause(translate(whereClause.expression, rows), "WHERE", rows);
  for (const { subject, side, limit } of bounds) {
    frame.columns.find((column) => column.sql === subject)?.timeOf?.[side].push(limit);
  }
  return ` WHERE ${sql}`;
}

function expand(node: SqlBase, place: number, columns: FrameColumn[]): Item[] {
  if (node instanceof SqlStar) {
    if (columns.length === 0) refuse("SELECT * needs a FROM.");
    const shown = columnsOf(columns, node.table?.getName()).filter(({ hidden }) => !hidden);
    return shown.map((column) => ({ name: column.name, recipe: (context) => context.settle!(operandOf(column)) }));
  }
  return [{ name: nameOf(node, place), recipe: (context) => translate(withoutAlias(node), context) }];
}

/** The name of the column that an item of a select list gives. */
export function nameOf(item: SqlBase, place: number): string {
  return item instanceof SqlAlias ? item.alias.name : item instanceof SqlColumn ? item.getName() : `EXPR$${place}`;
}

function groupKeys({ groupByClause }: SqlQuery, items: Item[]): Recipe[] {
  if (groupByClause?.decorator) refuse(`${groupByClause.decorator} is not supported. Combine queries with UNION ALL.`);
  return (groupByClause?.expressions?.values ?? []).map(
    (node) => items[placeOf(node, items, "GROUP BY") ?? -1]?.recipe ?? ((context) => translate(node, context)),
  );
}

/** HAVING and ORDER BY also see the select list's names, except inside an aggregate. */
function withAliases(context: Context, items: Item[], values: Operand[]): Context {
  return { ...context, column: (node) => values[placeOf(node, items, "") ?? -1] ?? context.column(node) };
}
