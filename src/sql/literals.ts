import type { SqlInterval, SqlLiteral } from "druid-query-toolkit";
import { constant, NULL, numberConstant, type Operand } from "./operand.js";
import { excerpt, refuse } from "./refusal.js";
import { readInstant } from "./time/instants.js";
import { readPeriod, type Period } from "./time/periods.js";

/** Read from the text as written: the parser's own value rounds numbers and rolls February 30 into March. */
export function literalOf(node: SqlLiteral): Operand {
  const { value, stringValue = String(value) } = node;
  if (value instanceof Date) return constant(readInstant(stringValue.slice(1, -1)), "timestamp");
  if (value === null) return NULL;
  if (typeof value === "boolean") return constant(String(value), "boolean");
  if (typeof value !== "string") return numberConstant(stringValue);
  if (/^X'/i.test(stringValue)) refuse("There are no binary literals.");
  return constant(value, "string");
}

const FIELDS = ["YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"];

export function intervalOf(node: SqlInterval): { period: Period; sign: 1 | -1 } {
  const text = String(node.intervalValue?.value).trim();
  const [first = "", last = first] = (node.unit ?? "").toUpperCase().split(/\s+TO\s+|_/);
  const numbers = text.replace(/^[+-]/, "").split(/[- :]/);
  const sign = text.startsWith("-") ? -1 : 1;
  const start = FIELDS.indexOf(first);
  const fits = numbers.length === FIELDS.indexOf(last) - start + 1 && numbers.every((n) => /^\d+(?:\.\d+)?$/.test(n));
  if (fits && first === "WEEK") return { period: readPeriod(`P${numbers[0]}W`), sign };
  if (fits && first === "QUARTER") return { period: readPeriod(`P${Number(numbers[0]) * 3}M`), sign };
  if (!fits || start < 0) refuse(`Cannot read ${excerpt(node)}. Write an interval as INTERVAL '2' DAY.`);
  const [years, months, days, hours, minutes, seconds] = FIELDS.map((_, i) => numbers[i - start] ?? "0");
  return { period: readPeriod(`P${years}Y${months}M${days}DT${hours}H${minutes}M${seconds}S`), sign };
}
