import { SqlPlaceholder, type SqlBase } from "druid-query-toolkit";
import { badArgument, RequestError } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { readType } from "../casts.js";
import { arrayFrom } from "../functions/arrays.js";
import { coerce, constant, NULL, numberConstant, type Operand } from "../operand.js";
import { excerpt, refuse } from "../refusal.js";
import { readInstant } from "../time/instants.js";
import { isNumber } from "../values/types.js";

export type Parameter = Schemas["SqlParameter"];

/** Pairs each `?` with its value, which then counts as a literal. */
export function bindParameters(tree: SqlBase, parameters: Parameter[]): (node: SqlPlaceholder) => Operand {
  const places = tree.collect((node): node is SqlPlaceholder => node instanceof SqlPlaceholder);
  if (places.length !== parameters.length) {
    throw badArgument({
      target: "parameters",
      message: `The SQL has ${places.length} of ?, but ${parameters.length} are given.`,
    });
  }
  const values = new Map(places.map((place, i) => [place, located(`parameters[${i}]`, () => read(parameters[i]!))]));
  return (node) => values.get(node) ?? refuse("A parameter (?) cannot be used here.");
}

function located<T>(target: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof RequestError ? badArgument({ target, message: error.message }) : error;
  }
}

function read({ type: written, value }: Parameter): Operand {
  if (value == null) return NULL;
  if (/\p{Surrogate}/u.test(String(value)))
    refuse("The value holds half of a surrogate pair, which is not a character.");
  const untypedArray = /^ARRAY$/i.test(written);
  if (Array.isArray(value)) {
    const array = arrayFrom(
      value.map((item) =>
        item === null
          ? NULL
          : typeof item === "number"
            ? numberConstant(String(item))
            : constant(String(item), "string"),
      ),
    );
    if (untypedArray) return array;
    return readType(written).endsWith("Array")
      ? coerce(array, readType(written))
      : refuse("An array needs the type ARRAY.");
  }
  if (untypedArray) refuse("The value must be an array.");
  const [type, text] = [readType(written), String(value)];
  if (type === "timestamp")
    return constant(readInstant(typeof value === "number" ? (new Date(value).toJSON() ?? text) : text), type);
  if (type === "boolean")
    return /^(?:true|false)$/i.test(text) ? constant(text, type) : refuse(`${excerpt(text)} is not true or false.`);
  if (!isNumber(type)) return coerce(constant(text, "string"), type);
  const number = numberConstant(text);
  if (type === "long" && number.type !== type) refuse(`${excerpt(text)} is not a 64-bit whole number.`);
  return type === "long" || type === "double" ? coerce(number, type) : number;
}
