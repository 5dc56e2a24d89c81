import type { ErrorObject } from "ajv";
import type { Schema } from "./document.js";
import type { Problem } from "./errors.js";
import { dottedPath, type JsonPath } from "./json.js";
import { didYouMean } from "./suggestions.js";

const TYPE_NAMES: Record<string, [one: string, many: string]> = {
  string: ["a string", "strings"],
  integer: ["a whole number", "whole numbers"],
  number: ["a number", "numbers"],
  boolean: ["true or false", "booleans"],
  object: ["an object", "objects"],
  array: ["an array", "arrays"],
  null: ["null", "nulls"],
};

/** One of Ajv's verbose errors in plain words. `noun` is what a member of an object is to the caller. */
export function describeError(error: ErrorObject, noun: string): Problem {
  const path = error.instancePath.split("/").slice(1).map(toStep);
  const schema = error.parentSchema as Schema;
  const { params, data } = error;
  const at = (message: string, where: JsonPath = path): Problem => ({ message, target: dottedPath(where) });

  switch (error.keyword) {
    case "required":
      return at(`This ${noun} is required.`, [...path, params.missingProperty]);
    case "additionalProperties": {
      const name = shorten(params.additionalProperty);
      const known = Object.keys(schema.properties ?? {}).filter((other) => !schema.properties![other]!.readOnly);
      return at(unsupported(name, schema) ?? `Unknown ${noun}.${didYouMean(name, known)}`, [...path, name]);
    }
    case "discriminator": {
      const allowed = schema.oneOf!.map((branch) => branch.properties![params.tag]!.const!);
      return at(notAllowed(params.tagValue, allowed, schema), [...path, params.tag]);
    }
    case "const":
    case "enum": {
      const message = notAllowed(data, schema.enum ?? [schema.const!], schema);
      // Polaris reports an unknown format against the settings that it selects.
      return path.length > 1 && path.at(-1) === "format" ? at(`format ${message}`, path.slice(0, -1)) : at(message);
    }
    case "type":
      return at(`${path.length > 0 ? "It" : "The JSON"} must be ${describeType(schema)}, not ${describeValue(data)}.`);
    default:
      return at(`It must ${describeBound(error, schema)}.`);
  }
}

function describeBound({ keyword, params: { limit }, message }: ErrorObject, schema: Schema): string {
  if (limit === 1 && (keyword === "minLength" || keyword === "minItems")) return "not be empty";
  const phrases: Record<string, string> = {
    pattern: `be ${schema["x-expected"]}`,
    minimum: `be at least ${limit}`,
    maximum: `be at most ${limit}`,
    maxLength: `be no longer than ${limit} ${limit === 1 ? "character" : "characters"}`,
    maxItems: `have no more than ${limit} entries`,
  };
  return phrases[keyword] ?? message!.replace(/^must /, "");
}

function notAllowed(value: unknown, allowed: string[], schema: Schema): string {
  const advice = `Use ${allowed.length > 1 ? "one of " : ""}${allowed.map((name) => `"${name}"`).join(", ")}.`;
  if (value === undefined) return `This property is required. ${advice}`;
  if (typeof value !== "string") return `It cannot be ${describeValue(value)}. ${advice}`;
  const refusal = unsupported(value, schema);
  if (refusal) return `${refusal} ${advice}`;
  return `"${shorten(value)}" is not allowed. ${advice}${didYouMean(shorten(value), allowed)}`;
}

function unsupported(name: string, schema: Schema): string | undefined {
  if (!schema["x-unsupported"]?.includes(name)) return undefined;
  return `"${name}" is a feature of Polaris that Tallyhouse does not support.`;
}

function describeType({ type, items }: Schema): string {
  if (type === "array" && typeof items?.type === "string") return `an array of ${TYPE_NAMES[items.type]![1]}`;
  const names = [type!].flat().map((name) => TYPE_NAMES[name]![0]);
  return names.join(" or ");
}

/** Never the text itself, which may be a secret. */
function describeValue(value: unknown): string {
  if (typeof value === "string") return "a string";
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

function toStep(pointerStep: string): string | number {
  if (/^\d{1,9}$/.test(pointerStep)) return Number(pointerStep);
  return shorten(pointerStep.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function shorten(text: string): string {
  return text.length > 100 ? `${text.slice(0, 100)}…` : text;
}
