import { checkExpression } from "../../sql/compile.js";
import { perRecord } from "../../sql/measures.js";
import type { LoadSpec } from "./recipe.js";

/** The fields that the spec's own expressions read. */
export function namesRead({
  mappings = [],
  filterExpression,
}: Pick<LoadSpec, "mappings" | "filterExpression">): string[] {
  const names = new Set<string>();
  for (const text of [...mappings.map(perRecord), ...(filterExpression === undefined ? [] : [filterExpression])]) {
    checkExpression(text, { names: [], resolve: (name) => (names.add(name), { sql: "NULL", type: "unknown" }) });
  }
  return [...names];
}
