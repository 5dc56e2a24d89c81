import { literal } from "../../engine/quoting.js";
import type { Expression } from "../expression.js";
import { onlyIf, share } from "../fragments.js";
import { refuse } from "../refusal.js";
import { apply, invalid } from "../values/step.js";
import { hasOffset, OFFSET, timestampFromText, withinYears } from "../values/timestamps.js";
import { readPattern, unknownLetter } from "./patterns.js";
import { readZone, type Zone } from "./zones.js";

// DuckDB's strptime reads "25" as the year 25 and "epoch" as 1900, so a pattern becomes a regular expression instead.

const MONTHS = "january february march april may june july august september october november december".split(" ");
const DAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");

type Part =
  | "year"
  | "shortYear"
  | "month"
  | "monthName"
  | "day"
  | "dayOfYear"
  | "weekday"
  | "hour"
  | "clockHour"
  | "halfDay"
  | "minute"
  | "second"
  | "fraction"
  | "offset";

/** What a text says: its wall-clock time, and SQL that is true where it also states its offset. */
interface Reading {
  time(text: string): string;
  isInstant(text: string): string;
}

/** Reads text by a Joda pattern, or as ISO 8601 without one. `zoneName` applies where the text states no offset. */
export function parseTime(text: Expression, pattern?: string | null, zoneName?: string | null): Expression {
  const zone = readZone(zoneName);
  if (pattern == null && zone.name === "UTC") return apply(timestampFromText, text);
  const reading = pattern == null ? { time: timestampFromText.sql, isInstant: hasOffset } : byPattern(pattern);
  const sql = (x: string): string => withinYears(inZone(reading, x, zone));
  const faults =
    pattern == null
      ? [...timestampFromText.faults!]
      : [
          invalid(
            `Cannot read {value} as a time in the pattern '${pattern}'.`,
            (x) => `(${x} <> '' AND ${reading.time(x)} IS NULL)`,
          ),
        ];
  if (zone.name !== "UTC") {
    const skipped = (x: string): string => `(${reading.time(x)} IS NOT NULL AND ${sql(x)} IS NULL)`;
    faults.push(invalid(`There is no such time as {value} in ${zone.name}: the clocks skipped it.`, skipped));
  }
  return apply({ type: "timestamp", sql, faults }, text);
}

function inZone({ time, isInstant }: Reading, x: string, zone: Zone): string {
  if (zone.name === "UTC") return time(x);
  return share([time(x)], (t) => `CASE WHEN ${isInstant(x)} THEN ${t} ELSE ${zone.toInstant(t, "null")} END`);
}

function byPattern(pattern: string): Reading {
  const parts: Part[] = [];
  const pieces = readPattern(pattern).map((piece, i, all) => {
    if ("text" in piece) return piece.text.replace(/[^\w\x80-\uffff]/g, (c) => `\\x{${c.charCodeAt(0).toString(16)}}`);
    const packed = [all[i - 1], all[i + 1]].some(
      (other) =>
        other && "letter" in other && !/[aZXzE]/.test(other.letter) && !(other.letter === "M" && other.count > 2),
    );
    const [part, expression] = partOf(piece.letter, piece.count, packed);
    if (parts.includes(part))
      refuse(`The pattern '${pattern}' has ${piece.letter} twice. Months are MM, and minutes are mm.`);
    parts.push(part);
    return `(${expression})`;
  });
  const slip = slipIn(parts);
  if (slip) refuse(`The pattern '${pattern}' ${slip}`);
  const [whole, names] = [literal(`(?i)^(${pieces.join("")})$`), ["all", ...parts].map(literal).join(", ")];
  return {
    time: (x) => share([`regexp_extract(${x}, ${whole}, [${names}])`], (p) => withinYears(assemble(p, parts))),
    isInstant: () => String(parts.includes("offset")),
  };
}

/** A letter in the wrong case often still matches the text, and would give a wrong time with no error. */
function slipIn(parts: Part[]): string | undefined {
  const has = (...some: Part[]): boolean => some.some((part) => parts.includes(part));
  const isByHour = (part: Part): boolean =>
    [-1, 1].some((step) => ["hour", "clockHour"].includes(parts[parts.indexOf(part) + step] ?? ""));
  const hasDate = has("year", "shortYear", "day");
  if (has("clockHour") && !has("halfDay"))
    return "has hours from 1 to 12 but no AM or PM. Use HH for 0 to 23, or add a.";
  if (has("minute") && hasDate && !isByHour("minute")) return "has minutes (mm) in its date. Use MM for the month.";
  if (has("month") && !hasDate && isByHour("month")) return "has a month (MM) in its time. Use mm for the minutes.";
  if (has("fraction") && !has("second")) return "has a fraction (S) but no seconds. Use ss for the seconds.";
  return undefined;
}

