import { plain } from "../expression.js";
import { readPeriod, roundTime } from "./periods.js";

/** The API's granularities, finest first, as ISO 8601 periods. "all" has none. */
export const GRANULARITY_PERIODS = new Map(
  Object.entries({
    millisecond: "PT0.001S",
    second: "PT1S",
    minute: "PT1M",
    five_minute: "PT5M",
    ten_minute: "PT10M",
    fifteen_minute: "PT15M",
    thirty_minute: "PT30M",
    hour: "PT1H",
    six_hour: "PT6H",
    eight_hour: "PT8H",
    day: "P1D",
    week: "P1W",
    month: "P1M",
    quarter: "P3M",
    year: "P1Y",
  }),
);

/** SQL for the start of the period that holds a timestamp. Under "all", that is the start of 1970. */
export function floorToGranularity(timestamp: string, granularity: string): string {
  const period = GRANULARITY_PERIODS.get(granularity);
  if (!period) return "TIMESTAMP '1970-01-01'";
  return roundTime(plain(timestamp, "timestamp"), { direction: "floor", period: readPeriod(period) }).sql;
}
