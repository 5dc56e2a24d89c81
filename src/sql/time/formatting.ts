import { literal } from "../../engine/quoting.js";
import type { Expression } from "../expression.js";
import { joined, onlyIf, share } from "../fragments.js";
import { apply } from "../values/step.js";
import { readPattern, unknownLetter } from "./patterns.js";
import { readZone } from "./zones.js";

const ISO = "yyyy-MM-dd'T'HH:mm:ss.SSS";

const NUMBERS: Record<string, (local: string) => string> = {
  y: (t) => `year(${t})`,
  Y: (t) => `year(${t})`,
  x: (t) => `isoyear(${t})`,
  M: (t) => `month(${t})`,
  w: (t) => `week(${t})`,
  D: (t) => `dayofyear(${t})`,
  d: (t) => `day(${t})`,
  e: (t) => `isodow(${t})`,
  H: (t) => `hour(${t})`,
  k: (t) => `(hour(${t}) + 23) % 24 + 1`,
  K: (t) => `hour(${t}) % 12`,
  h: (t) => `(hour(${t}) + 11) % 12 + 1`,
  m: (t) => `minute(${t})`,
  s: (t) => `second(${t})`,
};

/** Writes a time by a Joda pattern, or as ISO 8601 without one. */
export function formatTime(time: Expression, pattern?: string | null, zoneName?: string | null): Expression {
  const zone = readZone(zoneName);
  const pieces = readPattern(pattern ?? ISO + (zone.name === "UTC" ? "'Z'" : "ZZ"));
  const sql = (instant: string): string =>
    share([zone.toLocal(instant)], (local) => {
      const texts = pieces.map((piece) => {
        if ("text" in piece) return literal(piece.text);
        if (piece.letter !== "Z") return field(piece.letter, piece.count, local);
        return piece.count > 2 ? literal(zone.name) : offset(local, instant, piece.count === 2 ? ":" : "");
      });
      return onlyIf(`${instant} IS NOT NULL`, joined(texts, "||"));
    });
  return apply({ type: "string", sql }, time);
}

function field(letter: string, count: number, local: string): string {
  const written = (format: string): string => `strftime(${local}, '%${format}')`;
  if (letter === "M" && count > 2) return written(count > 3 ? "B" : "b");
  if (letter === "E") return written(count > 3 ? "A" : "a");
  if (letter === "a") return written("p");
  if (letter === "S") return `rpad(${written("f")}, ${count}, '0')`;
  const number = (NUMBERS[letter] ?? unknownLetter(letter, "writing"))(local);
  return `printf('%0${count}d', ${number}${count === 2 && "yYx".includes(letter) ? " % 100" : ""})`;
}

function offset(local: string, instant: string, separator: string): string {
  const minutes = `abs(date_sub('minute', ${instant}, ${local}))`;
  const sign = `CASE WHEN ${local} < ${instant} THEN '-' ELSE '+' END`;
  return `printf('%s%02d${separator}%02d', ${sign}, ${minutes} // 60, ${minutes} % 60)`;
}
