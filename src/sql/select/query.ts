import { SqlValues, SqlWithQuery, type SqlBase, type SqlQuery, type SqlWithClause } from "druid-query-toolkit";
import { insist } from "../context.js";
import { plain } from "../expression.js";
import { NULL, unify, type Operand } from "../operand.js";
import { excerpt, refuse, refusePrefixes } from "../refusal.js";
import { isQuery, translate } from "../translate.js";
import { rowContext } from "./frame.js";
import { compileEnding, placeOf, type Ending } from "./ordering.js";
import { renamed, selectList, type Environment, type Output, type Relation } from "./relation.js";
import { compileSelect } from "./select.js";

const MAX_UNION_PARTS = 256;

/** Any query: WITH, SELECT, UNION ALL or VALUES. */
export function compileRelation(node: SqlBase, outer: Environment): Relation {
  if (!isQuery(node)) refuse(`${excerpt(node)} is not a query. A query begins with SELECT, WITH or VALUES.`);
  if (node instanceof SqlValues) return ended(compileValues(node, outer), node);
  checkReadOnly(node);
  const environment = withQueries(node.withClause, outer);
  if (node instanceof SqlWithQuery) return ended(compileRelation(node.query, environment), node);
  return node.unionQuery ? compileUnion(node, environment) : compileSelect(node, node, environment);
}

function checkReadOnly(node: SqlQuery | SqlWithQuery): void {
  if (node.insertClause || node.replaceClause || node.partitionedByClause || node.clusteredByClause) {
    refuse('A query only reads. Post INSERT or REPLACE as a job of type "sql".');
  }
  refusePrefixes(node);
}

function withQueries(clause: SqlWithClause | undefined, outer: Environment): Environment {
  return (clause?.withParts.values ?? []).reduce((environment, { table: { name }, columns, query }) => {
    const relation = compileRelation(query, environment);
    const defined = { sql: environment.define(relation.sql), columns: renamed(relation.columns, columns, name) };
    return { ...environment, queries: new Map(environment.queries).set(name, defined) };
  }, outer);
}

// The parser hangs the whole union's ORDER BY and LIMIT on its last part.
function compileUnion(first: SqlQuery, environment: Environment): Relation {
  const parts = [first];
  for (let part = first; part.unionQuery; part = part.unionQuery) {
    if (part.orderByClause || part.limitClause || part.offsetClause || part.unionQuery.withClause) {
      refuse("To give one part of a union its own WITH, ORDER BY or LIMIT, write SELECT * FROM (...).");
    }
    if (parts.push(part.unionQuery) > MAX_UNION_PARTS) refuse(`A union has at most ${MAX_UNION_PARTS} parts.`);
    checkReadOnly(part.unionQuery);
  }
  const relations = parts.map((part) => compileSelect(part, {}, environment));
  const cells = relations.map(({ columns }) =>
    columns.map(({ type, untyped }, i) => (untyped ? NULL : plain(`c${i}`, type))),
  );
  const { rows, columns } = align(cells, "UNION ALL", environment, (i) => relations[0]!.columns[i]!.name);
  const sql = rows.map((row, i) => `SELECT ${selectList(row)} FROM (${relations[i]!.sql})`).join(" UNION ALL ");
  return ended({ sql, columns }, parts.at(-1)!);
}

function compileValues({ records }: SqlValues, environment: Environment): Relation {
  const context = rowContext([], environment);
  const cells = records.values.map(({ expressions }) =>
    (expressions?.values ?? []).map((node) => translate(node, context)),
  );
  const { rows, columns } = align(cells, "VALUES", environment, (i) => `EXPR$${i}`);
  const list = rows.map((row) => `(${row.map(({ sql }) => sql).join(", ")})`).join(", ");
  return { sql: `SELECT * FROM (VALUES ${list}) AS v(${columns.map((_, i) => `c${i}`).join(", ")})`, columns };
}

/** Gives each column one type in all rows. */
function align(
  cells: Operand[][],
  user: string,
  { context }: Environment,
  nameAt: (place: number) => string,
): { rows: Operand[][]; columns: Output[] } {
  const first = cells[0]!;
  if (first.length === 0 || cells.some((row) => row.length !== first.length))
    refuse(`Every part of ${user} must have the same number of columns, and at least one.`);
  const byColumn = first.map((_, i) =>
    unify(
      cells.map((row) => row[i]!),
      `Column ${i + 1} of ${user}`,
    ),
  );
  return {
    rows: cells.map((_, row) => byColumn.map((column) => (context.strict ? insist(column[row]!) : column[row]!))),
    columns: byColumn.map((column, i) => ({ name: nameAt(i), type: column[0]!.type })),
  };
}

function ended({ sql, columns }: Relation, ending: Ending): Relation {
  const end = compileEnding(ending, (node) => {
    const place = placeOf(node, columns, "ORDER BY");
    return String((place ?? refuse(`Here ORDER BY takes a result column's name or number, not ${excerpt(node)}.`)) + 1);
  });
  return { sql: end ? `SELECT * FROM (${sql})${end}` : sql, columns };
}