function partOf(letter: string, count: number, packed: boolean): [Part, string] {
  // Numbers that touch each other can only be told apart by their widths.
  const digits = packed && count > 1 ? String.raw`\d\d` : String.raw`\d\d?`;
  const names = (list: string[]): string => list.map((name) => `${name}|${name.slice(0, 3)}`).join("|");
  switch (letter) {
    case "y":
    case "Y":
      return count === 2 ? ["shortYear", String.raw`\d\d`] : ["year", String.raw`\d{4}`];
    case "M":
      return count > 2 ? ["monthName", names(MONTHS)] : ["month", digits];
    case "d":
      return ["day", digits];
    case "D":
      return count === 2
        ? refuse("In a time pattern, DD is the day of the year. Use dd for the day of the month, or DDD.")
        : ["dayOfYear", String.raw`\d{1,3}`];
    case "E":
      return ["weekday", names(DAYS)];
    case "H":
      return ["hour", packed && count > 1 ? String.raw`[01]\d|2[0-3]` : String.raw`[01]?\d|2[0-3]`];
    case "h":
      return ["clockHour", packed && count > 1 ? "0[1-9]|1[0-2]" : "0?[1-9]|1[0-2]"];
    case "a":
      return ["halfDay", "[ap]m"];
    case "m":
      return ["minute", digits];
    case "s":
      return ["second", digits];
    case "S":
      return ["fraction", String.raw`\d{1,${count}}`];
    case "Z":
    case "X":
    case "z":
      return ["offset", `Z|UTC|GMT|${OFFSET}`];
    default:
      return unknownLetter(letter, "reading");
  }
}

function assemble(p: string, parts: Part[]): string {
  const text = (part: Part): string | undefined => (parts.includes(part) ? `${p}['${part}']` : undefined);
  const from = (part: Part, read: (sql: string) => string): string | undefined => text(part) && read(text(part)!);
  const whole = (sql: string): string => `TRY_CAST(${sql} AS INTEGER)`;
  const position = (list: string[]) => (sql: string) =>
    `list_position([${list.map((name) => literal(name.slice(0, 3))).join(", ")}], lower(left(${sql}, 3)))`;

  const year = text("year") ?? from("shortYear", (y) => `(${whole(y)} + 50) % 100 + 1950`) ?? "1970";
  const month = text("month") ?? from("monthName", position(MONTHS)) ?? "1";
  const afternoon = `CASE WHEN lower(${text("halfDay")}) = 'pm' THEN 12 ELSE 0 END`;
  const hour = text("hour") ?? from("clockHour", (h) => `${whole(h)} % 12 + ${afternoon}`) ?? "0";
  const clock = `${hour}, ':', ${text("minute") ?? 0}, ':', ${text("second") ?? 0}, '.', ${text("fraction") ?? 0}`;
  const stated = `TRY_CAST(concat(${year}, '-', ${month}, '-', ${text("day") ?? 1}, ' ', ${clock}) AS TIMESTAMP)`;
  const local = from("dayOfYear", (d) => `(${stated} + to_days(${whole(d)} - 1))`) ?? stated;

  return share([onlyIf(`${p}['all'] <> ''`, local)], (t) => {
    const checks = [
      from("dayOfYear", (d) => `dayofyear(${t}) = ${whole(d)}`),
      from("weekday", (d) => `isodow(${t}) = ${position(DAYS)(d)}`),
    ].filter((check) => check !== undefined);
    const instant = from("offset", (o) => `(${t} - to_minutes(${offsetMinutes(o)}))`) ?? t;
    return checks.length ? onlyIf(checks.join(" AND "), instant) : instant;
  });
}

function offsetMinutes(offset: string): string {
  const number = `TRY_CAST(rpad(replace(${offset}, ':', ''), 5, '0') AS INTEGER)`;
  return `coalesce(${number} // 100 * 60 + ${number} % 100, 0)`;
}
