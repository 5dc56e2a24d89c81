import type { DecimalType, ValueType } from "../../contract/values.js";
import { engineType } from "../../engine/types.js";
import { matches, onlyIf, share } from "../fragments.js";
import { invalid, outOfRange, type Fault, type Step } from "./step.js";
import { digitsOf, isExact, isFloating } from "./types.js";

type ExactType = "long" | DecimalType;
type NumberType = ExactType | "double" | "float";

// DuckDB's casts round, and take hexadecimal and underscores. They are only given text that has passed one of these.
const DIGITS = String.raw`\s*[+-]?(?:\d+\.?\d*|\.\d+)`;
const NUMBER = String.raw`${DIGITS}(?:[eE][+-]?\d+)?\s*`;
const SCIENTIFIC = String.raw`${DIGITS}[eE][+-]?\d+\s*`;

export const NOT_WHOLE = "Cannot read {value} as a whole number.";
const notANumber = invalid("Cannot read {value} as a number.", (x) => `(${x} <> '' AND NOT ${matches(x, NUMBER)})`);

export function numberFromText(type: NumberType): Step {
  if (isFloating(type)) {
    const cast = (x: string): string => `TRY_CAST(${x} AS ${engineType(type)})`;
    return {
      type,
      sql: (x) => share([onlyIf(matches(x, NUMBER), cast(x))], (n) => onlyIf(`isfinite(${n})`, n)),
      faults: [notANumber, tooLarge(type, (x) => `(${matches(x, NUMBER)} AND isinf(${cast(x)}))`)],
    };
  }
  const sql = (x: string): string => exactFromText(x, type);
  if (type !== "long") {
    return { type, sql, faults: [notANumber, tooLarge(type, (x) => `(${matches(x, NUMBER)} AND ${sql(x)} IS NULL)`)] };
  }
  // A double cannot tell the largest longs from 2^63. DuckDB's cast can, however it rounds.
  const huge = (x: string): string =>
    `(${matches(x, NUMBER)} AND abs(TRY_CAST(${x} AS DOUBLE)) >= 2 ^ 63 AND TRY_CAST(${x} AS BIGINT) IS NULL)`;
  const faults = [
    invalid(NOT_WHOLE, (x) => `(${x} <> '' AND ${sql(x)} IS NULL AND NOT ${huge(x)})`),
    tooLarge(type, huge),
  ];
  return { type, sql, faults };
}

/** Nothing is rounded, except into a double or a float. Undefined where the way leads through text. */
export function numberFromNumber(from: ValueType, type: NumberType): Step | undefined {
  const cast = (x: string): string => `TRY_CAST(${x} AS ${engineType(type)})`;
  const overflows = (x: string): string => `(${x} IS NOT NULL AND ${cast(x)} IS NULL)`;
  if (isFloating(type)) {
    if (from === "double") return { type, sql: cast, faults: [tooLarge(type, overflows)] };
    // DuckDB divides a decimal's digits by a power of ten, which can round twice. Its reading of text rounds once.
    return { type, sql: from === "long" || from === "float" ? cast : (x) => cast(`CAST(${x} AS VARCHAR)`) };
  }
  const { whole, scale } = digitsOf(type);
  if (isExact(from) && digitsOf(from).scale <= scale) {
    const roomy = type !== "long" && digitsOf(from).whole <= whole;
    return { type, sql: cast, faults: roomy ? [] : [tooLarge(type, overflows)] };
  }
  if (type !== "long") return undefined;
  const isWhole = (x: string): string => `(${x} = trunc(${x})${isFloating(from) ? ` AND NOT isnan(${x})` : ""})`;
  return {
    type,
    sql: (x) => onlyIf(isWhole(x), cast(x)),
    faults: [
      invalid(NOT_WHOLE, (x) => `(NOT ${isWhole(x)})`),
      tooLarge(type, (x) => `(${isWhole(x)} AND ${overflows(x)})`),
    ],
  };
}

function tooLarge(type: NumberType, when: Fault["when"]): Fault {
  if (isFloating(type)) return outOfRange(`{value} is too large for a ${type}.`, when);
  if (type === "long") return outOfRange("{value} does not fit in a 64-bit whole number.", when);
  const { whole, scale } = digitsOf(type);
  return outOfRange(`{value} does not fit ${type}: ${whole} digits before the point and ${scale} after it.`, when);
}

function exactFromText(x: string, type: ExactType): string {
  const { scale } = digitsOf(type);
  const fraction = scale === 0 ? "0+" : String.raw`\d{1,${scale}}0*`;
  const fits = String.raw`\s*[+-]?(?:\d+\.?|\d*\.${fraction})\s*`;
  const cast = (text: string): string => `TRY_CAST(${text} AS ${engineType(type)})`;
  const scientific = share([withoutExponent(x)], (text) => onlyIf(matches(text, fits), cast(text)));
  return `CASE WHEN ${matches(x, fits)} THEN ${cast(x)} WHEN ${matches(x, SCIENTIFIC)} THEN ${scientific} END`;
}

// Moves the point within the digits. They are padded with more zeros than any type has digits, so a point that stops at
// either end still leaves a number that does not fit.
function withoutExponent(x: string): string {
  const parts = String.raw`regexp_extract(${x}, '(-?)(\d*)\.?(\d*)[eE](\S+)', ['s', 'i', 'f', 'e'])`;
  return share([parts], (p) => {
    const digits = `concat(repeat('0', 40), ${p}['i'], ${p}['f'], repeat('0', 40))`;
    const point = `CAST(least(greatest(40 + strlen(${p}['i']) + TRY_CAST(${p}['e'] AS DOUBLE), 1), 1e9) AS BIGINT)`;
    return `concat(${p}['s'], left(${digits}, ${point}), '.', substr(${digits}, ${point} + 1))`;
  });
}
