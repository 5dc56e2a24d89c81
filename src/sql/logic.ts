import { derive, type Expression, type Failure } from "./expression.js";
import { holdsSubquery, joined, named, onlyIf } from "./fragments.js";
import { condition, unify, type Operand, type TimeBound } from "./operand.js";
import { apply } from "./values/step.js";

export type Comparator = "=" | "<>" | "<" | "<=" | ">" | ">=" | "IS DISTINCT FROM" | "IS NOT DISTINCT FROM";

export function compare(operator: Comparator, left: Operand, right: Operand): Operand {
  const [a, b] = unify([left, right], `The operator ${operator}`, "compare") as [Operand, Operand];
  const result = derive(`(${a.sql} ${operator} ${b.sql})`, "boolean", [a, b]);
  return { ...result, bounds: [...bounds(a, b, operator, ">"), ...bounds(b, a, operator, "<")] };
}

/** A range that names its subject once, and that the time filter of a query can still see through. */
export function between(value: Operand, from: Operand, to: Operand, upper: "<" | "<="): Operand {
  const [x, a, b] = unify([value, from, to], "BETWEEN", "compare") as [Operand, Operand, Operand];
  const result = apply(
    { type: "boolean", sql: (v, low, high) => `(${v} >= ${low} AND ${v} ${upper} ${high})` },
    x,
    a,
    b,
  );
  return { ...result, bounds: [...bounds(x, a, ">", ">"), ...bounds(x, b, "<", ">")] };
}

function bounds(subject: Operand, limit: Operand, operator: Comparator, above: ">" | "<"): TimeBound[] {
  if (limit.type !== "timestamp" || limit.fields?.length || holdsSubquery(limit.sql)) return [];
  if (operator === "<>" || operator.startsWith("IS")) return [];
  const sides =
    operator === "=" ? (["lower", "upper"] as const) : ([operator[0] === above ? "lower" : "upper"] as const);
  return sides.map((side) => ({ subject: subject.sql, limit: limit.sql, side }));
}

export function connect(operator: "AND" | "OR", operands: Operand[]): Operand {
  const parts = operands.map((operand) => condition(operand, operator));
  const result = derive(
    joined(
      parts.map(({ sql }) => sql),
      operator,
    ),
    "boolean",
    parts,
  );
  return operator === "AND" ? { ...result, bounds: parts.flatMap((part) => part.bounds ?? []) } : result;
}

export function not(operand: Operand): Operand {
  return apply({ type: "boolean", sql: (x) => `(NOT ${x})` }, condition(operand, "NOT"));
}

/** The failures of a part that is evaluated only where `reached` holds. */
function guarded({ failures }: Expression, reached: () => string): Failure[] {
  return failures.map((failure) => ({ ...failure, when: onlyIf(reached(), failure.when) }));
}

/** A CASE. Each test follows a WHEN, after `subject` if there is one; a result beyond the tests is the ELSE. */
export function choose(subject: Operand | undefined, tests: Operand[], outcomes: Operand[]): Operand {
  const results = unify(outcomes, "CASE");
  const upTo = (count: number, then: (i: number) => string, otherwise?: string): string => {
    const branches = tests.slice(0, count).reduce((sql, test, i) => `${sql} WHEN ${test.sql} THEN ${then(i)}`, "");
    const rest = `${branches}${otherwise ? ` ELSE ${otherwise}` : ""} END`;
    if (!subject) return `CASE${rest}`;
    // DuckDB copies the subject into every WHEN, which doubles at each level of nesting unless it is only a name.
    return count === 1 || holdsSubquery(rest)
      ? `CASE ${subject.sql}${rest}`
      : named([subject.sql], (x) => `CASE ${x}${rest}`);
  };
  const noneOf = (count: number): string => (count ? upTo(count, () => "false", "true") : "true");
  const taken = (i: number): string => (i < tests.length ? upTo(i + 1, (j) => String(j === i)) : noneOf(i));

  const sql = upTo(tests.length, (i) => results[i]!.sql, results[tests.length]?.sql);
  const failures = results.flatMap((result, i) => [
    ...(tests[i] ? guarded(tests[i], () => noneOf(i)) : []),
    ...guarded(result, () => taken(i)),
  ]);
  const whole = derive(sql, results[0]!.type, [...(subject ? [subject] : []), ...tests, ...results]);
  return { ...whole, failures: [...(subject?.failures ?? []), ...failures] };
}

export function coalesce(...operands: Operand[]): Operand {
  const parts = unify(operands, "COALESCE");
  const first = (count: number): string =>
    `coalesce(${parts.slice(0, count).reduce((sql, part, i) => (i ? `${sql}, ${part.sql}` : part.sql), "")})`;
  const failures = parts.flatMap((part, i) => (i ? guarded(part, () => `${first(i)} IS NULL`) : part.failures));
  return { ...derive(first(parts.length), parts[0]!.type, parts), failures };
}
