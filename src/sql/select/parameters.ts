import { SqlPlaceholder, type SqlBase } from "druid-query-toolkit";
import { badArgument, RequestError } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import type { ArrayType } from "../../contract/values.js";
import { readType } from "../casts.js";
import { numberConstant } from "../operand.js";
import { parse } from "../parse.js";
import { excerpt, refuse } from "../refusal.js";
import { readInstant } from "../time/instants.js";
import { elementOf, isArray, isFloating, isNumber } from "../values/types.js";

export type Parameter = Schemas["SqlParameter"];

/** Writes each parameter out in place of its `?`, as a literal. */
export function fillParameters(tree: SqlBase, parameters: Parameter[]): SqlBase {
  const count = tree.collect((node): node is SqlPlaceholder => node instanceof SqlPlaceholder).length;
  if (count !== parameters.length) {
    throw badArgument({
      target: "parameters",
      message: `The SQL has ${count} of ?, but ${parameters.length} are given.`,
    });
  }
  const literals = parameters
    .map((parameter, i) => located(`parameters[${i}]`, () => parse(spell(parameter))))
    .values();
  return count === 0 ? tree : tree.walk((node) => (node instanceof SqlPlaceholder ? literals.next().value : node));
}

/** Text as a Druid SQL literal. */
export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

function located<T>(target: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof RequestError ? badArgument({ target, message: error.message }) : error;
  }
}

function spell({ type: written, value }: Parameter): string {
  if (value == null) return "NULL";
  const type = /^ARRAY$/i.test(written) ? undefined : readType(written);
  if (Array.isArray(value) !== (!type || isArray(type)))
    refuse("The type ARRAY goes with an array, and other types with a single value.");
  if (Array.isArray(value)) {
    const array = `ARRAY[${value.map((item) => (item === null ? "NULL" : typeof item === "number" ? item : quoteText(String(item))))}]`;
    return type ? `CAST(${array} AS TYPE('ARRAY<${elementOf(type as ArrayType)}>'))` : array;
  }
  const text = String(value);
  if (type === "timestamp") {
    return `TIMESTAMP '${readInstant(typeof value === "number" ? (new Date(value).toJSON() ?? text) : text).replace("T", " ")}'`;
  }
  if (type === "boolean")
    return /^(?:true|false)$/i.test(text) ? text : refuse(`${excerpt(text)} is not true or false.`);
  if (!isNumber(type!)) return type === "json" ? `PARSE_JSON(${quoteText(text)})` : quoteText(text);
  const { type: found } = numberConstant(text);
  if (type === "long" && found !== type) refuse(`${excerpt(text)} is not a 64-bit whole number.`);
  // In parentheses, since a minus sign after another would begin a comment.
  return `(${text.replace(/^\+/, "")}${isFloating(type!) && /^[-+]?\d+$/.test(text) ? ".0" : ""})`;
}
