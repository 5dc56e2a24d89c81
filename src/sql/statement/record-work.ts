import { SqlColumn, SqlQuery, SqlStar, SqlWithQuery, type SqlBase } from "druid-query-toolkit";
import { TIME_COLUMN } from "../../contract/values.js";
import { itemsOf, withoutAlias } from "../select/from.js";
import { placeOf } from "../select/ordering.js";
import { nameOf } from "../select/select.js";
import { isQuery } from "../translate.js";
import { isTableFunction } from "./outside-source.js";
import {
  entering,
  isAggregate,
  isPerRecord,
  overSource,
  soleItem,
  viewOf,
  type Surroundings,
  type View,
} from "./views.js";

/**
 * What a statement does to each record of its outside source before it joins, groups or sorts, as Druid SQL over the
 * source's fields. The pipeline tries all this first, so that a record on which it fails is a reject, and the rest of
 * the statement never sees that record.
 */
export interface RecordWork {
  filters: string[];
  trials: { name: string; expression: string }[];
  /** The `__time` of the row that the record goes into, where the record alone decides it. */
  time?: string;
}

interface Reader {
  query: SqlQuery;
  item: SqlBase;
  view: View;
}

export function recordWork(select: SqlQuery | SqlWithQuery, around: Surroundings): RecordWork {
  const [reader, other] = readersIn(select, around);
  // What one of two readers filters out, the other may need.
  if (!reader || other) return { filters: [], trials: [] };
  const { query, item, view } = reader;
  const written = (node: SqlBase): string => String(overSource(node, view, item));
  const filters = view.filters.map(String);
  const trials = view.columns
    .filter(({ value }) => !(value instanceof SqlColumn))
    .map(({ name, value }) => ({ name, expression: String(value) }));
  const where = query.whereClause?.expression;
  if (!soleItem(query) || (where && !isPerRecord(where))) return { filters, trials };

  const items = (query.selectExpressions?.values ?? []).map((node, place) => ({
    name: nameOf(node, place),
    value: withoutAlias(node),
  }));
  const keys = (query.groupByClause?.expressions?.values ?? []).filter(
    (key) => !items.some(({ value }) => value instanceof SqlStar) && placeOf(key, items, "GROUP BY") === undefined,
  );
  const parts = [...items, ...keys.map((value) => ({ name: "GROUP BY", value }))].filter(
    ({ value }) => !(value instanceof SqlStar),
  );
  const time =
    query === select && !query.unionQuery
      ? parts.find(({ name, value }) => name === TIME_COLUMN && isPerRecord(value))
      : undefined;
  const own = parts
    .filter((part) => part !== time)
    .flatMap(({ name, value }) => perRecordParts(value, written).map((expression) => ({ name, expression })));
  return {
    filters: where ? [...filters, written(where)] : filters,
    trials: [...trials, ...own],
    time: time && written(time.value),
  };
}

function perRecordParts(value: SqlBase, written: (node: SqlBase) => string): string[] {
  const computes = (node: SqlBase): boolean =>
    !(node instanceof SqlColumn || node instanceof SqlStar) && isPerRecord(node);
  if (isPerRecord(value)) return computes(value) ? [written(value)] : [];
  if (value.some(isQuery)) return [];
  return value.collect(isAggregate).flatMap(({ args, whereClause }) => {
    const inputs = (args?.values ?? []).filter(computes).map(written);
    const filter = whereClause && written(whereClause.expression);
    return filter ? [filter, ...inputs.map((input) => `CASE WHEN ${filter} THEN ${input} END`)] : inputs;
  });
}

/**
 * The queries that read the outside source, directly or through views. A view is passed over, since whatever selects
 * from it is found instead, unless it `consumes` the records itself, as in an expression or a union.
 */
function readersIn(query: SqlQuery | SqlWithQuery, outer: Surroundings, consumes = false): Reader[] {
  const readers: Reader[] = [];
  let around = outer;
  for (const part of query.withClause?.withParts.values ?? []) {
    readers.push(...nested(part.query, around, false));
    around = entering(query.withClause!.changeWithParts([part]), around);
  }
  if (query instanceof SqlWithQuery) return [...readers, ...readersIn(query.query, around, true)];

  const items = query.fromClause ? itemsOf(query.fromClause).map(({ node }) => node) : [];
  for (const item of items) {
    const view = viewOf(item, around);
    if (!view) readers.push(...nested(withoutAlias(item), around, false));
    else if (isTableFunction(view.source) && (consumes || !viewOf(query, outer))) readers.push({ query, item, view });
  }
  const clauses = [
    ...(query.selectExpressions?.values ?? []),
    query.whereClause,
    query.groupByClause,
    query.havingClause,
    query.orderByClause,
  ];
  readers.push(...clauses.flatMap((clause) => (clause ? nested(clause, around, true) : [])));
  return query.unionQuery ? [...readers, ...readersIn(query.unionQuery, around, true)] : readers;
}

/** The readers in the outermost queries within a node. */
function nested(node: SqlBase, around: Surroundings, consumes: boolean): Reader[] {
  const readers: Reader[] = [];
  node.walk((part, stack) => {
    const isSelect = (each: SqlBase): each is SqlQuery | SqlWithQuery =>
      each instanceof SqlQuery || each instanceof SqlWithQuery;
    if (isSelect(part) && !stack.some(isSelect)) readers.push(...readersIn(part, around, consumes || part !== node));
    return part;
  });
  return readers;
}
