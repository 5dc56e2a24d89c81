import { isDecimal, type ValueType } from "../contract/values.js";
import { literal } from "../engine/quoting.js";
import { engineType } from "../engine/types.js";
import { convert } from "./conversions.js";
import { plain, type Expression } from "./expression.js";
import { excerpt, refuse } from "./refusal.js";
import { readInstant } from "./time/instants.js";
import { decimalOf, digitsOf, elementOf, isArray, isExact, isNumber, MAX_PRECISION } from "./values/types.js";

/** An expression inside the compiler, with what is known of it before it runs. */
export interface Operand extends Expression {
  /** A literal's text. NULL has null here, and takes whatever type is asked of it. */
  constant?: string | null;
  /** Of a condition: comparisons with a fixed time that hold wherever it is true. */
  bounds?: TimeBound[];
}

export interface TimeBound {
  /** SQL for what is compared, and for the timestamp that it is compared with. */
  subject: string;
  limit: string;
  side: "lower" | "upper";
}

export function constant(text: string | null, type: ValueType): Operand {
  const quoted = text === null ? "NULL" : literal(text);
  const sql = type === "string" && text !== null ? quoted : `CAST(${quoted} AS ${engineType(type)})`;
  return { ...plain(sql, type), constant: text };
}

export function timeConstant(time: Date): Operand {
  return constant(readInstant(time.toISOString()), "timestamp");
}

export const NULL = constant(null, "string");

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

export function numberConstant(text: string): Operand {
  if (!NUMBER.test(text)) refuse(`'${excerpt(text)}' is not a number.`);
  if (!Number.isFinite(Number(text))) refuse(`${excerpt(text)} is too large for a double.`);
  if (!/^[+-]?\d+$/.test(text)) return constant(text, "double");
  return BigInt.asIntN(64, BigInt(text)) === BigInt(text)
    ? constant(text, "long")
    : (asDecimal(text) ?? constant(text, "double"));
}

function asDecimal(text: string): Operand | undefined {
  const [, whole, fraction] = /^[+-]?0*(\d*)\.?(\d*)$/.exec(text) ?? [];
  if (whole === undefined || whole.length + fraction!.length > MAX_PRECISION) return undefined;
  return constant(text, decimalOf(whole.length, fraction!.length));
}

/** Converts where no CAST was written. A literal that cannot convert is refused now, not null in every row. */
export function coerce(value: Operand, to: ValueType): Operand {
  if (value.constant === null) return constant(null, to);
  if (value.type === to) return value;
  if (value.constant !== undefined) {
    if (value.type === "string" && to === "timestamp") return constant(readInstant(value.constant), to);
    if (value.type === "string" && isNumber(to)) return coerce(numberConstant(value.constant.trim()), to);
    if (isNumber(value.type) && to === "double") return constant(value.constant, to);
  }
  return convert(value, to);
}

/** Where a number is needed, text is read as one. */
export function numeric(value: Operand, user: string): Operand {
  if (value.constant === null) return constant(null, "long");
  if (isNumber(value.type)) return value;
  if (value.type !== "string") refuse(`${user} needs a number, not a ${value.type}.`);
  return value.constant === undefined ? convert(value, "double") : numberConstant(value.constant.trim());
}

export function condition(value: Operand, user: string): Operand {
  if (value.type === "boolean" || (value.type === "string" && !value.constant) || value.constant === null)
    return coerce(value, "boolean");
  return refuse(`${user} needs a condition, such as "x" > 0, not a ${value.type}.`);
}

/** Beside a decimal, a literal such as 0.1 means exactly that. */
export function exactBesideDecimals(values: Operand[]): Operand[] {
  if (!values.some(({ type }) => isDecimal(type))) return values;
  return values.map((value) => (value.type === "double" && value.constant && asDecimal(value.constant)) || value);
}

/**
 * Brings values to one type. Text that is compared with another type is read as that type; among the alternatives of
 * a CASE or the like, it makes them all text.
 */
export function unify(values: Operand[], user: string, purpose: "compare" | "choose" = "choose"): Operand[] {
  const read = purpose === "compare" && values.some(({ type }) => isNumber(type));
  const typed = exactBesideDecimals(
    values.map((v) => (read && v.type === "string" && v.constant !== null ? numeric(v, user) : v)),
  );
  const present = typed.filter((value) => value.constant !== null);
  // A float holds 0.1 less closely than a double does, and would never equal it.
  const floats = purpose === "compare" && present.some(({ type }) => type === "float");
  const types = present.map((value) =>
    floats && value.constant && Math.abs(Number(value.constant)) < 1e38 ? "float" : value.type,
  );
  const common = types.reduce(
    (a, b) => wider(a, b, purpose) ?? refuse(`${user} cannot mix a ${a} with a ${b}. CAST one of them.`),
    types[0] ?? values[0]?.type ?? "string",
  );
  return typed.map((value) => coerce(value, common));
}

function wider(a: ValueType, b: ValueType, purpose: "compare" | "choose"): ValueType | undefined {
  if (a === b) return a;
  if (isExact(a) && isExact(b)) {
    const [x, y] = [digitsOf(a), digitsOf(b)];
    return decimalOf(Math.max(x.whole, y.whole), Math.max(x.scale, y.scale));
  }
  if (isNumber(a) && isNumber(b)) return "double";
  if (isArray(a) && isArray(b)) return `${wider(elementOf(a), elementOf(b), purpose)}Array` as ValueType;
  const other = a === "string" ? b : b === "string" ? a : undefined;
  if (other === undefined || isArray(other)) return undefined;
  if (other === "json") return "string";
  return purpose === "compare" || other === "timestamp" ? other : "string";
}
