import { literal } from "../../engine/quoting.js";
import { share } from "../fragments.js";
import { excerpt, refuse } from "../refusal.js";

/** SQL that moves between instants and a zone's wall clock, both held as plain timestamps. */
export interface Zone {
  name: string;
  toLocal(instant: string): string;
  /** A time that occurs twice is the earlier instant. One that the clocks skipped is null, or moves past the gap. */
  toInstant(local: string, inGap: "null" | "later"): string;
}

const UTC: Zone = { name: "UTC", toLocal: (instant) => instant, toInstant: (local) => local };

export function readZone(text?: string | null): Zone {
  if (text == null || ["UTC", "Z", "Etc/UTC"].includes(text)) return UTC;
  const [, sign, hours, minutes = "0"] = /^([+-])([01]\d|2[0-3])(?::?([0-5]\d))?$/.exec(text) ?? [];
  if (!sign) return namedZone(canonicalName(text));
  const offset = `to_minutes(${sign}${Number(hours) * 60 + Number(minutes)})`;
  return { name: text, toLocal: (t) => `(${t} + ${offset})`, toInstant: (t) => `(${t} - ${offset})` };
}

function canonicalName(text: string): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: text }).resolvedOptions().timeZone;
  } catch {
    return refuse(
      `'${excerpt(text)}' is not a time zone. Use a name such as 'America/New_York', or an offset such as '-08:00'.`,
    );
  }
}

function namedZone(name: string): Zone {
  const toLocal = (instant: string): string => `timezone(${literal(name)}, make_timestamptz(epoch_us(${instant})))`;
  const toInstant: Zone["toInstant"] = (local, inGap) =>
    share([local], (t) => {
      // DuckDB takes the later of two instants. The offset of the day before gives the earlier one.
      const dayBefore = `(${t} - to_hours(24))`;
      const early = `(${t} - (${toLocal(dayBefore)} - ${dayBefore}))`;
      const late = `make_timestamp(epoch_us(timezone(${literal(name)}, ${t})))`;
      const otherwise = inGap === "null" ? `WHEN ${toLocal(late)} = ${t} THEN` : "ELSE";
      return share([early], (e) => `CASE WHEN ${toLocal(e)} = ${t} THEN ${e} ${otherwise} ${late} END`);
    });
  return { name, toLocal, toInstant };
}
