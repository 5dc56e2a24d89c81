import { Ajv2020, type Options, type ValidateFunction } from "ajv/dist/2020.js";
import type { Parameter, Schema } from "./document.js";
import { badArgument } from "./errors.js";
import { expand, type Direction } from "./expansion.js";
import { isLongNumber, parseJson } from "./json.js";
import { LIMITS } from "./limits.js";
import { describeError } from "./problems.js";
import type { Schemas } from "./schemas.js";

const MOST_PROBLEMS = 100;

/** Compiles schemas of openapi.yaml. Nothing is compiled before its first use, which keeps start-up quick. */
export class SchemaCompiler {
  readonly #expanded = new Map<string, Schema>();
  readonly #ajv: Ajv2020;

  constructor(
    readonly direction: Direction,
    options: Options = {},
  ) {
    const quickToCompile = { meta: false, validateSchema: false, inlineRefs: false, code: { optimize: false } };
    const lenient = { strict: false, strictNumbers: true, validateFormats: false };
    const reporting = { allErrors: true, verbose: true, discriminator: true };
    this.#ajv = new Ajv2020({ ...quickToCompile, ...lenient, ...reporting, ...options });
  }

  named(name: string): Schema {
    if (!this.#expanded.has(name)) {
      // Set first, because a schema that contains itself asks for itself.
      const schema: Schema = {};
      this.#expanded.set(name, schema);
      this.#ajv.addSchema(Object.assign(schema, this.#expand({ $ref: name })), name);
    }
    return this.#expanded.get(name)!;
  }

  compile(schema: Schema | string): ValidateFunction {
    return this.#ajv.compile(typeof schema === "string" ? this.named(schema) : this.#expand(schema));
  }

  #expand(schema: Schema): Schema {
    return expand(schema, this.direction, (name) => this.named(name));
  }
}

const bodies = new SchemaCompiler("request");
const queries = new SchemaCompiler("request", { coerceTypes: true, useDefaults: true });

/**
 * A copy of `value` without what counts as absent, or a 400 with every problem. Defaults are not filled in. A number
 * too long for a double becomes its exact text where the schema allows text.
 */
export function validate<Name extends keyof Schemas>(name: Name, value: unknown): Schemas[Name] {
  const tidied = tidy(value, bodies.named(name));
  enforce(bodies.compile(name), tidied, "property");
  return tidied as Schemas[Name];
}

/** Does now what the first request with this body would otherwise wait for. */
export function prepareValidation(name: keyof Schemas): void {
  bodies.compile(name);
}

/** `validate` for JSON text, within the limits of a request. */
export function validateJson<Name extends keyof Schemas>(name: Name, text: string): Schemas[Name] {
  return validate(
    name,
    parseJson(text, { nesting: LIMITS.nesting, values: LIMITS.requestValues, wholeCharacters: true }),
  );
}

/** Checks an operation's query parameters, converting them and filling in their defaults in place. */
export function queryValidator(parameters: Parameter[]): (query: object) => void {
  const members = parameters.filter((parameter) => parameter.in === "query").map(({ name, schema }) => [name, schema]);
  let check: ValidateFunction | undefined;
  return (query) => {
    check ??= queries.compile({ type: "object", properties: Object.fromEntries(members) });
    enforce(check, query, "query parameter");
  };
}

function enforce(check: ValidateFunction, value: unknown, noun: string): void {
  if (check(value)) return;
  // `if` only repeats that its branch failed, and a wrong value says more than the wrong type beside it.
  const errors = check.errors!.filter(({ keyword }) => keyword !== "if").slice(0, MOST_PROBLEMS);
  const problems = new Map(errors.map((error) => describeError(error, noun)).map((found) => [found.target, found]));
  throw badArgument(...problems.values());
}

function tidy(value: unknown, declared: Schema): unknown {
  if (isLongNumber(value)) return allows(declared, "string") && allows(declared, "number") ? `${value}` : +`${value}`;
  if (typeof value !== "object" || value === null) return value;
  const schema = branchFor(value, declared);
  if (Array.isArray(value)) return value.map((item) => tidy(item, schema.items ?? {}));
  const { properties } = schema;
  const kept = Object.entries(value).flatMap(([name, member]) => {
    const rules = properties && Object.hasOwn(properties, name) ? properties[name]! : {};
    return properties && isAbsent(name, member, rules) ? [] : [[name, tidy(member, rules)]];
  });
  return Object.fromEntries(kept);
}

function branchFor(value: object, schema: Schema): Schema {
  if (schema.$ref) return branchFor(value, bodies.named(schema.$ref));
  const members = value as Record<string, unknown>;
  const marker = schema["x-first-if-present"];
  if (marker) return branchFor(value, members[marker] == null ? schema.else! : schema.then!);
  const tag = schema.discriminator?.propertyName;
  return (tag && schema.oneOf!.find((branch) => branch.properties![tag]!.const === members[tag])) || schema;
}

function isAbsent(name: string, value: unknown, schema: Schema): boolean {
  if (value === undefined || schema.readOnly) return true;
  if (value === null) return !allows(schema, "null");
  // Polaris clients send these two empty when they mean nothing by them.
  return (name === "intervals" || name === "flattenSpec") && typeof value === "object" && !Object.keys(value).length;
}

function allows(schema: Schema, type: string): boolean {
  return [schema.type].flat().includes(type);
}
