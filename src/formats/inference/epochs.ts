/** How many of each unit make a second. */
export const EPOCH_UNITS = { seconds: 1, milliseconds: 1e3, microseconds: 1e6, nanoseconds: 1e9 } as const;

export type EpochUnit = keyof typeof EPOCH_UNITS;

/** What a field's numbers would count, if they were times. */
export type Epoch = EpochUnit | "spreadsheet days" | "mixed units";

const UNITS = Object.keys(EPOCH_UNITS) as EpochUnit[];

/** The one unit in which a number is a time from 1985 to 2103. A spreadsheet's days run from 1954 to 2091. */
export function epochOf(value: number): Epoch | undefined {
  if (value < 5e8) return value >= 20_000 && value < 70_000 ? "spreadsheet days" : undefined;
  return UNITS.find((unit) => value >= 5e8 * EPOCH_UNITS[unit] && value < 4.2e9 * EPOCH_UNITS[unit]);
}

export function isUnit(epoch: Epoch | undefined): epoch is EpochUnit {
  return UNITS.includes(epoch as EpochUnit);
}

const TIME_WORD = /^(time|timestamp|ts|date|datetime|epoch|unixtime|created|updated|modified|at|when)$/;
const OTHER_WORD = /^(id|key|by|count|number|duration|elapsed|latency|response|total|cpu|spent|taken)$/;

/** Whether a name such as `created_at` or `eventTime` says that its numbers are points in time. */
export function isTimeLike(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);
  return words.some((word) => TIME_WORD.test(word)) && !words.some((word) => OTHER_WORD.test(word));
}
