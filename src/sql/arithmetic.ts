import type { ValueType } from "../contract/values.js";
import { engineType } from "../engine/types.js";
import { onlyIf } from "./fragments.js";
import { coerce, exactBesideDecimals, numeric, type Operand } from "./operand.js";
import { apply, type Fault } from "./values/step.js";
import { decimalOf, digitsOf, isExact, MAX_PRECISION } from "./values/types.js";

export type Arithmetic = "+" | "-" | "*" | "/" | "%";

const byZero: Fault = {
  code: "ExpressionFailed",
  message: "Cannot divide {value} by zero. SAFE_DIVIDE gives null instead.",
  when: (a, b) => `(${a} IS NOT NULL AND ${b} = 0)`,
};

/** Whole numbers stay whole and decimals exact, and throw on overflow. All else is worked out in doubles. */
export function calculate(operator: Arithmetic, left: Operand, right: Operand): Operand {
  const user = operator === "%" ? "MOD" : `The operator ${operator}`;
  const [a, b] = exactBesideDecimals([numeric(left, user), numeric(right, user)]) as [Operand, Operand];
  const type = resultType(operator, a.type, b.type);
  const divides = operator === "/" || operator === "%";
  const safe = b.constant && Number(b.constant) !== 0;
  const symbol = operator === "/" && type === "long" ? "//" : operator;
  const sql = (x: string, y: string): string => {
    const divisor = divides && !safe ? onlyIf(`${y} <> 0`, y) : y;
    if (!isExact(type) || type === "long") return `(${x} ${symbol} ${divisor})`;
    // DuckDB keeps narrow decimals narrow, and would overflow where the result's type has room.
    const widened = decimalOf(MAX_PRECISION, isExact(a.type) ? digitsOf(a.type).scale : 0);
    return `CAST(CAST(${x} AS ${engineType(widened)}) ${symbol} ${divisor} AS ${engineType(type)})`;
  };
  const inputs = type === "double" ? [coerce(a, type), coerce(b, type)] : [a, b];
  const mayThrow = type !== "double" && !(divides && safe && type === "long" && Number(b.constant) !== -1);
  return apply({ type, sql, faults: divides && !safe ? [byZero] : [], mayThrow }, ...inputs);
}

function resultType(operator: Arithmetic, a: ValueType, b: ValueType): ValueType {
  if (a === "long" && b === "long") return "long";
  if (!isExact(a) || !isExact(b) || operator === "/") return "double";
  const [x, y] = [digitsOf(a), digitsOf(b)];
  if (operator !== "*") return decimalOf(Math.max(x.whole, y.whole) + 1, Math.max(x.scale, y.scale));
  return x.scale + y.scale >= MAX_PRECISION ? "double" : decimalOf(x.whole + y.whole, x.scale + y.scale);
}

export function negate(value: Operand): Operand {
  const number = numeric(value, "The operator -");
  return apply({ type: number.type, sql: (x) => `(- ${x})`, mayThrow: number.type === "long" }, number);
}
