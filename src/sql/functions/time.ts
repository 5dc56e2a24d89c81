import { didYouMean } from "../../contract/suggestions.js";
import { convert } from "../conversions.js";
import { between } from "../logic.js";
import { constant, type Operand } from "../operand.js";
import { excerpt, refuse } from "../refusal.js";
import { formatTime } from "../time/formatting.js";
import { readInstant } from "../time/instants.js";
import { parseTime } from "../time/parsing.js";
import { readPeriod, roundTime, shiftTime, unitPeriod } from "../time/periods.js";
import { readZone } from "../time/zones.js";
import { apply } from "../values/step.js";
import type { Definition } from "./definition.js";

const T = "TIMESTAMP '2025-03-09 14:35:20'";

const PARTS = new Map(
  Object.entries({
    SECOND: "second",
    MINUTE: "minute",
    HOUR: "hour",
    DAY: "day",
    DOW: "isodow",
    ISODOW: "isodow",
    DOY: "dayofyear",
    WEEK: "week",
    MONTH: "month",
    QUARTER: "quarter",
    YEAR: "year",
    ISOYEAR: "isoyear",
    DECADE: "decade",
    CENTURY: "century",
    MILLENNIUM: "millennium",
  }),
);

function extract(time: Operand, written: string, zoneName?: string | null): Operand {
  const [unit, zone] = [written.toUpperCase(), readZone(zoneName)];
  if (unit === "EPOCH")
    return apply({ type: "long", sql: (t) => `(epoch_us(date_trunc('second', ${t})) // 1000000)` }, time);
  if (unit === "MILLISECOND") return apply({ type: "long", sql: (t) => `(millisecond(${t}) % 1000)` }, time);
  const part =
    PARTS.get(unit) ??
    refuse(
      `${excerpt(written)} is not a part of a time.${didYouMean(unit, [...PARTS.keys(), "EPOCH", "MILLISECOND"])}`,
    );
  return apply({ type: "long", sql: (t) => `${part}(${zone.toLocal(t)})` }, time);
}

function inInterval(time: Operand, interval: string): Operand {
  const [start, end, ...rest] = interval.split("/");
  if (!start || !end || rest.length > 0)
    refuse(`'${excerpt(interval)}' is not an interval, such as '2025-01-01/2025-02-01' or '2025-01-01/P1M'.`);
  const instant = (text: string): Operand => constant(readInstant(text), "timestamp");
  const edge = (text: string, other: string, step: string): Operand =>
    /^P/i.test(text) ? shiftTime(instant(other), readPeriod(text), constant(step, "long")) : instant(text);
  const [from, to] = [edge(start, end, "-1"), edge(end, start, "1")];
  if (from.constant && to.constant && from.constant > to.constant)
    refuse(`The interval '${interval}' ends before it starts.`);
  return between(time, from, to, "<");
}

function rounding(direction: "floor" | "ceil", way: string, example: string): Definition {
  const name = `TIME_${direction.toUpperCase()}`;
  return {
    name,
    parameters: { time: "timestamp", period: "text literal", "origin?": "timestamp", "zone?": "text literal" },
    result: "timestamp",
    summary: `Rounds ${way} to an ISO 8601 period, counted from the origin or 1970-01-01. \`P1W\` begins on Monday.`,
    example: [`${name}(${T}, 'PT15M')`, example],
    build: ([time, period, origin, zone]) =>
      roundTime(time, {
        direction,
        period: readPeriod(period.constant!),
        origin: origin?.constant === null ? undefined : origin,
        zone: readZone(zone?.constant),
      }),
  };
}

