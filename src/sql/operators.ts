import {
  SqlBetweenPart,
  SqlInterval,
  SqlLikePart,
  SqlLiteral,
  SqlMulti,
  SqlRecord,
  type SqlBase,
  type SqlComparison,
} from "druid-query-toolkit";
import { literal } from "../engine/quoting.js";
import { engineType } from "../engine/types.js";
import { calculate, type Arithmetic } from "./arithmetic.js";
import type { Context, Descend } from "./context.js";
import { derive, plain } from "./expression.js";
import { holdsSubquery, named } from "./fragments.js";
import { intervalOf } from "./literals.js";
import { between, compare, not } from "./logic.js";
import { coerce, condition, constant, unify, type Operand } from "./operand.js";
import { excerpt, refuse } from "./refusal.js";
import { shiftTime } from "./time/periods.js";
import { apply } from "./values/step.js";

const MAX_CHAIN = 256;
const LONG_LIST = 100;

interface Link {
  operator: string;
  node: SqlBase;
}

/** The parser groups `a * b / c` as `a * (b / c)`, so a run of operators is taken apart and grouped left to right. */
export function chain(node: SqlMulti, descend: Descend, { settle = (part) => part }: Context): Operand {
  const links = flatten(node, "+");
  if (links.length > MAX_CHAIN)
    refuse(`More than ${MAX_CHAIN} operators follow each other. Group some in parentheses.`);
  const terms: Link[][] = [];
  for (const link of links) {
    if (link.operator === "+" || link.operator === "-") terms.push([link]);
    else terms.at(-1)!.push(link);
  }
  const isInterval = (term?: Link[]): boolean => term?.some((link) => link.node instanceof SqlInterval) ?? false;
  if (isInterval(terms[0]) && terms[1]?.[0]!.operator === "+") terms.unshift(...terms.splice(1, 1));

  const product = ([first, ...rest]: Link[]): Operand =>
    rest.reduce((left, link) => settle(operate(link.operator, left, descend(link.node))), descend(first!.node));
  return terms.slice(1).reduce((left, term) => {
    const { operator } = term[0]!;
    return settle(isInterval(term) ? addInterval(left, term, descend) : operate(operator, left, product(term)));
  }, product(terms[0]!));
}

function flatten(node: SqlMulti, before: string): Link[] {
  return node.args.values.flatMap((part, i) => {
    const operator = i === 0 ? before : node.op;
    return part instanceof SqlMulti && !part.hasParens() ? flatten(part, operator) : [{ operator, node: part }];
  });
}

function operate(operator: string, left: Operand, right: Operand): Operand {
  if (operator !== "||") {
    if (left.type === "timestamp")
      refuse("Move a timestamp with + INTERVAL '1' DAY or TIME_SHIFT, and subtract two with TIMESTAMPDIFF.");
    return calculate(operator as Arithmetic, left, right);
  }
  return apply({ type: "string", sql: (a, b) => `(${a} || ${b})` }, coerce(left, "string"), coerce(right, "string"));
}

function addInterval(time: Operand, term: Link[], descend: Descend): Operand {
  const interval = term.find((link) => link.node instanceof SqlInterval)!;
  if (!["timestamp", "string"].includes(time.type) || term.slice(1).some(({ operator }) => operator !== "*")) {
    refuse("An interval can only be multiplied, and added to or taken from a timestamp.");
  }
  const { period, sign } = intervalOf(interval.node as SqlInterval);
  const steps = term
    .filter((link) => link !== interval)
    .reduce(
      (n, link) => calculate("*", n, descend(link.node)),
      constant(String(term[0]!.operator === "-" ? -sign : sign), "long"),
    );
  return shiftTime(coerce(time, "timestamp"), period, coerce(steps, "long"));
}

