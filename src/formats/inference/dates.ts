// Recognises times that are not ISO 8601, and gives the Joda patterns that read them. TIME_PARSE alone reads the values.

const MONTH =
  "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
const WEEKDAY = /^(?:(?:mon|fri|sun)(?:day)?|tue(?:sday)?|wed(?:nesday)?|thu(?:rsday)?|sat(?:urday)?)(,? )/i;

const NUMERIC = /^(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?!\d)/;
const DAY_THEN_NAME = new RegExp(String.raw`^\d\d?(\.? |[-/])${MONTH}(\.?,? |[-/])(\d{4}|\d\d)(?!\d)`, "i");
const NAME_THEN_DAY = new RegExp(String.raw`^${MONTH}(\.? |[-/])\d\d?(,? |[-/])(\d{4}|\d\d)(?!\d)`, "i");
const CLOCK =
  /^(T|,? |:)(?:[01]?\d|2[0-3]):[0-5]\d(:[0-5]\d([.,]\d{1,9})?)?( ?[ap]m)?( ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?$/i;

/** Stand in a pattern for the two numbers of which either may be the day. */
const [FIRST, SECOND] = ["\u0001", "\u0002"];

export type Order = "day first" | "month first";

export interface TimeSpelling {
  /** To be completed by `inOrder`. */
  template: string;
  /** Where the day and the month are both numbers before the year: their order, if this value shows it. */
  order?: Order | "either";
  /** Its year has two digits, so it does not say its century, nor which number is the year. */
  shortYear: boolean;
}

export function spellingOfTime(text: string): TimeSpelling | undefined {
  if (text.length < 6 || text.length > 60) return undefined;
  const weekday = WEEKDAY.exec(text);
  const date = spellingOfDate(text.slice(weekday?.[0].length));
  const clock = date && patternOfClock(date.rest);
  if (!date || clock === undefined) return undefined;
  const template = `${weekday ? `EEE${weekday[1]}` : ""}${date.template}${clock}`;
  return { template, order: date.order, shortYear: !template.includes("yyyy") };
}

function spellingOfDate(text: string): (Omit<TimeSpelling, "shortYear"> & { rest: string }) | undefined {
  const years = (digits: string): string => "y".repeat(digits.length);
  const numeric = NUMERIC.exec(text);
  if (!numeric) {
    const dayFirst = DAY_THEN_NAME.exec(text);
    const [all, one, other, year] = dayFirst ?? NAME_THEN_DAY.exec(text) ?? [];
    if (all === undefined) return undefined;
    const template = dayFirst ? `d${one}MMM${other}` : `MMM${one}d${other}`;
    return { template: template + years(year!), rest: text.slice(all.length) };
  }
  const [all, left, mark, middle, right] = numeric as unknown as [string, string, string, string, string];
  const rest = text.slice(all.length);
  const fits = (day: string, month: string): boolean =>
    +month >= 1 && +month <= 12 && +day >= 1 && +day <= daysIn(+month, +(left.length === 4 ? left : right));
  if (left.length === 4) {
    return right.length <= 2 && fits(right, middle) ? { template: `yyyy${mark}M${mark}d`, rest } : undefined;
  }
  const [dayFirst, monthFirst] = [fits(left, middle), fits(middle, left)];
  // 1.2.10 is a version.
  const isVersion = mark === "." && right.length < 4 && all.length < 8;
  if (right.length === 1 || isVersion || (!dayFirst && !monthFirst)) return undefined;
  const order = dayFirst && monthFirst ? "either" : dayFirst ? "day first" : "month first";
  return { template: `${FIRST}${mark}${SECOND}${mark}${years(right)}`, order, rest };
}

function daysIn(month: number, year: number): number {
  return new Date(Date.UTC(year, month, 0)).getUTCDate();
}

function patternOfClock(text: string): string | undefined {
  if (text === "") return "";
  const [all, lead, seconds, fraction, halfDay, zone] = CLOCK.exec(text) ?? [];
  if (all === undefined) return undefined;
  const spaceOf = (part: string): string => (part.startsWith(" ") ? " " : "");
  return [
    /t/i.test(lead!) ? "'T'" : lead,
    halfDay ? "h:mm" : "H:mm",
    seconds && ":ss",
    fraction && `${fraction[0]}SSSSSSSSS`,
    halfDay && `${spaceOf(halfDay)}a`,
    zone && `${spaceOf(zone)}Z`,
  ].join("");
}

export function inOrder(template: string, order: Order): string {
  const [first, second] = order === "day first" ? ["d", "M"] : ["M", "d"];
  return template.replace(FIRST, first).replace(SECOND, second);
}

/** What comes before the year in a template or a pattern. */
export function dateOf(pattern: string): string {
  return pattern.slice(0, pattern.indexOf("yy"));
}

/** The order that an earlier pattern gives to dates that are spelt like it, whatever time follows them. */
export function orderIn(pattern: string, template: string): Order | undefined {
  return (["day first", "month first"] as const).find((order) => dateOf(inOrder(template, order)) === dateOf(pattern));
}
