import type { SqlBase, SqlColumn, SqlPlaceholder } from "druid-query-toolkit";
import type { Expression } from "./expression.js";
import type { Operand } from "./operand.js";

/** What an expression's surroundings allow, and what its names mean there. Whatever is left out is refused. */
export interface Context {
  /** The value of CURRENT_TIMESTAMP. */
  now: Date;
  column(node: SqlColumn): Operand;
  parameter?(node: SqlPlaceholder): Operand;
  /** A query of one column, as SQL in parentheses. */
  subquery?(node: SqlBase): Expression;
  /** Takes an aggregate, to be compiled in the context of the rows that it reads, and returns what stands for it. */
  aggregate?(compile: (rows: Context) => Expression): Operand;
  /** Sees every part as it is compiled, and may put another in its place. */
  settle?(part: Operand): Operand;
}

/** Compiles a part of the node in hand, in the same context unless given another. */
export type Descend = (node: SqlBase, context?: Context) => Operand;