export function comparison(node: SqlComparison, descend: Descend, context: Context): Operand {
  const { op, rhs } = node;
  if (node.decorator) refuse(`${node.decorator} is not supported. Use IN, or compare with MIN or MAX.`);
  const left = descend(node.lhs);
  const negated = (result: Operand): Operand => (op.includes("NOT") ? not(result) : result);
  switch (op) {
    case "IS":
    case "IS NOT":
      return negated(is(left, rhs));
    case "IN":
    case "NOT IN":
      return negated(among(left, rhs, descend, context));
    case "LIKE":
    case "NOT LIKE":
      return negated(like(left, rhs, descend));
    case "BETWEEN":
    case "NOT BETWEEN":
      if (!(rhs instanceof SqlBetweenPart) || rhs.symmetric)
        refuse("Write BETWEEN LEAST(a, b) AND GREATEST(a, b) for BETWEEN SYMMETRIC.");
      return negated(between(left, descend(rhs.start), descend(rhs.end), "<="));
    default:
      return compare(op, left, descend(rhs));
  }
}

function is(value: Operand, rhs: SqlBase): Operand {
  const state = rhs instanceof SqlLiteral ? rhs.value : undefined;
  if (state === null) return derive(`(${value.sql} IS NULL)`, "boolean", [value]);
  if (typeof state !== "boolean") refuse(`IS takes NULL, TRUE or FALSE, not ${excerpt(rhs)}.`);
  return apply({ type: "boolean", sql: (x) => `(${x} IS NOT DISTINCT FROM ${state})` }, condition(value, "IS"));
}

function among(value: Operand, rhs: SqlBase, descend: Descend, context: Context): Operand {
  if (rhs instanceof SqlRecord) {
    const [subject, ...items] = unify(
      [value, ...(rhs.expressions?.values ?? []).map((item) => descend(item))],
      "IN",
      "compare",
    ) as [Operand, ...Operand[]];
    if (items.length === 0) refuse("IN needs at least one value.");
    const packed = context.subquery && items.length > LONG_LIST && items.every((item) => item.constant !== undefined);
    const list = packed ? unpacking(items) : items.map(({ sql }) => sql).join(", ");
    const test = (x: string): string => `(${x} IN (${list}))`;
    // DuckDB copies the subject for each item of a short list, which doubles at each level of nesting.
    const nested = subject.sql.includes(" IN (") && !holdsSubquery(test(""));
    return derive(nested ? named([subject.sql], test) : test(subject.sql), "boolean", [subject, ...items]);
  }
  const query = context.subquery?.(rhs) ?? refuse("A subquery cannot be used here.");
  const [left, item] = unify([value, plain("_item", query.type)], "IN", "compare") as [Operand, Operand];
  return derive(`(${left.sql} IN (SELECT ${item.sql} FROM ${query.sql} AS _in(_item)))`, "boolean", [left]);
}

/** DuckDB plans thousands of literals slowly, and one text that holds them all at once. */
function unpacking(items: Operand[]): string {
  const texts = literal(JSON.stringify(items.map((item) => item.constant)));
  return `SELECT CAST(unnest(from_json(${texts}, '["VARCHAR"]')) AS ${engineType(items[0]!.type)})`;
}

function like(value: Operand, rhs: SqlBase, descend: Descend): Operand {
  const [text, pattern] = [value, descend(rhs instanceof SqlLikePart ? rhs.like : rhs)].map((part) =>
    coerce(part, "string"),
  ) as [Operand, Operand];
  if (!(rhs instanceof SqlLikePart)) return derive(`(${text.sql} LIKE ${pattern.sql})`, "boolean", [text, pattern]);
  const escape = descend(rhs.escape);
  if (escape.type !== "string" || !/^[!-~]$/.test(escape.constant ?? ""))
    refuse("ESCAPE takes one ASCII character in quotes.");
  const sql = `(${text.sql} LIKE ${pattern.sql} ESCAPE ${escape.sql})`;
  return { ...derive(sql, "boolean", [text, pattern]), mayThrow: true };
}
