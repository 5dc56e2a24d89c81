import { literal } from "../../engine/quoting.js";
import { derive } from "../expression.js";
import { joined, onlyIf } from "../fragments.js";
import { coerce, constant, type Operand } from "../operand.js";
import { refuse } from "../refusal.js";
import { apply } from "../values/step.js";
import { given, type Definition } from "./definition.js";
import { readRegex, readReplacement } from "./regexes.js";

const DIRECTIVE = /%(?:([-+0,]{0,3})(?:[1-9]\d{0,2})?(\.\d\d?)?([sdxXfe])|[%n]|)|[^%]+/g;

function format(pattern: string, values: Operand[]): Operand {
  const left = values.values();
  const pieces = [...pattern.matchAll(DIRECTIVE)].map(([all, flags = "", precision, letter]): Operand => {
    if (!all.startsWith("%") || all === "%%" || all === "%n")
      return constant(all === "%%" ? "%" : all === "%n" ? "\n" : all, "string");
    const type = letter === "s" ? "string" : letter === "f" || letter === "e" ? "double" : "long";
    const sound =
      letter &&
      (type !== "long" || !precision) &&
      (type !== "string" || /^-?$/.test(flags)) &&
      (!flags.includes(",") || "df".includes(letter));
    if (!sound) refuse("STRING_FORMAT knows %s, %d, %x, %f, %e, %n and %%, with flags, a width and a precision.");
    const value = coerce(
      left.next().value ?? refuse("STRING_FORMAT has fewer values than its pattern asks for."),
      type,
    );
    return apply({ type: "string", sql: (x) => `coalesce(printf(${literal(all)}, ${x}), 'null')` }, value);
  });
  return derive(joined(["''", ...pieces.map(({ sql }) => sql)], "||"), "string", pieces);
}

export const PATTERN_FUNCTIONS: Definition[] = [
  {
    name: "REGEXP_LIKE",
    parameters: { text: "string", pattern: "text literal" },
    result: "boolean",
    summary: "Whether the regular expression matches anywhere in the text.",
    example: ["REGEXP_LIKE('order-12', '\\d+$')", "true"],
    build: ([text, pattern]) =>
      derive(`regexp_matches(${text.sql}, ${readRegex(pattern.constant!).sql})`, "boolean", [text]),
  },
  {
    name: "REGEXP_EXTRACT",
    parameters: { text: "string", pattern: "text literal", "group?": "integer literal" },
    result: "string",
    summary: "The first match, or one of its groups. Null if there is none.",
    example: ["REGEXP_EXTRACT('order-12', '-(\\d+)', 1)", '"12"'],
    build: ([text, pattern, group]) => {
      const [{ sql: regex, groups }, index] = [readRegex(pattern.constant!), Number(group?.constant ?? 0)];
      if (index < 0 || index > Math.min(groups, 9))
        refuse(`The group of REGEXP_EXTRACT must be from 0 to ${Math.min(groups, 9)}.`);
      // Only regexp_extract_all tells a group that took no part from one that is empty.
      const found = (x: string): string =>
        index ? `regexp_extract_all(${x}, ${regex}, ${index})[1]` : `regexp_extract(${x}, ${regex})`;
      return apply({ type: "string", sql: (x) => onlyIf(`regexp_matches(${x}, ${regex})`, found(x)) }, text);
    },
  },
  {
    name: "REGEXP_REPLACE",
    parameters: { text: "string", pattern: "text literal", replacement: "text literal" },
    result: "string",
    summary: "Replaces every match. `$1` in the replacement is the first group.",
    example: ["REGEXP_REPLACE('a1b2', '(\\d)', '-$1')", '"a-1b-2"'],
    build: ([text, pattern, replacement]) => {
      const { sql, groups } = readRegex(pattern.constant!);
      return derive(
        `regexp_replace(${text.sql}, ${sql}, ${readReplacement(replacement!.constant!, groups)}, 'g')`,
        "string",
        [text],
      );
    },
  },
  {
    name: "STRING_FORMAT",
    parameters: { pattern: "text literal", "...values": "any" },
    result: "string",
    summary:
      "Fills in `%s`, `%d`, `%x`, `%f` and `%e`, which take flags, a width and a precision. A null is written as `null`.",
    example: ["STRING_FORMAT('%s: %03d, %.2f%%', 'a', 7, 2.5)", '"a: 007, 2.50%"'],
    build: ([pattern, ...values]) => format(pattern.constant!, given(values)),
  },
];
