import type { Expression } from "../../sql/expression.js";
import { onlyIf, share } from "../../sql/fragments.js";
import { OUTSIDE_YEARS } from "../../sql/values/timestamps.js";
import { typedValue, type TypedValue } from "../relation/columns.js";
import type { TimeUnit } from "./schema.js";

const NANOS: Record<TimeUnit, bigint> = { day: 86_400_000_000_000n, milli: 1_000_000n, micro: 1000n, nano: 1n };
const DAY_MICROS = NANOS.day / 1000n;
/** 0001-01-01 and 10000-01-01, in days since 1970. */
const [FIRST_DAY, END_DAY] = [-719_162n, 2_932_897n];
const JULIAN_1970 = 2_440_588;
/** The calendar repeats every 400 years. */
const CYCLE_DAYS = 146_097;

// DuckDB's own division rounds toward zero.
const floorDivide = (x: string, by: bigint | number): string => `(${x} // ${by} - (${x} % ${by} < 0)::INTEGER)`;
const remainder = (x: string, by: bigint | number): string => `((${x} % ${by} + ${by}) % ${by})`;

/** A count of units since 1970. */
export function timestampValue(stored: string, unit: TimeUnit): TypedValue {
  const x = `CAST(${stored} AS BIGINT)`;
  const perDay = NANOS.day / NANOS[unit];
  const text = isoText(floorDivide(x, perDay), `(${remainder(x, perDay)} * ${NANOS[unit]})`);
  if (unit === "nano") return timestamp("true", floorDivide(x, 1000), text);
  const fits = `(${x} BETWEEN ${FIRST_DAY * perDay} AND ${END_DAY * perDay - 1n})`;
  return timestamp(fits, unit === "micro" ? x : `${x} * ${NANOS[unit] / 1000n}`, text);
}

/** Nanoseconds in the day and a Julian day, which DuckDB has read as the months, days and milliseconds of an interval. */
export function int96Value(x: string): TypedValue {
  const nanos = `(day(${x}) * 4294967296 + ((year(${x}) * 12 + month(${x})) & 4294967295))`;
  const julian = `(hour(${x}) * 3600000 + minute(${x}) * 60000 + millisecond(${x}))`;
  const days = `(${julian} - ${JULIAN_1970} + ${floorDivide(nanos, NANOS.day)})`;
  const inDay = remainder(nanos, NANOS.day);
  const fits = `(${days} BETWEEN ${FIRST_DAY} AND ${END_DAY - 1n})`;
  return timestamp(fits, `${days} * ${DAY_MICROS} + ${inDay} // 1000`, isoText(days, inDay));
}

export function timeOfDayValue(x: string, unit: TimeUnit): TypedValue {
  return typedValue(clockText(`TRY(CAST(${x} AS BIGINT) * ${NANOS[unit]})`), "string");
}

function timestamp(fits: string, micros: string, text: string): TypedValue {
  const value: Expression = {
    type: "timestamp",
    sql: onlyIf(fits, `make_timestamp(${micros})`),
    failures: [{ when: `(NOT ${fits})`, code: "OutOfRange", value: text, message: OUTSIDE_YEARS }],
    mayThrow: false,
  };
  return { value, json: `('"' || ${text} || '"')` };
}

/** ISO 8601 for any instant, far beyond those that DuckDB can hold. */
function isoText(days: string, nanosInDay: string): string {
  return share([days], (d) =>
    share([`(DATE '1970-01-01' + ${remainder(d, CYCLE_DAYS)}::INTEGER)`], (date) => {
      const year = share(
        [`(year(${date}) + 400 * ${floorDivide(d, CYCLE_DAYS)})`],
        (y) => `CASE WHEN ${y} BETWEEN 0 AND 9999 THEN printf('%04d', ${y}) ELSE printf('%+07d', ${y}) END`,
      );
      return `(${year} || strftime(${date}, '-%m-%dT') || ${clockText(nanosInDay)} || 'Z')`;
    }),
  );
}

/** With three, six or nine digits after the seconds. */
function clockText(nanos: string): string {
  return share([nanos], (n) => {
    const parts = `${n} // 3600000000000, ${n} // 60000000000 % 60, ${n} // 1000000000 % 60, ${n} % 1000000000`;
    const length = `CASE WHEN ${n} % 1000000 = 0 THEN -6 WHEN ${n} % 1000 = 0 THEN -3 ELSE 99 END`;
    return `left(printf('%02d:%02d:%02d.%09d', ${parts}), ${length})`;
  });
}
