import { LIMITS } from "../../contract/limits.js";
import { literal } from "../../engine/quoting.js";
import { convert } from "../conversions.js";
import { joined, matches, onlyIf, share } from "../fragments.js";
import type { Operand } from "../operand.js";
import { refuse } from "../refusal.js";
import { apply, invalid, outOfRange } from "../values/step.js";
import type { Definition } from "./definition.js";

const TOO_LONG = `The text made from {value} would be longer than ${LIMITS.recordBytes} characters.`;

/** DuckDB throws on a position that no string could have. */
const count = (n: string): string => `CASE WHEN ${n} < 0 THEN 0 WHEN ${n} > 2147483647 THEN 2147483647 ELSE ${n} END`;

function pad(name: string, side: string, example: string): Definition {
  const sql = (text: string, length: string, chars = "' '"): string => {
    const padded = `${name}(${text}, CAST(${count(length)} AS INTEGER), ${chars})`;
    return `CASE WHEN ${chars} = '' THEN left(${text}, ${count(length)}) WHEN ${length} <= ${LIMITS.recordBytes} THEN ${padded} END`;
  };
  return {
    name,
    parameters: { text: "string", length: "long", "chars?": "string" },
    type: "string",
    sql,
    summary: `Fills the text on the ${side} with chars, or spaces, up to the length. Longer text is cut.`,
    example: [`${name}('7', 3, '0')`, example],
    faults: [outOfRange(TOO_LONG, (text, length) => `(${text} IS NOT NULL AND ${length} > ${LIMITS.recordBytes})`)],
  };
}

function trim(name: string, where: string, example: string): Definition {
  return {
    name,
    parameters: { text: "string", "chars?": "string" },
    type: "string",
    summary: `Removes any of chars, or spaces, from ${where}.`,
    example: [`${name}('--a--', '-')`, example],
    sql: (text, chars = "' '") => `${name}(${text}, ${chars})`,
  };
}

function parseLong(text: Operand, radix: number): Operand {
  if (radix === 10) return convert(text, "long");
  if (radix < 2 || radix > 36) refuse("The radix of PARSE_LONG must be from 2 to 36.");
  const alphabet = "0123456789abcdefghijklmnopqrstuvwxyz".slice(0, radix);
  const prefix = `[+-]?${radix === 16 ? "(?:0x)?" : ""}`;
  const valid = (x: string): string => matches(`lower(${x})`, `${prefix}[${alphabet}]+`);
  const sql = (x: string): string => {
    const digits = `string_split(regexp_replace(lower(${x}), ${literal(`^${prefix}`)}, ''), '')`;
    const values = `list_transform(${digits}, lambda _d: CAST(strpos('${alphabet}', _d) - 1 AS HUGEINT))`;
    const size = `list_reduce(${values}, lambda _n, _d: least(_n * ${radix} + _d, 18446744073709551616))`;
    return onlyIf(valid(x), `TRY_CAST(${size} * CASE WHEN ${x} LIKE '-%' THEN -1 ELSE 1 END AS BIGINT)`);
  };
  const faults = [
    invalid(`Cannot read {value} as a whole number in base ${radix}.`, (x) => `(${x} <> '' AND NOT ${valid(x)})`),
    outOfRange("{value} does not fit in a 64-bit whole number.", (x) => `(${valid(x)} AND ${sql(x)} IS NULL)`),
  ];
  return apply({ type: "long", sql, faults }, text);
}

const decodeBase64 = (x: string): string => `TRY(decode(from_base64(${x} || repeat('=', (4 - strlen(${x}) % 4) % 4))))`;

