import {
  SqlAlias,
  SqlColumn,
  SqlFunction,
  SqlMulti,
  SqlComparison,
  SqlQuery,
  SqlStar,
  SqlTable,
  SqlUnary,
  SqlWithQuery,
  type SqlBase,
  type SqlColumnList,
  type SqlWithClause,
} from "druid-query-toolkit";
import { findFunction } from "../functions/table.js";
import { excerpt, refuse, refuseName } from "../refusal.js";
import { withoutAlias } from "../select/from.js";
import { nameOf } from "../select/select.js";
import { isQuery } from "../translate.js";
import { isTableFunction } from "./outside-source.js";

const MAX_LENGTH = 1024 * 1024;

/** A query that only selects from one source and filters it, with all its levels folded into one. */
export interface View {
  source: SqlFunction | SqlTable;
  /** Each an expression over the source's fields. */
  columns: { name: string; value: SqlBase }[];
  /** It also has each of the source's fields, whose names are not known yet. */
  open: boolean;
  /** Its columns are the source's fields and nothing else. */
  whole: boolean;
  filters: SqlBase[];
}

export interface Surroundings {
  /** The names of a source's fields, where they are declared. */
  fieldsOf(source: View["source"]): string[] | undefined;
  /** The WITH queries in scope. Those that do more than select and filter are there as undefined. */
  views: ReadonlyMap<string, View | undefined>;
}

export function entering(clause: SqlWithClause | undefined, outer: Surroundings): Surroundings {
  return (clause?.withParts.values ?? []).reduce(
    (around, { table, columns, query }) => ({
      ...around,
      views: new Map(around.views).set(table.name, renaming(viewOf(query, around), columns)),
    }),
    outer,
  );
}

/** Undefined for whatever joins, groups, sorts or cuts, or has no source. */
export function viewOf(node: SqlBase, around: Surroundings): View | undefined {
  if (node instanceof SqlAlias) return renaming(viewOf(node.expression, around), node.columns);
  if (node instanceof SqlTable && !node.namespace && around.views.has(node.getName()))
    return around.views.get(node.getName());
  if (node instanceof SqlTable || isTableFunction(node)) {
    const names = around.fieldsOf(node);
    return {
      source: node,
      columns: (names ?? []).map((name) => ({ name, value: SqlColumn.create(name) })),
      open: !names,
      whole: true,
      filters: [],
    };
  }
  if (
    !(node instanceof SqlQuery || node instanceof SqlWithQuery) ||
    node.orderByClause ||
    node.limitClause ||
    node.offsetClause
  )
    return undefined;
  const inner = entering(node.withClause, around);
  if (node instanceof SqlWithQuery) return viewOf(node.query, inner);
  const [item, items] = [soleItem(node), node.selectExpressions?.values ?? []];
  const combines = node.decorator === "DISTINCT" || node.groupByClause || node.havingClause || node.unionQuery;
  if (!item || combines || ![...items, ...(node.whereClause ? [node.whereClause] : [])].every(isPerRecord))
    return undefined;
  const below = viewOf(item, inner);
  return below && selectFrom(below, item, items, node.whereClause?.expression);
}

export function soleItem({ fromClause }: SqlQuery): SqlBase | undefined {
  return fromClause && fromClause.expressions.length() === 1 && !fromClause.joinParts
    ? fromClause.expressions.first()
    : undefined;
}

export function isAggregate(node: SqlBase): node is SqlFunction {
  return node instanceof SqlFunction && "gather" in findFunction(node.getEffectiveFunctionName());
}

export function isPerRecord(node: SqlBase): boolean {
  return !node.some((part) => isQuery(part) || isAggregate(part));
}

function selectFrom(below: View, item: SqlBase, items: readonly SqlBase[], where: SqlBase | undefined): View {
  const columns = items.flatMap((node, place) => {
    if (!(node instanceof SqlStar))
      return [{ name: nameOf(node, place), value: overSource(withoutAlias(node), below, item) }];
    requireQualifier(node, item);
    return below.columns;
  });
  const stars = items.filter((node) => node instanceof SqlStar).length;
  const filters = where ? [...below.filters, overSource(where, below, item)] : below.filters;
  return {
    source: below.source,
    columns,
    open: below.open && stars > 0,
    whole: below.whole && stars === 1 && items.length === 1,
    filters,
  };
}

/** An expression over a view's columns, rewritten over its source's fields. `item` is how FROM names the view. */
export function overSource(expression: SqlBase, view: View, item: SqlBase): SqlBase {
  let length = 0;
  return expression.walk((node) => {
    if (!(node instanceof SqlColumn)) return node;
    requireQualifier(node, item);
    const name = node.getName();
    const [column, other] = view.columns.filter((candidate) => candidate.name === name);
    if (other) refuse(`More than one column is called "${name}".`);
    if (!column && !view.open)
      refuseName(
        "column",
        name,
        view.columns.map((c) => c.name),
      );
    const value = column?.value ?? SqlColumn.create(name);
    if ((length += String(value).length) > MAX_LENGTH)
      refuse("The statement is too large once its subqueries are written out.");
    const splits =
      value instanceof SqlMulti ||
      value instanceof SqlComparison ||
      value instanceof SqlUnary ||
      /^[-+]/.test(String(value));
    return splits && node !== expression ? value.ensureParens() : value;
  });
}

function requireQualifier({ table }: SqlColumn | SqlStar, item: SqlBase): void {
  const name = item instanceof SqlAlias ? item.alias.name : item instanceof SqlTable ? item.getName() : undefined;
  if (table && table.getName() !== name) refuse(`There is no table "${excerpt(table.getName())}" in FROM.`);
}

function renaming(view: View | undefined, list: SqlColumnList | undefined): View | undefined {
  return view && list
    ? withNames(
        view,
        list.columns.values.map(({ name }) => name),
      )
    : view;
}

export function withNames(view: View, names: string[]): View {
  if (view.open) refuse("To rename columns by their places, declare the source's inputSchema.");
  if (names.length !== view.columns.length)
    refuse(`${names.length} names are given for ${view.columns.length} columns.`);
  return { ...view, whole: false, columns: view.columns.map(({ value }, place) => ({ name: names[place]!, value })) };
}
