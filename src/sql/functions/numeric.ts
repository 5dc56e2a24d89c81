import { isDecimal } from "../../contract/values.js";
import { engineType } from "../../engine/types.js";
import { calculate } from "../arithmetic.js";
import { cast } from "../casts.js";
import { coerce, numeric, type Operand } from "../operand.js";
import { refuse } from "../refusal.js";
import { roundTime, unitPeriod } from "../time/periods.js";
import { apply } from "../values/step.js";
import { decimalOf, digitsOf, isFloating, MAX_PRECISION } from "../values/types.js";
import type { Definition } from "./definition.js";

/** As doubles, 0.3 / 0.1 is just under 3. Decimals less their remainder divide to a whole number, give or take that error. */
function wholeQuotient(x: Operand, y: Operand): Operand {
  const [quotient, remainder] = [calculate("/", x, y), calculate("%", x, y)];
  if (!isDecimal(remainder.type)) return cast(quotient, "BIGINT");
  const even = calculate("/", calculate("-", x, remainder), y);
  const rounded = apply({ type: "double", sql: (value) => `round(${value})` }, even);
  return cast({ ...rounded, failures: quotient.failures }, "BIGINT");
}

function real(name: string, summary: string, argument: string, value: string): Definition {
  return {
    name,
    parameters: { x: "double" },
    type: "double",
    summary,
    example: [`${name}(${argument})`, value],
    sql: (x) => `${name}(${x})`,
  };
}

function bitwise(
  name: string,
  summary: string,
  example: [string, string],
  sql: (a: string, b: string) => string,
): Definition {
  return {
    name: `BITWISE_${name}`,
    parameters: { a: "long", b: "long" },
    type: "long",
    summary,
    example: [`BITWISE_${name}(${example[0]})`, example[1]],
    sql,
  };
}

/** Keeps the number's type, with room in a decimal for a carry. */
function rounded(number: Operand, sql: (x: string) => string): Operand {
  const type = isDecimal(number.type)
    ? decimalOf(digitsOf(number.type).whole + 1, digitsOf(number.type).scale)
    : number.type;
  const typed = (x: string): string => `CAST(${x} AS ${engineType(type)})`;
  return apply({ type, sql: (x) => typed(sql(typed(x))), mayThrow: !isFloating(type) }, number);
}

function places(digits: Operand | undefined): number {
  const count = Number(digits?.constant ?? 0);
  return Math.abs(count) <= MAX_PRECISION
    ? count
    : refuse(`The digits must be from -${MAX_PRECISION} to ${MAX_PRECISION}.`);
}

// 1.005 is held as slightly less, yet people expect it to round up, so a double is rounded by the digits it is written with.
function toPlaces(name: "round" | "trunc", number: Operand, digits: number): Operand {
  if (!isFloating(number.type) || digits === 0) return rounded(number, (x) => `${name}(${x}, ${digits})`);
  const sql = (x: string): string => {
    const scaled = `CAST(printf('%.15g', ${x} * 1e${digits}) AS DOUBLE)`;
    const near = `abs(${x} * 2e${digits} - round(${x} * 2e${digits})) <= abs(${x}) * 1e${digits - 14}`;
    const whole = `${name}(CASE WHEN ${near} THEN ${scaled} ELSE ${x} * 1e${digits} END)`;
    const back = digits > 0 ? `${whole} / 1e${digits}` : `${whole} * 1e${-digits}`;
    return `CASE WHEN abs(${x} * 1e${digits}) < 1e14 THEN ${back} ELSE ${name}(${x}, ${digits}) END`;
  };
  return apply({ type: "double", sql }, coerce(number, "double"));
}

function edge(direction: "floor" | "ceil", way: string, example: string): Definition {
  const name = direction.toUpperCase();
  return {
    name,
    syntax: `${name}(x), ${name}(time TO unit)`,
    parameters: { x: "any", "unit?": "text literal" },
    result: "the type of x",
    summary: `Rounds a number ${way} to a whole one, or a time ${way} to a unit from SECOND to YEAR.`,
    example: [`${name}(-1.5)`, example],
    build: ([x, unit]) => {
      if (unit?.constant) return roundTime(coerce(x, "timestamp"), { period: unitPeriod(unit.constant), direction });
      const number = numeric(x, name);
      return number.type === "long" ? number : rounded(number, (n) => `${direction}(${n})`);
    },
  };
}

