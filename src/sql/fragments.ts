import { createHash } from "node:crypto";
import { literal } from "../engine/quoting.js";

type Names<T> = { [K in keyof T]: string };

// A column, a variable or a literal: cheap to repeat.
const ATOM = /^(?:[\w.]+|(?:\w+\.)?"[^"]*"|'[^']{0,200}'|CAST\((?:'[^']*'|NULL) AS [\w(,)[\]]+\))$/;

/**
 * Gives `body` a name for each value, so that it can use one several times while the SQL holds it once. Without this,
 * nested calls would double the SQL at each level. Bodies of lambdas and of TRY cannot hold subqueries, so there too
 * a value is passed in from outside.
 */
export function share<const T extends readonly string[]>(values: T, body: (...names: Names<T>) => string): string {
  const names = values.map(nameFor);
  const draft = body(...(names as Names<T>));
  const variables = names.filter((name, i) => name !== values[i]);
  if (variables.length === 0) return draft;
  const repeated = variables.some((name) => draft.indexOf(name) !== draft.lastIndexOf(name));
  return repeated || /lambda |TRY\(/.test(draft) ? bind(names, values, draft) : body(...(values as Names<T>));
}

/** As `share`, but a value is named even where `body` uses it once. */
export function named(values: string[], body: (...names: string[]) => string): string {
  const names = values.map(nameFor);
  return bind(names, values, body(...names));
}

function bind(names: string[], values: readonly string[], body: string): string {
  const bound = new Map(names.flatMap((name, i) => (name === values[i] ? [] : [[name, values[i]!] as const])));
  if (bound.size === 0) return body;
  return `invoke(lambda ${[...bound.keys()].join(", ")}: ${body}, ${[...bound.values()].join(", ")})`;
}

export function holdsSubquery(sql: string): boolean {
  return sql.includes("(SELECT ") && sql.replace(/'[^']*'|"[^"]*"/g, "").includes("(SELECT ");
}

// Named after its value, so that equal expressions give equal SQL and an inner name never hides an outer one.
function nameFor(sql: string): string {
  return ATOM.test(sql) ? sql : `_v${createHash("sha1").update(sql).digest("hex").slice(0, 10)}`;
}

/** Joins operands of an associative operator as a balanced tree, which stays under DuckDB's limit on depth. */
export function joined(parts: string[], operator: "AND" | "OR" | "||"): string {
  if (parts.length === 1) return parts[0]!;
  const half = parts.length >> 1;
  return `(${joined(parts.slice(0, half), operator)} ${operator} ${joined(parts.slice(half), operator)})`;
}

export function matches(sql: string, pattern: string): string {
  return `regexp_full_match(${sql}, ${literal(pattern)})`;
}

/** `value` where `condition` holds, else null. `value` is not evaluated for other rows. */
export function onlyIf(condition: string, value: string): string {
  return `CASE WHEN ${condition} THEN ${value} END`;
}
