import type { SqlBase, SqlColumn } from "druid-query-toolkit";
import { literal } from "../engine/quoting.js";
import { engineType } from "../engine/types.js";
import type { Expression } from "./expression.js";
import type { Operand } from "./operand.js";

/** What an expression's surroundings allow, and what its names mean there. Whatever is left out is refused. */
export interface Context {
  /** The value of CURRENT_TIMESTAMP. */
  now: Operand;
  column(node: SqlColumn): Operand;
  /** In a query: whether a failure is an error. Otherwise it is only a null. */
  strict?: boolean;
  /** A query of one column, as SQL in parentheses. */
  subquery?(node: SqlBase): Expression;
  /** Takes an aggregate, to be compiled in the context of the rows that it reads, and returns what stands for it. */
  aggregate?(compile: (rows: Context) => Expression): Operand;
  /** Sees every part as it is compiled, and may put another in its place. */
  settle?(part: Operand): Operand;
}

/** Compiles a part of the node in hand, in the same context unless given another. */
export type Descend = (node: SqlBase, context?: Context) => Operand;

export const LOST_VALUE = "A step failed on a value";

/** Makes the failures of a whole expression raise an error where it ends up null. The error does not show the value. */
export function insist(value: Operand): Operand {
  if (value.failures.length === 0) return value;
  const raise = (message: string): string =>
    `error(${literal(`${LOST_VALUE}: ${message.replace("{value}", "it").replace(/^it/, "It")}`)})`;
  const cases = value.failures.map(({ when, message }) => `WHEN ${when} THEN ${raise(message)}`);
  return {
    ...value,
    sql: `coalesce(${value.sql}, CAST(CASE ${cases.join(" ")} END AS ${engineType(value.type)}))`,
    failures: [],
  };
}
