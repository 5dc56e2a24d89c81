import { matches, onlyIf, share } from "../fragments.js";
import { invalid, outOfRange, type Step } from "./step.js";

const DATE = String.raw`\d{4}-\d\d-\d\d`;
const HOUR = String.raw`(?:[01]\d|2[0-3])`;
const MINUTES = String.raw`:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?`;
export const OFFSET = String.raw`[+-]${HOUR}(?::?[0-5]\d)?`;

// The usual spellings go straight to DuckDB's cast, which drops an offset and takes words such as "epoch".
const USUAL = `${DATE}(?:[T ]${HOUR}${MINUTES.replace("[.,]", "\\.")}Z?)?`;
const ISO = `(?i)${DATE}[T ]${HOUR}(?:${MINUTES})?(?:Z|${OFFSET})?`;
/** A year with a sign and more digits, as the JSON of a typed record can have. */
const DISTANT = String.raw`(?:-|\+0*[1-9])\d{4,}-\d\d-\d\dT.*`;

const FIRST_MILLIS = Date.parse("0001-01-01T00:00:00Z");
const LAST_MILLIS = Date.parse("9999-12-31T23:59:59.999Z");

export const OUTSIDE_YEARS = "{value} gives a time outside the years 0001 to 9999.";

export function inYears(timestamp: string): string {
  return `(${timestamp} BETWEEN TIMESTAMP '0001-01-01' AND TIMESTAMP '9999-12-31 23:59:59.999999')`;
}

export function withinYears(timestamp: string): string {
  return share([timestamp], (t) => onlyIf(inYears(t), t));
}

export function hasOffset(isoText: string): string {
  return `regexp_matches(substr(${isoText}, 11), '[Zz+-]')`;
}

export function epochMillis(timestamp: string): string {
  return `epoch_ms(date_trunc('millisecond', ${timestamp}))`;
}

function readIso(x: string): string {
  const spelled = String.raw`regexp_replace(replace(upper(${x}), ',', '.'), '^(.{13})([Z+-]|$)', '\1:00\2')`;
  const unusual = `make_timestamp(epoch_us(TRY_CAST(${spelled} AS TIMESTAMPTZ)))`;
  return `CASE WHEN ${matches(x, USUAL)} THEN TRY_CAST(${x} AS TIMESTAMP) WHEN ${matches(x, ISO)} THEN ${unusual} END`;
}

export const timestampFromText: Step = {
  type: "timestamp",
  sql: (x) => withinYears(readIso(x)),
  faults: [
    invalid(
      "Cannot read {value} as an ISO 8601 timestamp, such as 2025-01-31T09:30:00Z. For other spellings, use TIME_PARSE with a pattern.",
      (x) => `(${x} <> '' AND ${readIso(x)} IS NULL AND NOT ${matches(x, DISTANT)})`,
    ),
    outOfRange(OUTSIDE_YEARS, (x) => `(${matches(x, DISTANT)} OR NOT ${inYears(readIso(x))})`),
  ],
};

const millisInYears = (x: string): string => `(${x} BETWEEN ${FIRST_MILLIS} AND ${LAST_MILLIS})`;

export const timestampFromMillis: Step = {
  type: "timestamp",
  sql: (x) => onlyIf(millisInYears(x), `make_timestamp_ms(${x})`),
  faults: [
    outOfRange(
      "{value}, read as milliseconds since 1970, is outside the years 0001 to 9999.",
      (x) => `(NOT ${millisInYears(x)})`,
    ),
  ],
};
