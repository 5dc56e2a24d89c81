import { badArgument, type Problem } from "../contract/errors.js";
import { TIME_COLUMN } from "../contract/values.js";
import { timeRange, type FileStats, type TimeRange } from "./stats.js";

const INSTANT =
  /^(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d)(?:\.(\d{1,3})0*)?)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?)?)?$/;

/** Epoch milliseconds, or NaN. Without an offset, it is UTC. */
function readInstant(text: string): number {
  const [, year, month = "01", day = "01", hour = "00", minute = "00", second = "00", fraction = "", zone = "Z"] =
    INSTANT.exec(text.trim()) ?? [];
  const local = `${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction.padEnd(3, "0")}`;
  // Date.parse would take 30 February for 2 March.
  if (new Date(`${local}Z`).toJSON() !== `${local}Z`) return NaN;
  return Date.parse(local + zone.replace(/^(.\d\d):?(\d\d)?$/, (_, hours, minutes = "00") => `${hours}:${minutes}`));
}

/** Throws a 400 for what is no `start/end` in ISO 8601. `target` is where the request has it. */
export function readInterval(text: string, target: string): Required<TimeRange> {
  const [from = NaN, to = NaN, ...more] = text.split("/").map(readInstant);
  if (from < to && more.length === 0) return { from, to };
  const message =
    from >= to
      ? "The interval must end after it starts. Its end is not inside it, so one day is 2025-01-01/2025-01-02."
      : "An interval is two ISO 8601 times, to the millisecond at most, such as 2025-01-01/2025-02-01T12:00:00Z.";
  throw badArgument({ target, message });
}

/** A job's `target.intervals`. */
export function readIntervals(texts: string[] = []): Required<TimeRange>[] {
  return texts.map((text, index) => readInterval(text, `target.intervals[${index}]`));
}

export function showInterval({ from, to }: TimeRange): string {
  return [from, to].map((end) => (end === undefined ? ".." : new Date(end).toISOString())).join("/");
}

export function overlap(a: TimeRange, b: TimeRange): boolean {
  return (a.from ?? -Infinity) < (b.to ?? Infinity) && (b.from ?? -Infinity) < (a.to ?? Infinity);
}

export function contains(outer: TimeRange, inner: TimeRange): boolean {
  return (outer.from ?? -Infinity) <= (inner.from ?? -Infinity) && (inner.to ?? Infinity) <= (outer.to ?? Infinity);
}

/** What is left of `ranges` outside all of `others`. */
export function outside(ranges: TimeRange[], others: readonly TimeRange[]): TimeRange[] {
  const cut = (range: TimeRange, other: TimeRange): TimeRange[] => {
    if (!overlap(range, other)) return [range];
    const before = other.from !== undefined && (range.from ?? -Infinity) < other.from;
    const after = other.to !== undefined && other.to < (range.to ?? Infinity);
    return [...(before ? [{ ...range, to: other.from }] : []), ...(after ? [{ ...range, from: other.to }] : [])];
  };
  return others.reduce((left, other) => left.flatMap((range) => cut(range, other)), ranges);
}

/** A condition in engine SQL: the row's time is in one of the ranges. */
export function inRangesSql(ranges: readonly TimeRange[], time: string = TIME_COLUMN): string {
  const each = ranges.map(({ from, to }) => {
    const ends = [
      from !== undefined && `${time} >= epoch_ms(${from})`,
      to !== undefined && `${time} < epoch_ms(${to})`,
    ];
    return `(${ends.filter(Boolean).join(" AND ") || "true"})`;
  });
  return `(${each.join(" OR ") || "false"})`;
}

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const A_MONDAY = 4 * DAY;
const LENGTHS: Record<string, number> = {
  millisecond: 1,
  second: 1000,
  minute: MINUTE,
  five_minute: 5 * MINUTE,
  ten_minute: 10 * MINUTE,
  fifteen_minute: 15 * MINUTE,
  thirty_minute: 30 * MINUTE,
  hour: HOUR,
  six_hour: 6 * HOUR,
  eight_hour: 8 * HOUR,
  day: DAY,
  week: 7 * DAY,
};
const MONTHS: Record<string, number> = { month: 1, quarter: 3, year: 12 };

/** The partition that holds this time. Under `all` there is only one, which has no ends. */
function partitionAt(time: number, granularity: string): TimeRange {
  const [length, months] = [LENGTHS[granularity], MONTHS[granularity]];
  if (length) {
    const from = Math.floor((time - A_MONDAY) / length) * length + A_MONDAY;
    return { from, to: from + length };
  }
  if (!months) return {};
  const start = new Date(partitionAt(time, "day").from!);
  const first = start.getUTCMonth() - (start.getUTCMonth() % months);
  return { from: start.setUTCMonth(first, 1), to: start.setUTCMonth(first + months, 1) };
}

/** Why this range cannot be replaced under this granularity, if it cannot: a replace takes whole partitions. */
export function partitionEdgeProblem(range: TimeRange, granularity: string, target?: string): Problem | undefined {
  const from = range.from === undefined ? undefined : partitionAt(range.from, granularity).from;
  const to = range.to === undefined ? undefined : partitionAt(range.to - 1, granularity).to;
  if (from === range.from && to === range.to) return undefined;
  const advice =
    granularity === "all"
      ? "It has a single partition, so replace all of it."
      : `The whole partitions around it are ${showInterval({ from, to })}: the start is inside, the end is not.`;
  const edges = `the edges of the partitions, whose granularity is ${granularity.toUpperCase()}`;
  return { target, message: `The interval ${showInterval(range)} does not fall on ${edges}. ${advice}` };
}

/** In engine SQL, the start of the row's partition. Undefined under `all`. */
export function partitionSql(granularity: string): string | undefined {
  const [length, months] = [LENGTHS[granularity], MONTHS[granularity]];
  // Its buckets count from a Monday, and from a January.
  const width = length ? `to_milliseconds(${length})` : months && `to_months(${months})`;
  return width ? `time_bucket(${width}, ${TIME_COLUMN})` : undefined;
}

/** The files that may hold a row in this range. */
export function filesInRange<T extends { stats: FileStats }>(files: readonly T[], range: TimeRange): T[] {
  return files.filter((file) => overlap(timeRange(file), range));
}
