import { SqlFromClause, SqlFunction, SqlTable, type SqlBase } from "druid-query-toolkit";
import type { Field } from "../contract/values.js";
import { timeConstant } from "./operand.js";
import { parse } from "./parse.js";
import { excerpt, refuse } from "./refusal.js";
import { isUnnest, itemsOf, withoutAlias } from "./select/from.js";
import { fillParameters, type Parameter } from "./select/parameters.js";
import { compileRelation } from "./select/query.js";
import type { Environment, Scan } from "./select/relation.js";

/** Finds what a FROM clause names, or throws a RequestError. `source` is the catalog's own, and comes back in the scan. */
export interface Catalog<Source> {
  table(name: string, schema: string | undefined): Promise<Found<Source>>;
  /** For `TABLE(...)`, with its EXTEND clause. */
  tableFunction?(node: SqlFunction): Promise<Found<Source>>;
}

export interface Found<Source> {
  columns: Field[];
  source: Source;
}

export interface CompiledQuery<Source> {
  /** A SELECT whose columns are called c0, c1 and so on. It reads each scan by name: see `withScans`. */
  sql: string;
  /** With distinct names. */
  columns: Field[];
  scans: Scan<Source>[];
}

const MAX_SCANS = 256;

export interface QuerySettings {
  parameters?: Parameter[];
  /** A value that a failed step has turned into null raises an error, which begins with `LOST_VALUE`. */
  strict?: boolean;
  now?: Date;
}

/** Compiles a read-only query, given as text or as a parsed tree. */
export async function compileQuery<Source>(
  query: string | SqlBase,
  catalog: Catalog<Source>,
  { parameters = [], strict, now = new Date() }: QuerySettings = {},
): Promise<CompiledQuery<Source>> {
  const tree = fillParameters(typeof query === "string" ? parse(query) : query, parameters);
  const found = await lookUp(tree, catalog);
  const scans: Scan<Source>[] = [];
  const definitions: string[] = [];
  const environment: Environment = {
    context: { now: timeConstant(now), strict },
    queries: new Map(),
    compile: compileRelation,
    define: (sql) => `w${definitions.push(`w${definitions.length + 1} AS (${sql})`)}`,
    scan: (node) => {
      const outcome = found.get(keyOf(node)) ?? refuse("A table cannot be read here.");
      if (outcome.status === "rejected") throw outcome.reason;
      scans.push({ ...outcome.value, name: `s${scans.length}`, lower: [], upper: [] });
      return scans.at(-1)!;
    },
  };
  const { sql, columns } = compileRelation(tree, environment);
  return {
    sql: definitions.length > 0 ? `WITH ${definitions.join(", ")} ${sql}` : sql,
    columns: distinctNames(columns),
    scans,
  };
}

/** Puts each scan's rows, a subquery in brackets, in front of a SELECT that reads them. */
export function withScans(sql: string, scans: { name: string }[], relations: string[]): string {
  return scans.length > 0
    ? `WITH ${scans.map(({ name }, i) => `${name} AS ${relations[i]}`).join(", ")} SELECT * FROM (${sql})`
    : sql;
}

// Each name is looked up once, so a query sees one version of a table. A miss counts only if no WITH query has the name.
async function lookUp<Source>(
  tree: SqlBase,
  catalog: Catalog<Source>,
): Promise<Map<string, PromiseSettledResult<Found<Source>>>> {
  const nodes = tree
    .collect((node): node is SqlFromClause => node instanceof SqlFromClause)
    .flatMap((clause) => itemsOf(clause).map(({ node }) => withoutAlias(node)))
    .filter(
      (node): node is SqlTable | SqlFunction =>
        node instanceof SqlTable || (node instanceof SqlFunction && !isUnnest(node)),
    );
  if (nodes.length > MAX_SCANS) refuse(`A query can read at most ${MAX_SCANS} tables.`);
  const distinct = new Map(nodes.map((node) => [keyOf(node), node]));
  const outcomes = await Promise.allSettled(
    [...distinct.values()].map(async (node) => {
      if (node instanceof SqlTable) return catalog.table(node.getName(), node.namespace?.getName());
      if (node.getEffectiveFunctionName() !== "TABLE") refuse(`${excerpt(node)} is not a table.`);
      return (
        catalog.tableFunction?.(node) ??
        refuse('A query reads tables. To read anything else, load it with a job of type "sql".')
      );
    }),
  );
  return new Map([...distinct.keys()].map((key, i) => [key, outcomes[i]!]));
}

function keyOf(node: SqlTable | SqlFunction): string {
  return node instanceof SqlTable ? JSON.stringify([node.namespace?.getName(), node.getName()]) : String(node);
}

/** As in Druid, a second "id" becomes "id0". */
function distinctNames(columns: Field[]): Field[] {
  const [written, taken] = [new Set(columns.map(({ name }) => name)), new Set<string>()];
  return columns.map(({ name, type }) => {
    let free = name;
    for (let n = 0; taken.has(free) || (free !== name && written.has(free)); n++) free = `${name}${n}`;
    taken.add(free);
    return { name: free, type };
  });
}
