import { didYouMean } from "../contract/suggestions.js";
import type { ValueType } from "../contract/values.js";
import { convert } from "./conversions.js";
import { constant, type Operand } from "./operand.js";
import { excerpt, refuse } from "./refusal.js";
import { apply } from "./values/step.js";
import { elementOf, isArray, isNumber, listTypeOf, MAX_PRECISION } from "./values/types.js";

const SPELLINGS: [ValueType, string[]][] = [
  ["string", ["VARCHAR", "CHAR", "STRING"]],
  ["long", ["BIGINT", "INTEGER", "INT", "SMALLINT", "TINYINT", "LONG"]],
  ["double", ["DOUBLE", "REAL", "DECIMAL", "NUMERIC"]],
  ["float", ["FLOAT"]],
  ["boolean", ["BOOLEAN"]],
  ["timestamp", ["TIMESTAMP", "DATE"]],
  ["json", ["JSON", "COMPLEX<JSON>"]],
];
const TYPES = new Map(SPELLINGS.flatMap(([type, names]) => names.map((name) => [name, type] as const)));

/** The type that a SQL type name stands for: BIGINT, VARCHAR ARRAY, TYPE('COMPLEX<json>'), TYPE('DECIMAL(10,2)'). */
export function readType(written: string): ValueType {
  const name = written
    .toUpperCase()
    .replace(/\s+/g, "")
    .replace(/^TYPE\('(.*)'\)$/, "$1");
  const [, precision, scale = "0"] = /^DECIMAL\((\d+)(?:,(\d+))?\)$/.exec(name) ?? [];
  if (precision) {
    const [p, s] = [Number(precision), Number(scale)];
    if (p < 1 || p > MAX_PRECISION || s > p)
      refuse(`A decimal has 1 to ${MAX_PRECISION} digits, and no more than that after the point.`);
    return `decimal(${p},${s})`;
  }
  const element = /^(\w+)ARRAY$|^ARRAY<(\w+)>$/.exec(name)?.slice(1).join("");
  const type =
    TYPES.get(element ?? name) ?? refuse(`There is no type ${excerpt(written)}.${didYouMean(name, TYPES.keys())}`);
  return element ? arrayOf(type) : type;
}

export function arrayOf(element: ValueType): ValueType {
  const type = listTypeOf(element);
  if (isArray(type)) return type;
  return refuse(`An array holds strings, longs, doubles or floats, not a ${element}. CAST the value first.`);
}

/** CAST is a conversion, except that it is asked to drop a fraction, and reads a boolean as 1 or 0. */
export function cast(value: Operand, written: string): Operand {
  const [from, to] = [value.type, readType(written)];
  if (value.constant === null) return { ...constant(null, to), constant: undefined };
  if (from === "boolean" && isNumber(to))
    return convert(apply({ type: "long", sql: (x) => `CAST(${x} AS BIGINT)` }, value), to);
  if (to === "long" && isNumber(from) && from !== to)
    return convert(apply({ type: from, sql: (x) => `trunc(${x})` }, value), to);
  if (to === "longArray" && isArray(from) && isNumber(elementOf(from))) {
    return convert(apply({ type: from, sql: (x) => `list_transform(${x}, lambda _e: trunc(_e))` }, value), to);
  }
  const result = convert(value, to);
  return /^DATE$/i.test(written) ? apply({ type: to, sql: (x) => `date_trunc('day', ${x})` }, result) : result;
}
