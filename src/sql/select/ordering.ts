import { SqlColumn, SqlLiteral, type SqlBase, type SqlQuery } from "druid-query-toolkit";
import { literalOf } from "../literals.js";
import { excerpt, refuse } from "../refusal.js";

/** The clauses that end a query. */
export type Ending = Pick<SqlQuery, "orderByClause" | "limitClause" | "offsetClause">;

/** The place in the select list that a number, or the name of a result column, stands for. */
export function placeOf(node: SqlBase, outputs: { name: string }[], clause: string): number | undefined {
  if (node instanceof SqlLiteral && typeof node.value === "number") {
    if (outputs[node.value - 1]) return node.value - 1;
    refuse(`${clause} ${node.value} is not a place in the select list, which has ${outputs.length}.`);
  }
  const place =
    node instanceof SqlColumn && !node.table ? outputs.findIndex(({ name }) => name === node.getName()) : -1;
  return place < 0 ? undefined : place;
}

/** `key` gives the SQL to sort by, or nothing for a constant. As in Druid, null is the least value. */
export function compileEnding(
  { orderByClause, limitClause, offsetClause }: Ending,
  key: (node: SqlBase) => string | undefined,
): string {
  const keys = (orderByClause?.expressions.values ?? []).flatMap(({ expression, direction }) => {
    const sql = key(expression);
    return sql ? `${sql} ${direction === "DESC" ? "DESC NULLS LAST" : "ASC NULLS FIRST"}` : [];
  });
  return (
    (keys.length > 0 ? ` ORDER BY ${keys.join(", ")}` : "") +
    count("LIMIT", limitClause?.limit) +
    count("OFFSET", offsetClause?.offset)
  );
}

function count(clause: string, node: SqlLiteral | undefined): string {
  if (!node) return "";
  const { type, constant } = literalOf(node);
  if (type !== "long" || Number(constant) < 0)
    refuse(`${clause} takes a whole number from 0 up, not ${excerpt(node)}.`);
  return ` ${clause} ${Math.min(Number(constant), Number.MAX_SAFE_INTEGER)}`;
}
