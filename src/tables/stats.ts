import { JOB_COLUMN, TIME_COLUMN, type Field } from "../contract/values.js";

/** By column, and spelled as in the Delta log: numbers, text, and timestamps in ISO 8601. Any may be absent. */
export interface FileStats {
  min: Record<string, number | string>;
  max: Record<string, number | string>;
  nullCount: Record<string, number>;
}

type Bound = number | bigint | string;

/** What a writer saw in one column. Timestamps are epoch microseconds. A column that holds a NaN has no bounds. */
export interface ColumnSummary extends Field {
  nulls: number;
  min?: Bound;
  max?: Bound;
}

/** Delta's own default. Statistics stay in memory for every file, so a wide table cannot have them all. */
const COLUMNS_WITH_STATS = 32;

const EARLIEST = Date.parse("0001-01-01T00:00:00.000Z");
const LATEST = Date.parse("9999-12-31T23:59:59.999Z");

/** Keeps what every reader takes exactly, and drops the rest: a wrong bound makes a reader skip rows without a sign. */
export function fileStats(summaries: ColumnSummary[]): FileStats {
  const kept = summaries.filter(
    ({ name, type }, index) =>
      !type.endsWith("Array") && (index < COLUMNS_WITH_STATS || name === TIME_COLUMN || name === JOB_COLUMN),
  );
  const bounded = kept.flatMap((column) => {
    const [min, max] = [spell(column, "min"), spell(column, "max")];
    return min === undefined || max === undefined ? [] : [{ name: column.name, min, max }];
  });
  return {
    min: Object.fromEntries(bounded.map(({ name, min }) => [name, min])),
    max: Object.fromEntries(bounded.map(({ name, max }) => [name, max])),
    nullCount: Object.fromEntries(kept.map(({ name, nulls }) => [name, nulls])),
  };
}

function spell(column: ColumnSummary, side: "min" | "max"): number | string | undefined {
  const value = column[side];
  if (value === undefined) return undefined;
  const number = column.type === "float" ? Math.fround(Number(value)) : Number(value);
  switch (column.type) {
    case "timestamp":
      return spellTime(BigInt(value), side);
    case "long":
      return Number.isSafeInteger(number) ? number : undefined;
    case "double":
    case "float":
      return Number.isFinite(number) ? number : undefined;
    default:
      // Users' text stays out of the log, which is never deleted.
      return column.name === JOB_COLUMN ? String(value) : undefined;
  }
}

/** Rounds outwards to milliseconds, because not every reader allows for a maximum that was cut. */
function spellTime(micros: bigint, side: "min" | "max"): string | undefined {
  const rest = micros % 1000n;
  const outwards = side === "min" ? -Number(rest < 0n) : Number(rest > 0n);
  const millis = Number(micros / 1000n) + outwards;
  return millis >= EARLIEST && millis <= LATEST ? new Date(millis).toISOString() : undefined;
}

/** Epoch milliseconds, from `from` up to but not including `to`. An absent end is open. */
export interface TimeRange {
  from?: number;
  to?: number;
}

/** A range that holds every row of the file. */
export function timeRange({ stats }: { stats: FileStats }): Required<TimeRange> {
  const [min, max] = [Date.parse(String(stats.min[TIME_COLUMN])), Date.parse(String(stats.max[TIME_COLUMN]))];
  // The protocol lets a writer cut a maximum down to its millisecond.
  return { from: Number.isNaN(min) ? -Infinity : min, to: Number.isNaN(max) ? Infinity : max + 1 };
}
