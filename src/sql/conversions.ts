import type { ArrayType, ValueType } from "../contract/values.js";
import { plain, type Expression } from "./expression.js";
import { onlyIf } from "./fragments.js";
import { isJson, jsonContents, jsonElements } from "./values/json-text.js";
import { numberFromNumber, numberFromText } from "./values/numbers.js";
import { apply, invalid, type Step } from "./values/step.js";
import { epochMillis, timestampFromMillis, timestampFromText } from "./values/timestamps.js";
import { elementOf, isArray, isNumber } from "./values/types.js";
import { asJson, asText } from "./values/writing.js";

/**
 * The one place that decides what converts. A value that would change becomes null, with a failure that says why.
 * The SQL never throws. Empty text is null, and no failure, for every type but string.
 */
export function convert(value: Expression, to: ValueType): Expression {
  const from = value.type;
  if (from === to) return value;
  if (isArray(to)) return toArray(value, to);
  if (from === "string" && to !== "string") return apply(fromText(to), value);
  if (from === "json") return convert(apply(contents, value), to);
  if (to === "string") return apply({ type: to, sql: (x) => asText(x, from) }, value);
  if (to === "json") return apply({ type: to, sql: (x) => asJson(x, from) }, value);
  if (from === "timestamp" && isNumber(to)) return convert(apply({ type: "long", sql: epochMillis }, value), to);
  if (!isNumber(from)) return convert(convert(value, "string"), to);
  if (to === "timestamp") return apply(timestampFromMillis, convert(value, "long"));
  if (to === "boolean") return apply(booleanFromLong, convert(value, "long"));
  const direct = numberFromNumber(from, to);
  return direct ? apply(direct, value) : convert(convert(value, "string"), to);
}

function fromText(type: Exclude<ValueType, ArrayType | "string">): Step {
  if (type === "timestamp") return timestampFromText;
  if (type === "boolean") return booleanFromText;
  return type === "json" ? jsonFromText : numberFromText(type);
}

const NOT_BOOLEAN = "Cannot read {value} as a boolean: it must be true, false, 1 or 0.";

const booleanFromText: Step = {
  type: "boolean",
  sql: (x) => `CASE WHEN lower(${x}) IN ('true', '1') THEN true WHEN lower(${x}) IN ('false', '0') THEN false END`,
  faults: [invalid(NOT_BOOLEAN, (x) => `(lower(${x}) NOT IN ('true', '1', 'false', '0', ''))`)],
};

const booleanFromLong: Step = {
  type: "boolean",
  sql: (x) => onlyIf(`${x} IN (0, 1)`, `(${x} <> 0)`),
  faults: [invalid(NOT_BOOLEAN, (x) => `(${x} NOT IN (0, 1))`)],
};

const jsonFromText: Step = {
  type: "json",
  sql: (x) => onlyIf(isJson(x), x),
  faults: [invalid("Cannot read {value} as JSON.", (x) => `(${x} <> '' AND NOT ${isJson(x)})`)],
};

/** JSON allows half of a surrogate pair as an escape, but no string can hold one. */
export const brokenEscape = invalid(
  "{value} holds an escape that is not a character.",
  (x) => `(NOT json_valid(${x}))`,
);

const contents: Step = {
  type: "string",
  sql: jsonContents,
  faults: [{ ...brokenEscape, when: (x) => `(regexp_matches(${x}, '^\\s*"') AND ${brokenEscape.when(x)})` }],
};

const opensArray = (x: string): string => String.raw`regexp_matches(${x}, '^\s*\[')`;

/** The elements of a JSON array as text; anything else is an array of one. */
function elementsOf(from: "string" | "json"): Step {
  const elements = (x: string): string => `list_transform(${jsonElements(x)}, lambda _e: ${jsonContents("_e")})`;
  const lone = (x: string): string =>
    from === "json" ? onlyIf(`${jsonContents(x)} IS NOT NULL`, `[${jsonContents(x)}]`) : onlyIf(`${x} <> ''`, `[${x}]`);
  const broken = invalid("Cannot read {value} as a JSON array.", (x) => `(${opensArray(x)} AND NOT ${isJson(x)})`);
  return {
    type: "stringArray",
    sql: (x) => `CASE WHEN ${opensArray(x)} THEN ${onlyIf(isJson(x), elements(x))} ELSE ${lone(x)} END`,
    faults: from === "json" ? [broken, ...contents.faults!] : [broken],
  };
}

function toArray(value: Expression, type: ArrayType): Expression {
  const from = value.type;
  if (from === "string" || from === "json") return convert(apply(elementsOf(from), value), type);
  if (!isArray(from)) {
    return apply({ type, sql: (x) => onlyIf(`${x} IS NOT NULL`, `[${x}]`) }, convert(value, elementOf(type)));
  }
  const { sql, failures } = convert(plain("_e", elementOf(from)), elementOf(type));
  const some = (list: string, test: string): string => `(len(list_filter(${list}, lambda _e: ${test})) > 0)`;
  const each = (list: string): string => `list_transform(${list}, lambda _e: ${sql})`;
  const lost = `${from === "stringArray" ? "_e <> ''" : "_e IS NOT NULL"} AND ${sql} IS NULL`;
  const faults = failures.map(({ code, message, when }) => ({
    code,
    message: message.replace("{value}", "an element of {value}").replace(/^a/, "A"),
    when: (list: string) => some(list, when),
  }));
  return apply({ type, faults, sql: faults.length ? (x) => onlyIf(`NOT ${some(x, lost)}`, each(x)) : each }, value);
}