export const TIME_FUNCTIONS: Definition[] = [
  {
    name: "TIME_PARSE",
    parameters: { text: "string", "pattern?": "text literal", "zone?": "text literal" },
    result: "timestamp",
    summary: "Reads a time by a Joda pattern, or as ISO 8601. The zone applies where the text has no offset.",
    example: ["TIME_PARSE('31/01/2025 09:30', 'dd/MM/yyyy HH:mm', 'Europe/Paris')", '"2025-01-31T08:30:00.000Z"'],
    build: ([text, pattern, zone]) => parseTime(text, pattern?.constant, zone?.constant),
  },
  {
    name: "TIME_FORMAT",
    parameters: { time: "timestamp", "pattern?": "text literal", "zone?": "text literal" },
    result: "string",
    summary: "Writes a time by a Joda pattern, or as ISO 8601.",
    example: [`TIME_FORMAT(${T}, 'EEE d MMM yyyy, h:mm a', '-08:00')`, '"Sun 9 Mar 2025, 6:35 AM"'],
    build: ([time, pattern, zone]) => formatTime(time, pattern?.constant, zone?.constant),
  },
  {
    name: "MILLIS_TO_TIMESTAMP",
    parameters: { millis: "long" },
    result: "timestamp",
    summary: "The time so many milliseconds after the start of 1970.",
    example: ["MILLIS_TO_TIMESTAMP(1667337655 * 1000)", '"2022-11-01T21:20:55.000Z"'],
    build: ([millis]) => convert(millis, "timestamp"),
  },
  {
    name: "TIMESTAMP_TO_MILLIS",
    parameters: { time: "timestamp" },
    result: "long",
    summary: "Whole milliseconds since the start of 1970.",
    example: ["TIMESTAMP_TO_MILLIS(TIMESTAMP '1970-01-02')", "86400000"],
    build: ([time]) => convert(time, "long"),
  },
  rounding("floor", "down", '"2025-03-09T14:30:00.000Z"'),
  rounding("ceil", "up", '"2025-03-09T14:45:00.000Z"'),
  {
    name: "DATE_TRUNC",
    parameters: { unit: "text literal", time: "timestamp" },
    result: "timestamp",
    summary: "Rounds down to a unit from `'millisecond'` to `'millennium'`, as TIME_FLOOR does to that period.",
    example: [`DATE_TRUNC('month', ${T})`, '"2025-03-01T00:00:00.000Z"'],
    build: ([unit, time]) => roundTime(time, { direction: "floor", period: unitPeriod(unit.constant!) }),
  },
  {
    name: "TIME_SHIFT",
    parameters: { time: "timestamp", period: "text literal", steps: "long", "zone?": "text literal" },
    result: "timestamp",
    summary: "Moves a time by so many periods. Days and months follow the zone's clock.",
    example: [`TIME_SHIFT(${T}, 'P1D', -1, 'America/New_York')`, '"2025-03-08T15:35:20.000Z"'],
    build: ([time, period, steps, zone]) =>
      shiftTime(time, readPeriod(period.constant!), steps!, readZone(zone?.constant)),
  },
  {
    name: "TIMESTAMPADD",
    parameters: { unit: "text literal", count: "long", time: "timestamp" },
    result: "timestamp",
    summary: "Adds so many units, from SECOND to YEAR, written without quotes.",
    example: ["TIMESTAMPADD(MONTH, 1, TIMESTAMP '2025-01-31')", '"2025-02-28T00:00:00.000Z"'],
    build: ([unit, count, time]) => shiftTime(time!, unitPeriod(unit.constant!), count),
  },
  {
    name: "TIMESTAMPDIFF",
    parameters: { unit: "text literal", from: "timestamp", to: "timestamp" },
    result: "long",
    summary: "The number of whole units from one time to another.",
    example: [`TIMESTAMPDIFF(DAY, ${T}, TIMESTAMP '2025-03-11')`, "1"],
    build: ([unit, from, to]) => {
      const { months, days, millis } = unitPeriod(unit.constant!);
      const sql = (a: string, b: string): string =>
        months
          ? `(date_sub('month', ${a}, ${b}) // ${months})`
          : `((epoch_us(${b}) - epoch_us(${a})) // ${days * 86_400_000 + millis}000)`;
      return apply({ type: "long", sql }, from, to!);
    },
  },
  {
    name: "TIME_EXTRACT",
    parameters: { time: "timestamp", part: "text literal", "zone?": "text literal" },
    result: "long",
    summary: `One of EPOCH (seconds), MILLISECOND, ${[...PARTS.keys()].join(", ")}. Days of the week run from Monday, 1, to Sunday, 7.`,
    example: [`TIME_EXTRACT(${T}, 'HOUR', 'Asia/Tokyo')`, "23"],
    build: ([time, part, zone]) => extract(time, part.constant!, zone?.constant),
  },
  {
    name: "EXTRACT",
    syntax: "EXTRACT(part FROM time)",
    parameters: { part: "text literal", time: "timestamp" },
    result: "long",
    summary: "As TIME_EXTRACT, in UTC.",
    example: [`EXTRACT(DOW FROM ${T})`, "7"],
    build: ([part, time]) => extract(time, part.constant!),
  },
  {
    name: "TIME_IN_INTERVAL",
    parameters: { time: "timestamp", interval: "text literal" },
    result: "boolean",
    summary: "Whether the time is in an ISO 8601 interval, which includes its start but not its end.",
    example: [`TIME_IN_INTERVAL(${T}, '2025-03-01/P1M')`, "true"],
    build: ([time, interval]) => inInterval(time, interval.constant!),
  },
  {
    name: "CURRENT_TIMESTAMP",
    syntax: "CURRENT_TIMESTAMP",
    parameters: {},
    result: "timestamp",
    summary: "When the query or batch job started; in a stream, when the records were read.",
    example: [`CURRENT_TIMESTAMP > ${T}`, "true"],
    build: (_, { now }) => now,
  },
  {
    name: "CURRENT_DATE",
    syntax: "CURRENT_DATE",
    parameters: {},
    result: "timestamp",
    summary: "The start of that day, in UTC.",
    example: ["CURRENT_DATE = FLOOR(CURRENT_TIMESTAMP TO DAY)", "true"],
    build: (_, { now }) => roundTime(now, { direction: "floor", period: unitPeriod("day") }),
  },
];
