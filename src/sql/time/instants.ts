import { excerpt, refuse } from "../refusal.js";

const INSTANT =
  /^(\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:[T ](\d\d?)(?::(\d\d)(?::(\d\d)(?:\.(\d+))?)?)?(?:Z|([+-])(\d\d):?(\d\d)?)?)?)?)?$/;

/** Checks a time that is written in the SQL itself, and gives it in UTC, to the microsecond. */
export function readInstant(text: string): string {
  const [
    ,
    year,
    month = "1",
    day = "1",
    hour = "0",
    minute = "00",
    second = "00",
    fraction = "",
    sign,
    hours = "0",
    minutes = "0",
  ] = INSTANT.exec(text) ?? [];
  const local = `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}T${hour.padStart(2, "0")}:${minute}:${second}`;
  const date = new Date(`${local}Z`);
  const real = date.toJSON()?.startsWith(local) && Number(hours) < 24 && Number(minutes) < 60;
  date.setTime(date.getTime() - (sign === "-" ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes)));
  if (!real || date.getUTCFullYear() < 1 || date.getUTCFullYear() > 9999) {
    refuse(`'${excerpt(text)}' is not a timestamp. Write one as '2025-01-31 09:30:00'.`);
  }
  return `${date.toISOString().slice(0, 19)}.${fraction.padEnd(6, "0").slice(0, 6)}`;
}