export const NUMERIC_FUNCTIONS: Definition[] = [
  {
    name: "PI",
    syntax: "PI",
    parameters: {},
    type: "double",
    summary: "The ratio of a circle's circumference to its diameter.",
    example: ["PI", "3.141592653589793"],
    sql: () => "pi()",
  },
  {
    name: "ABS",
    parameters: { x: "number" },
    result: "the type of x",
    summary: "The number without its sign.",
    example: ["ABS(-3)", "3"],
    build: ([x]) => apply({ type: x.type, sql: (n) => `abs(${n})`, mayThrow: x.type === "long" }, x),
  },
  edge("floor", "down", "-2.0"),
  edge("ceil", "up", "-1.0"),
  {
    name: "ROUND",
    parameters: { x: "number", "digits?": "integer literal" },
    result: "the type of x",
    summary: "Rounds to so many digits after the point, or before it if negative. Halves go away from zero.",
    example: ["ROUND(1.005, 2)", "1.01"],
    build: ([x, digits]) => toPlaces("round", x, places(digits)),
  },
  {
    name: "TRUNCATE",
    aliases: ["TRUNC"],
    parameters: { x: "number", "digits?": "integer literal" },
    result: "the type of x",
    summary: "Cuts to so many digits after the point, or before it if negative.",
    example: ["TRUNCATE(0.299, 2)", "0.29"],
    build: ([x, digits]) => toPlaces("trunc", x, places(digits)),
  },
  {
    name: "MOD",
    parameters: { x: "number", y: "number" },
    result: "their common type",
    summary: "The remainder of x / y, with the sign of x.",
    example: ["MOD(-7, 2)", "-1"],
    build: ([x, y]) => calculate("%", x, y),
  },
  {
    name: "DIV",
    parameters: { x: "number", y: "number" },
    result: "long",
    summary: "The whole part of x / y.",
    example: ["DIV(7.5, 2)", "3"],
    build: ([x, y]) => wholeQuotient(x, y),
  },
  {
    name: "SAFE_DIVIDE",
    parameters: { x: "number", y: "number" },
    result: "as for /",
    summary: "x / y, or null where y is zero, without rejecting the record.",
    example: ["SAFE_DIVIDE(1, 0)", "null"],
    build: ([x, y]) => ({ ...calculate("/", x, y), failures: [...x.failures, ...y.failures] }),
  },
  {
    name: "POWER",
    parameters: { x: "double", y: "double" },
    type: "double",
    summary: "x to the power of y.",
    example: ["POWER(2, 10)", "1024.0"],
    sql: (x, y) => `pow(${x}, ${y})`,
  },
  real("SQRT", "The square root.", "9", "3.0"),
  real("EXP", "e to the power of x.", "0", "1.0"),
  real("LN", "The natural logarithm.", "1", "0.0"),
  real("LOG10", "The logarithm to base 10.", "1000", "3.0"),
  real("SIN", "The sine of an angle in radians.", "PI / 2", "1.0"),
  real("COS", "The cosine.", "0", "1.0"),
  real("TAN", "The tangent.", "0", "0.0"),
  real("COT", "The cotangent.", "0", '"Infinity"'),
  real("ASIN", "The arc sine, in radians.", "0", "0.0"),
  real("ACOS", "The arc cosine.", "1", "0.0"),
  real("ATAN", "The arc tangent.", "0", "0.0"),
  {
    name: "ATAN2",
    parameters: { y: "double", x: "double" },
    type: "double",
    summary: "The angle of the point (x, y).",
    example: ["ATAN2(0, 1)", "0.0"],
    sql: (y, x) => `atan2(${y}, ${x})`,
  },
  real("DEGREES", "Radians as degrees.", "PI", "180.0"),
  real("RADIANS", "Degrees as radians.", "180", "3.141592653589793"),
  bitwise("AND", "The bits that are set in both.", ["12, 10", "8"], (a, b) => `(${a} & ${b})`),
  bitwise("OR", "The bits that are set in either.", ["12, 10", "14"], (a, b) => `(${a} | ${b})`),
  bitwise("XOR", "The bits that are set in just one.", ["12, 10", "6"], (a, b) => `xor(${a}, ${b})`),
  bitwise(
    "SHIFT_RIGHT",
    "Moves the bits of a right by b, keeping the sign.",
    ["-8, 1", "-4"],
    (a, b) => `(${a} >> (${b} & 63))`,
  ),
  bitwise("SHIFT_LEFT", "Moves the bits of a left by b. Bits beyond 64 are lost.", ["-3, 2", "-12"], (a, b) => {
    const moved = `CAST(${a} AS HUGEINT) * (CAST(1 AS HUGEINT) << (${b} & 63))`;
    return `CAST(((${moved} + 9223372036854775808) & 18446744073709551615) - 9223372036854775808 AS BIGINT)`;
  }),
  {
    name: "BITWISE_COMPLEMENT",
    parameters: { a: "long" },
    type: "long",
    summary: "Every bit inverted.",
    example: ["BITWISE_COMPLEMENT(12)", "-13"],
    sql: (a) => `(~ ${a})`,
  },
];