export const STRING_FUNCTIONS: Definition[] = [
  {
    name: "CONCAT",
    aliases: ["TEXTCAT"],
    parameters: { text: "string", "...more": "string" },
    type: "string",
    summary: "The texts, one after another, as with `||`. Null if any is null.",
    example: ["CONCAT('a', 1, 'b')", '"a1b"'],
    sql: (...texts) => joined(texts, "||"),
  },
  {
    name: "LENGTH",
    aliases: ["CHAR_LENGTH", "CHARACTER_LENGTH", "STRLEN"],
    parameters: { text: "string" },
    type: "long",
    summary: "The number of characters, counted as Unicode code points.",
    example: ["LENGTH('café')", "4"],
    sql: (text) => `length(${text})`,
  },
  {
    name: "LOWER",
    parameters: { text: "string" },
    type: "string",
    summary: "In lower case.",
    example: ["LOWER('Été')", '"été"'],
    sql: (text) => `lower(${text})`,
  },
  {
    name: "UPPER",
    parameters: { text: "string" },
    type: "string",
    summary: "In upper case.",
    example: ["UPPER('Été')", '"ÉTÉ"'],
    sql: (text) => `upper(${text})`,
  },
  {
    name: "REVERSE",
    parameters: { text: "string" },
    type: "string",
    summary: "Last character first.",
    example: ["REVERSE('abc')", '"cba"'],
    sql: (text) => `reverse(${text})`,
  },
  {
    name: "LEFT",
    parameters: { text: "string", n: "long" },
    type: "string",
    summary: "The first n characters.",
    example: ["LEFT('hello', 2)", '"he"'],
    sql: (text, n) => `left(${text}, ${count(n)})`,
  },
  {
    name: "RIGHT",
    parameters: { text: "string", n: "long" },
    type: "string",
    summary: "The last n characters.",
    example: ["RIGHT('hello', 2)", '"lo"'],
    sql: (text, n) => `right(${text}, ${count(n)})`,
  },
  {
    name: "SUBSTRING",
    aliases: ["SUBSTR"],
    parameters: { text: "string", start: "long", "length?": "long" },
    type: "string",
    summary: "The characters from start, counted from 1, to the end or for the length.",
    example: ["SUBSTRING('hello', 2, 3)", '"ell"'],
    sql: (text, start, length?: string) =>
      `substring(${[text, count(start), ...(length ? [count(length)] : [])].join(", ")})`,
  },
  {
    ...trim("TRIM", "both ends", '"a"'),
    aliases: ["BTRIM"],
    syntax: "TRIM(text, [chars]), TRIM([BOTH | LEADING | TRAILING] [chars] FROM text)",
  },
  trim("LTRIM", "the start", '"a--"'),
  trim("RTRIM", "the end", '"--a"'),
  pad("LPAD", "left", '"007"'),
  pad("RPAD", "right", '"700"'),
  {
    name: "REPEAT",
    parameters: { text: "string", n: "long" },
    type: "string",
    summary: "The text, n times.",
    example: ["REPEAT('ab', 2)", '"abab"'],
    sql: (text, n) =>
      onlyIf(
        `length(${text}) * ${count(n)} <= ${LIMITS.recordBytes}`,
        `repeat(${text}, CASE WHEN ${text} = '' THEN 0 ELSE ${n} END)`,
      ),
    faults: [outOfRange(TOO_LONG, (text, n) => `(length(${text}) * ${count(n)} > ${LIMITS.recordBytes})`)],
  },
  {
    name: "REPLACE",
    parameters: { text: "string", part: "string", replacement: "string" },
    type: "string",
    summary: "Replaces every occurrence of the part.",
    example: ["REPLACE('1,000,000', ',', '')", '"1000000"'],
    sql: (text, part, by) => `replace(${text}, ${part}, ${by})`,
  },
  {
    name: "STRPOS",
    parameters: { text: "string", part: "string" },
    type: "long",
    summary: "Where the part first occurs, counted from 1, or 0.",
    example: ["STRPOS('hello', 'l')", "3"],
    sql: (text, part) => `strpos(${text}, ${part})`,
  },
  {
    name: "POSITION",
    syntax: "POSITION(part IN text [FROM start])",
    parameters: { part: "string", text: "string", "start?": "long" },
    type: "long",
    summary: "As STRPOS, looking from start.",
    example: ["POSITION('l' IN 'hello' FROM 4)", "4"],
    sql: (part, text, start = "1") =>
      share(
        [`strpos(substring(${text}, ${count(start)}), ${part})`],
        (at) => `CASE WHEN ${at} = 0 THEN 0 ELSE ${at} + greatest(${count(start)}, 1) - 1 END`,
      ),
  },
  {
    name: "CONTAINS_STRING",
    parameters: { text: "string", part: "string" },
    type: "boolean",
    summary: "Whether the part occurs in the text.",
    example: ["CONTAINS_STRING('hello', 'ELL')", "false"],
    sql: (text, part) => `contains(${text}, ${part})`,
  },
  {
    name: "ICONTAINS_STRING",
    parameters: { text: "string", part: "string" },
    type: "boolean",
    summary: "The same, in any letter case.",
    example: ["ICONTAINS_STRING('hello', 'ELL')", "true"],
    sql: (text, part) => `contains(lower(${text}), lower(${part}))`,
  },
  {
    name: "PARSE_LONG",
    parameters: { text: "string", "radix?": "integer literal" },
    result: "long",
    summary: "Reads a whole number, in base 10 unless another from 2 to 36 is given.",
    example: ["PARSE_LONG('ff', 16)", "255"],
    build: ([text, radix]) => parseLong(text, Number(radix?.constant ?? 10)),
  },
  {
    name: "DECODE_BASE64_UTF8",
    parameters: { text: "string" },
    type: "string",
    summary: "The UTF-8 text that Base64 stands for.",
    example: ["DECODE_BASE64_UTF8('Y2Fmw6k=')", '"café"'],
    sql: decodeBase64,
    faults: [
      invalid(
        "Cannot read {value} as Base64 of UTF-8 text.",
        (x) => `(${x} IS NOT NULL AND ${decodeBase64(x)} IS NULL)`,
      ),
    ],
  },
];
