import { badArgument } from "../contract/errors.js";
import { LOST_VALUE } from "./context.js";

/** What a query's author can put right. DuckDB's own words can hold paths and its SQL, so they are never passed on. */
const CAUSES: [RegExp, string][] = [
  [/^Out of Memory Error/, "The query needs more memory than it may use. Narrow it with WHERE, or group by less."],
  [/More than one row returned by a subquery/, "A subquery that stands for one value returned more than one row."],
  [/must not end with escape character/i, "A LIKE pattern ends with its escape character."],
  [/Max expression depth|memory exhausted|stack/i, "The query nests too deeply. Simplify it."],
  [
    /^(?:Out of Range|Conversion) Error/,
    "A value overflowed its type. CAST the numbers to DOUBLE, or put the expression in TRY(...) to get null.",
  ],
  [
    /^(?:Invalid Input|Binder) Error: (?:invalid|missing|bad|pattern too large|no argument for)\b/,
    "A regular expression is not valid.",
  ],
];

/** The error to show for one that DuckDB raised. Any other is the service's own, and goes only to its log. */
export function explainFailure(error: unknown): unknown {
  const firstLine =
    error instanceof Error ? error.message.replace(/^.*?(?=\b[A-Z][\w ]+ Error: )/, "").split("\n")[0]! : "";
  const lost = firstLine.split(`${LOST_VALUE}: `)[1];
  const advice =
    "It did so after a join, a grouping or the like, where there is no record to reject. To get null instead, use TRY(...).";
  const message = lost ? `${LOST_VALUE}. ${lost} ${advice}` : CAUSES.find(([pattern]) => pattern.test(firstLine))?.[1];
  return message ? badArgument({ message, target: "query" }) : error;
}
