import { SqlBetweenPart, SqlColumn, SqlComparison, SqlLiteral, SqlMulti, type SqlBase } from "druid-query-toolkit";
import { TIME_COLUMN } from "../../contract/values.js";
import { literalOf } from "../literals.js";
import { coerce } from "../operand.js";
import { excerpt, refuse } from "../refusal.js";

/** Epoch milliseconds, from `from` up to but not including `to`. */
export interface Range {
  from: number;
  to: number;
}

const MOST_RANGES = 1000;
const EXAMPLE = "__time >= TIMESTAMP '2025-01-01' AND __time < TIMESTAMP '2025-02-01'";
const MIRRORED: Record<string, string> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };

/** The times for which the condition after OVERWRITE WHERE holds. */
export function overwrittenRanges(condition: SqlBase): Range[] {
  const ranges = rangesOf(condition);
  if (ranges.length === 0) refuse("No time fits OVERWRITE WHERE.");
  if (ranges.some(({ from, to }) => !Number.isFinite(to - from)))
    refuse(`OVERWRITE WHERE needs a start and an end: ${EXAMPLE}.`);
  return ranges;
}

function rangesOf(node: SqlBase): Range[] {
  if (node instanceof SqlMulti && node.op === "OR") return bounded(node.args.values.flatMap(rangesOf));
  if (node instanceof SqlMulti && node.op === "AND") return node.args.values.map(rangesOf).reduce(intersect);
  if (node instanceof SqlComparison) {
    const { op, lhs, rhs } = node;
    if (op === "BETWEEN" && isTime(lhs) && rhs instanceof SqlBetweenPart)
      return intersect(side(">=", rhs.start), side("<=", rhs.end));
    if (op in MIRRORED && isTime(lhs)) return side(op, rhs);
    if (op in MIRRORED && isTime(rhs)) return side(MIRRORED[op]!, lhs);
  }
  return unreadable(node);
}

function side(operator: string, bound: SqlBase): Range[] {
  const written = bound instanceof SqlLiteral && coerce(literalOf(bound), "timestamp").constant;
  if (!written || !written.endsWith("000")) return unreadable(bound);
  const time = Date.parse(`${written}Z`) + Number(operator === ">" || operator === "<=");
  return [operator.startsWith(">") ? { from: time, to: Infinity } : { from: -Infinity, to: time }];
}

function intersect(a: Range[], b: Range[]): Range[] {
  const pairs = a.flatMap((x) => b.map((y) => ({ from: Math.max(x.from, y.from), to: Math.min(x.to, y.to) })));
  return bounded(pairs.filter(({ from, to }) => from < to));
}

function bounded(ranges: Range[]): Range[] {
  return ranges.length <= MOST_RANGES ? ranges : refuse(`OVERWRITE WHERE can have at most ${MOST_RANGES} ranges.`);
}

function isTime(node: SqlBase): boolean {
  return node instanceof SqlColumn && node.getName() === TIME_COLUMN;
}

function unreadable(node: SqlBase): never {
  return refuse(
    `OVERWRITE WHERE compares __time with times that are written out, as in ${EXAMPLE}. It cannot use ${excerpt(node)}.`,
  );
}

/** A time as a SQL literal. */
export function timeLiteral(millis: number): string {
  return `TIMESTAMP '${new Date(millis)
    .toISOString()
    .replace("T", " ")
    .replace(/( 00:00:00)?\.000Z|Z/, "")}'`;
}
