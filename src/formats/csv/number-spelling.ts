import type { FormatSettings } from "../format.js";

export type NumberMarks = Pick<FormatSettings, "decimalSeparator" | "thousandsSeparator">;
export type DecimalMark = NonNullable<NumberMarks["decimalSeparator"]>;
export type ThousandsMark = Exclude<NumberMarks["thousandsSeparator"], "" | undefined>;

/** Each separator stands for all the characters that programs write for it. */
const THOUSANDS: Record<ThousandsMark, string> = { ",": ",", ".": "\\.", " ": "[ \\u00a0\\u202f]", "'": "['’]" };

export const THOUSANDS_MARKS = Object.keys(THOUSANDS) as ThousandsMark[];

const patterns = new Map<string, RegExp>();

/** Matches a number with these marks, as sign, whole part and the rest. Groups must be of exactly three digits. */
export function numberPattern(decimal: DecimalMark, thousands: ThousandsMark | "" = ""): RegExp {
  let pattern = patterns.get(decimal + thousands);
  if (!pattern) {
    const grouped = thousands === "" || thousands === decimal ? "" : `[1-9]\\d{0,2}(?:${THOUSANDS[thousands]}\\d{3})+|`;
    pattern = new RegExp(`^\\s*([-+]?)(${grouped}\\d+|(?=[.,]\\d))((?:[${decimal}]\\d+)?(?:[eE][-+]?\\d+)?)\\s*$`);
    patterns.set(decimal + thousands, pattern);
  }
  return pattern;
}

/**
 * A cell in the spelling that `convert` reads, or as it is if it is no number. Undefined where it has a point that is
 * not the file's decimal separator, which `convert` would misread.
 */
export function respellNumber(text: string, marks: NumberMarks): string | undefined {
  const { decimalSeparator = ".", thousandsSeparator } = marks;
  const [, sign, whole, rest] = numberPattern(decimalSeparator, thousandsSeparator).exec(text) ?? [];
  if (whole !== undefined) return sign + whole.replace(/\D/g, "") + rest!.replace(",", ".");
  return decimalSeparator === "," && text.includes(".") ? undefined : text;
}
