import {
  SqlColumn,
  SqlFunction,
  SqlLiteral,
  SqlQuery,
  SqlTable,
  SqlWithQuery,
  type SqlBase,
  type SqlColumnList,
} from "druid-query-toolkit";
import type { Schemas } from "../../contract/schemas.js";
import { parse } from "../parse.js";
import { excerpt, refuse, refusePrefixes } from "../refusal.js";
import { fillParameters, type Parameter } from "../select/parameters.js";
import { GRANULARITY_PERIODS } from "../time/granularities.js";
import { overwrittenRanges, type Range } from "./overwrite.js";

/** An INSERT or a REPLACE, taken apart. */
export interface Statement {
  tableName: string;
  /** Names for the select's columns, where the table's name is followed by some. */
  columnNames?: string[];
  /** Absent in an INSERT. */
  overwrite?: "all" | Range[];
  partitionedBy?: Schemas["Granularity"];
  /** Names, or places in the select list that count from 1. */
  clusteredBy?: (string | number)[];
  /** With its parameters written out. */
  select: SqlQuery | SqlWithQuery;
}

export function readStatement(text: string, parameters: Parameter[] = []): Statement {
  const tree = fillParameters(parse(text), parameters);
  const clause =
    (tree instanceof SqlQuery || tree instanceof SqlWithQuery) && (tree.insertClause ?? tree.replaceClause);
  if (!clause)
    refuse(
      "A SQL job is INSERT INTO table SELECT ..., or REPLACE INTO table OVERWRITE ... SELECT .... To only read, post to /query/sql.",
    );
  const query = tree as Statement["select"];
  refusePrefixes(query);
  const { partitionedByClause, clusteredByClause } = lastPart(query);
  const where = query.replaceClause?.whereClause;
  return {
    ...targetOf(clause.table, clause.columns),
    overwrite: query.replaceClause && (where ? overwrittenRanges(where.expression) : "all"),
    partitionedBy: partitionedByClause && granularityOf(partitionedByClause.expression),
    clusteredBy: clusteredByClause?.expressions.values.map(clusteringKey),
    select: selectOf(query),
  };
}

function targetOf(table: SqlBase, list: SqlColumnList | undefined): Pick<Statement, "tableName" | "columnNames"> {
  const isOurs =
    (table instanceof SqlTable || table instanceof SqlFunction) && (table.namespace?.getName() ?? "druid") === "druid";
  if (isOurs && table instanceof SqlTable)
    return { tableName: table.getName(), columnNames: list?.columns.values.map(({ name }) => name) };
  // The parser takes a name with a list of columns for a call.
  const columns = isOurs && table instanceof SqlFunction ? table.args?.values : undefined;
  if (!columns?.every((column) => column instanceof SqlColumn))
    refuse(`A job writes to a table, and ${excerpt(table)} is not one.`);
  return {
    tableName: (table as SqlFunction).functionName.name,
    columnNames: columns.map((column) => column.getName()),
  };
}

// The parser hangs the clauses that end a statement on the last part of a union.
function lastPart(query: Statement["select"]): Statement["select"] {
  return query instanceof SqlQuery && query.unionQuery ? lastPart(query.unionQuery) : query;
}

function selectOf(query: Statement["select"]): Statement["select"] {
  const none = {
    insertClause: undefined,
    replaceClause: undefined,
    partitionedByClause: undefined,
    clusteredByClause: undefined,
  };
  if (query instanceof SqlWithQuery) return new SqlWithQuery({ ...query.valueOf(), ...none });
  return new SqlQuery({
    ...query.valueOf(),
    ...none,
    unionQuery: query.unionQuery && (selectOf(query.unionQuery) as SqlQuery),
  });
}

function granularityOf(node: SqlBase | undefined): Schemas["Granularity"] {
  const floors =
    node instanceof SqlFunction && /^(?:TIME_)?FLOOR$/.test(node.getEffectiveFunctionName()) && node.numArgs() === 2;
  const unit = floors ? node.getArg(1) : node;
  const word = !unit
    ? "all"
    : unit instanceof SqlColumn
      ? unit.getName()
      : unit instanceof SqlLiteral
        ? String(unit.value)
        : "";
  if (/^all(?:\s+time)?$/i.test(word)) return "all";
  const [name] =
    [...GRANULARITY_PERIODS]
      .slice(1)
      .find((spellings) => spellings.some((one) => one.toLowerCase() === word.toLowerCase())) ?? [];
  const known = [...GRANULARITY_PERIODS.keys()].slice(1).join(", ").toUpperCase();
  return (name as Schemas["Granularity"]) ?? refuse(`PARTITIONED BY takes ${known} or ALL, not ${excerpt(node!)}.`);
}

function clusteringKey(node: SqlBase): string | number {
  if (node instanceof SqlColumn && !node.table) return node.getName();
  if (node instanceof SqlLiteral && typeof node.value === "number") return node.value;
  return refuse(`CLUSTERED BY takes the names or numbers of selected columns, not ${excerpt(node)}.`);
}
