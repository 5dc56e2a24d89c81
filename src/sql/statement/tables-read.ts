import { SqlFromClause, SqlQuery, SqlTable, SqlWithQuery, type SqlBase } from "druid-query-toolkit";
import { itemsOf, withoutAlias } from "../select/from.js";

/** The tables in a query's FROM clauses, without the names that stand for a WITH query where they are used. */
export function tablesRead(query: SqlBase): SqlTable[] {
  const tables: SqlTable[] = [];
  query.walk((node, stack) => {
    if (!(node instanceof SqlFromClause)) return node;
    const named = stack.flatMap((outer) => withNames(outer, stack));
    for (const item of itemsOf(node).map((each) => withoutAlias(each.node))) {
      if (item instanceof SqlTable && (item.namespace || !named.includes(item.getName()))) tables.push(item);
    }
    return node;
  });
  return tables;
}

/** Inside one of its own WITH queries, a query offers only the earlier ones. */
function withNames(node: SqlBase, stack: SqlBase[]): string[] {
  const parts =
    node instanceof SqlQuery || node instanceof SqlWithQuery ? (node.withClause?.withParts.values ?? []) : [];
  const inside = parts.findIndex((part) => stack.includes(part));
  return parts.slice(0, inside < 0 ? undefined : inside).map(({ table }) => table.name);
}
