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
  const build = (names: readonly string[]): string => body(...(names as unknown as Names<T>));
  const names = values.map((sql) => (ATOM.test(sql) ? sql : variableFor(sql)));
  const draft = build(names);
  if (names.every((name, i) => name === values[i])) return draft;
  const repeated = names.some((name, i) => name !== values[i] && draft.indexOf(name) !== draft.lastIndexOf(name));
  if (!repeated && !/lambda |TRY\(/.test(draft)) return build(values);
  const bound = new Map(names.flatMap((name, i) => (name === values[i] ? [] : [[name, values[i]!] as const])));
  return `invoke(lambda ${[...bound.keys()].join(", ")}: ${draft}, ${[...bound.values()].join(", ")})`;
}

// Named after its value, so that equal expressions give equal SQL and an inner name never hides an outer one.
function variableFor(sql: string): string {
  return `_v${createHash("sha1").update(sql).digest("hex").slice(0, 10)}`;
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
