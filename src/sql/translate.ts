import {
  SqlCase,
  SqlColumn,
  SqlComparison,
  SqlFunction,
  SqlInterval,
  SqlLiteral,
  SqlMulti,
  SqlPlaceholder,
  SqlQuery,
  SqlUnary,
  SqlValues,
  SqlWithQuery,
  type SqlBase,
} from "druid-query-toolkit";
import { LIMITS } from "../contract/limits.js";
import { negate } from "./arithmetic.js";
import type { Context, Descend } from "./context.js";
import { call } from "./functions/call.js";
import { literalOf } from "./literals.js";
import { choose, connect, not } from "./logic.js";
import { condition, numeric, unify, type Operand } from "./operand.js";
import { chain, comparison } from "./operators.js";
import { excerpt, refuse } from "./refusal.js";

const MAX_SQL_LENGTH = 32 * 1024 * 1024;

// Each level of parentheses can hold an OR, an AND, a NOT, a comparison and a sum.
const MAX_DEPTH = LIMITS.nesting * 3;

/** Turns a parsed expression into DuckDB SQL. Only what is known here is written, so none of the user's text passes through. */
export function translate(node: SqlBase, context: Context, depth = 0): Operand {
  if (depth > MAX_DEPTH) refuse(`The SQL nests more than ${LIMITS.nesting} levels deep.`);
  const result = translateNode(node, (part, other = context) => translate(part, other, depth + 1), context);
  const length = result.failures.reduce((sum, { when, value }) => sum + when.length + value.length, result.sql.length);
  if (length > MAX_SQL_LENGTH) refuse("The expression is too large. Split it into simpler ones.");
  return context.settle?.(result) ?? result;
}

export function isQuery(node: SqlBase): node is SqlQuery | SqlWithQuery | SqlValues {
  return node instanceof SqlQuery || node instanceof SqlWithQuery || node instanceof SqlValues;
}

function translateNode(node: SqlBase, descend: Descend, context: Context): Operand {
  if (node instanceof SqlColumn) return context.column(node);
  if (node instanceof SqlLiteral) return literalOf(node);
  if (node instanceof SqlFunction) return call(node, descend, context);
  if (node instanceof SqlComparison) return comparison(node, descend, context);
  if (node instanceof SqlCase) return caseOf(node, descend);
  if (node instanceof SqlMulti) {
    if (node.op !== "AND" && node.op !== "OR") return chain(node, descend, context);
    return connect(
      node.op,
      node.args.values.map((part) => descend(part)),
    );
  }
  if (node instanceof SqlUnary) {
    const value = descend(node.argument);
    return node.op === "NOT" ? not(value) : node.op === "-" ? negate(value) : numeric(value, "The operator +");
  }
  if (node instanceof SqlPlaceholder) refuse("A parameter (?) cannot be used here.");
  if (isQuery(node)) return context.subquery?.(node) ?? refuse("A subquery cannot be used here.");
  if (node instanceof SqlInterval) refuse("An interval can only be added to or taken from a timestamp.");
  return refuse(`${excerpt(node)} is not a value.`);
}

function caseOf(node: SqlCase, descend: Descend): Operand {
  const branches = node.whenThenParts.values;
  if (branches.some(({ whenExpressions }) => whenExpressions.length() > 1))
    refuse("Write WHEN x IN (a, b) for WHEN a, b.");
  const tests = branches.map(({ whenExpressions }) => descend(whenExpressions.first()));
  const outcomes = branches.map(({ thenExpression }) => descend(thenExpression));
  if (node.elseExpression) outcomes.push(descend(node.elseExpression));
  if (!node.caseExpression)
    return choose(
      undefined,
      tests.map((test) => condition(test, "WHEN")),
      outcomes,
    );
  const [subject, ...values] = unify([descend(node.caseExpression), ...tests], "CASE", "compare");
  return choose(subject, values, outcomes);
}
