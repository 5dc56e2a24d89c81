import { didYouMean } from "../../contract/suggestions.js";
import type { Expression } from "../expression.js";
import { share } from "../fragments.js";
import { constant } from "../operand.js";
import { excerpt, refuse } from "../refusal.js";
import { apply, outOfRange } from "../values/step.js";
import { inYears, OUTSIDE_YEARS, withinYears } from "../values/timestamps.js";
import { readZone, type Zone } from "./zones.js";

/** Months and days follow the calendar; milliseconds are elapsed time. */
export interface Period {
  text: string;
  months: number;
  days: number;
  millis: number;
}

const HOUR = 3_600_000;
const PERIOD =
  /^P(?=.)(?:(\d{1,4})Y)?(?:(\d{1,6})M)?(?:(\d{1,6})W)?(?:(\d{1,7})D)?(?:T(?=.)(?:(\d{1,8})H)?(?:(\d{1,9})M)?(?:(\d{1,11}(?:\.\d{1,3})?)S)?)?$/;

const UNITS = new Map(
  Object.entries({
    MILLISECOND: "PT0.001S",
    SECOND: "PT1S",
    MINUTE: "PT1M",
    HOUR: "PT1H",
    DAY: "P1D",
    WEEK: "P1W",
    MONTH: "P1M",
    QUARTER: "P3M",
    YEAR: "P1Y",
    DECADE: "P10Y",
    CENTURY: "P100Y",
    MILLENNIUM: "P1000Y",
  }),
);

export function readPeriod(text: string): Period {
  const match = PERIOD.exec(text.toUpperCase());
  if (!match) refuse(`'${excerpt(text)}' is not an ISO 8601 period, such as 'PT15M', 'P1D' or 'P3M'.`);
  const part = (index: number): number => Number(match[index] ?? 0);
  const millis = part(5) * HOUR + part(6) * 60_000 + Math.round(part(7) * 1000);
  return { text: match[0], months: part(1) * 12 + part(2), days: part(3) * 7 + part(4), millis };
}

export function unitPeriod(unit: string): Period {
  const text = UNITS.get(unit.toUpperCase().replace(/S$/, ""));
  return readPeriod(text ?? refuse(`${excerpt(unit)} is not a unit of time.${didYouMean(unit, UNITS.keys())}`));
}

/** A timestamp that is worked out from others, and fails where it leaves the years that can be stored. */
function computed(sql: (...inputs: string[]) => string, ...inputs: Expression[]): Expression {
  const faults = [outOfRange(OUTSIDE_YEARS, (...names) => `(NOT ${inYears(sql(...names))})`)];
  return apply({ type: "timestamp", sql: (...names) => withinYears(sql(...names)), faults, mayThrow: true }, ...inputs);
}

export function shiftTime(time: Expression, period: Period, steps: Expression, zone = readZone()): Expression {
  return computed((t, n) => shifted(t, period, n, zone), time, steps);
}

function shifted(time: string, { months, days, millis }: Period, steps: string, zone: Zone): string {
  const calendar = `to_months(CAST(${steps} * ${months} AS INTEGER)) + to_days(CAST(${steps} * ${days} AS INTEGER))`;
  const moved = months || days ? zone.toInstant(`(${zone.toLocal(time)} + ${calendar})`, "later") : time;
  return `(${moved} + to_microseconds(${steps} * CAST(${millis}000 AS BIGINT)))`;
}

const TRUNCATIONS = new Map([...UNITS].slice(0, 9).map(([unit, period]) => [period, unit]));

export interface Rounding {
  period: Period;
  direction: "floor" | "ceil";
  /** Where periods are counted from: 1970-01-01 on the zone's clock, unless given. Single weeks begin on Monday. */
  origin?: Expression;
  zone?: Zone;
}

export function roundTime(time: Expression, { period, direction, origin, zone = readZone() }: Rounding): Expression {
  const { months, days, millis } = period;
  if (months ? days || millis : !days && !millis)
    refuse(`Cannot round to '${period.text}': use whole months, or a fixed length above zero.`);
  const unit = origin ? undefined : TRUNCATIONS.get(period.text);
  if (unit && direction === "floor" && zone.name === "UTC") {
    return apply({ type: "timestamp", sql: (t) => `date_trunc('${unit}', ${t})` }, time);
  }
  const sql = (t: string, from: string): string =>
    share([zone.toLocal(t), origin ? zone.toLocal(from) : from], (local, start) => {
      const edge = (later: number): string => nthEdge(local, start, period, later);
      const floor = unit
        ? `date_trunc('${unit}', ${local})`
        : months
          ? `CASE WHEN ${edge(0)} <= ${local} THEN ${edge(0)} ELSE ${edge(-1)} END`
          : edge(0);
      const next = unit
        ? shifted(floor, period, "1", readZone())
        : months
          ? `CASE WHEN ${edge(0)} > ${local} THEN ${edge(0)} ELSE ${edge(1)} END`
          : edge(1);
      const rounded = direction === "floor" ? floor : `CASE WHEN ${floor} = ${local} THEN ${local} ELSE ${next} END`;
      // An hour that the clocks repeat is two periods, so short periods keep the instant's own offset.
      return !months && !days && millis <= HOUR ? `(${t} + (${rounded} - ${local}))` : zone.toInstant(rounded, "later");
    });
  return computed(sql, time, origin ?? constant("1970-01-01", "timestamp"));
}

/** The start of the period that holds `local` (for months: its month), or of one `later` periods on. */
function nthEdge(local: string, start: string, { months, days, millis }: Period, later: number): string {
  if (months) {
    const count = `(floor(date_diff('month', ${start}, ${local}) / ${months}) + ${later}) * ${months}`;
    return `(${start} + to_months(CAST(${count} AS INTEGER)))`;
  }
  const length = `CAST(${days * 24 * HOUR + millis}000 AS BIGINT)`;
  const past = `((epoch_us(${local}) - epoch_us(${start})) % ${length} + ${length}) % ${length}`;
  return `make_timestamp(epoch_us(${local}) - ${past} + ${later} * ${length})`;
}
