import type { ReactNode } from "react";

const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** Times are shown in UTC, as tables hold them. */
export function utc(timestamp: string): string {
  return `${timestamp.slice(0, 10)} ${timestamp.slice(11, 19)} UTC`;
}

export function Ago({ timestamp }: { timestamp: string }): ReactNode {
  const age = Date.now() - Date.parse(timestamp);
  const [unit, ms] = UNITS.find(([, length]) => age >= length) ?? [];
  return (
    <time dateTime={timestamp} title={utc(timestamp)}>
      {unit ? RELATIVE.format(-Math.floor(age / ms), unit) : "just now"}
    </time>
  );
}
