import { checkExpression } from "../../sql/compile.js";
import { perRecord } from "../../sql/measures.js";
import { Problems } from "./problems.js";
import type { LoadSpec } from "./recipe.js";

/** The fields that the spec's own expressions read. */
export function namesRead({
  mappings = [],
  filterExpression,
}: Pick<LoadSpec, "mappings" | "filterExpression">): string[] {
  const names = new Set<string>();
  const problems = new Problems();
  const read = (text: string): unknown =>
    checkExpression(text, { names: [], resolve: (name) => (names.add(name), { sql: "NULL", type: "unknown" }) });
  mappings.forEach((mapping, index) => problems.at(`mappings[${index}].expression`, () => read(perRecord(mapping))));
  if (filterExpression !== undefined) problems.at("filterExpression", () => read(filterExpression));
  problems.throwIfAny();
  return [...names];
}
