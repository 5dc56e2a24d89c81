import { LIMITS } from "../../contract/limits.js";
import type { ValueType } from "../../contract/values.js";
import { listTypeOf, MAX_PRECISION } from "../../sql/values/types.js";
import { commonType } from "../relation/typed-sample.js";

const PRIMITIVES = ["null", "boolean", "int", "long", "float", "double", "bytes", "string"] as const;

export interface Leaf {
  kind: (typeof PRIMITIVES)[number] | "fixed";
  size?: number;
  /** Only one that suits its kind. Any other is ignored, as the specification asks. */
  logical?: string;
  precision?: number;
  scale?: number;
}

export interface AvroField {
  name: string;
  aliases: unknown[];
  type: AvroType;
  default?: unknown;
}

export interface AvroRecord {
  kind: "record";
  name: string;
  fields: AvroField[];
}

export type AvroType =
  | Leaf
  | AvroRecord
  | { kind: "enum"; symbols: string[] }
  | { kind: "array" | "map"; items: AvroType }
  | { kind: "union"; branches: AvroType[] };

/** Its message is a sentence about the schema. */
export class SchemaError extends Error {}

const LOGICAL_TYPES: Partial<Record<Leaf["kind"], RegExp>> = {
  int: /^(date|time-millis)$/,
  long: /^(time-micros|(local-)?timestamp-(millis|micros|nanos))$/,
  bytes: /^decimal$/,
  fixed: /^(decimal|uuid|duration)$/,
};
const FIXED_SIZES: Record<string, number> = { uuid: 16, duration: 12 };
const MOST_DIGITS = 1000;

type Json = Record<string, unknown>;

/** Reads a schema, given as JSON or as its text. `named` holds the types that it may refer to, and gains its own. */
export function parseSchema(schema: unknown, named: Map<string, AvroType> = new Map()): AvroType {
  function parse(json: unknown, space: string, depth: number): AvroType {
    if (depth > LIMITS.nesting * 2) throw new SchemaError(`It nests more than ${LIMITS.nesting} deep.`);
    if (Array.isArray(json)) return { kind: "union", branches: json.map((each) => parse(each, space, depth + 1)) };
    const spec = (typeof json === "string" ? { type: json } : (json ?? {})) as Json;
    const { type } = spec;
    if (type === undefined) throw new SchemaError('A part of it has no "type".');
    if (typeof type !== "string") return parse(type, space, depth + 1);
    if (PRIMITIVES.includes(type as never)) return annotate({ kind: type as Leaf["kind"] }, spec);
    if (type === "array" || type === "map")
      return { kind: type, items: parse(type === "map" ? spec.values : spec.items, space, depth + 1) };
    if (["record", "error", "enum", "fixed"].includes(type)) return define(spec, space, depth);
    const known = named.get(`${space}.${type}`) ?? named.get(type);
    if (!known) throw new SchemaError(`It uses the unknown type "${type}".`);
    return known;
  }

  function define(spec: Json, outerSpace: string, depth: number): AvroType {
    const [name, space] = [nameOf(spec), typeof spec.namespace === "string" ? spec.namespace : outerSpace];
    const fullName = name.includes(".") || space === "" ? name : `${space}.${name}`;
    const register = <T extends AvroType>(type: T): T => (named.set(fullName, type), type);
    if (spec.type === "enum") return register({ kind: "enum", symbols: listIn(spec, "symbols").map(String) });
    if (spec.type === "fixed") {
      if (!isWithin(spec.size, 0, LIMITS.recordBytes)) throw new SchemaError(`"${name}" has no valid "size".`);
      return register(annotate({ kind: "fixed", size: spec.size }, spec));
    }
    // Its fields may refer to it.
    const record = register<AvroRecord>({ kind: "record", name: name.split(".").at(-1)!, fields: [] });
    const innerSpace = fullName.slice(0, Math.max(0, fullName.lastIndexOf(".")));
    record.fields = (listIn(spec, "fields") as Json[]).map((field) => ({
      name: nameOf(field),
      aliases: Array.isArray(field.aliases) ? field.aliases : [],
      type: parse(field.type, innerSpace, depth + 1),
      default: field.default,
    }));
    if (new Set(record.fields.map((field) => field.name)).size < record.fields.length)
      throw new SchemaError(`Two fields of "${name}" have the same name.`);
    return record;
  }

  return parse(typeof schema === "string" ? parseText(schema) : schema, "", 0);
}

function parseText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new SchemaError("It is not JSON.");
  }
}

function nameOf(spec: Json | null): string {
  if (typeof spec?.name === "string") return spec.name;
  throw new SchemaError('A record, field, enum or fixed type has no "name".');
}

function listIn(spec: Json, key: string): unknown[] {
  if (Array.isArray(spec[key])) return spec[key];
  throw new SchemaError(`"${nameOf(spec)}" has no list of "${key}".`);
}

function isWithin(value: unknown, least: number, most: number): value is number {
  return Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
}

function annotate(leaf: Leaf, { logicalType: logical, precision, scale = 0 }: Json): Leaf {
  if (typeof logical !== "string" || !LOGICAL_TYPES[leaf.kind]?.test(logical)) return leaf;
  if (logical !== "decimal") return FIXED_SIZES[logical] === leaf.size ? { ...leaf, logical } : leaf;
  const valid = isWithin(precision, 1, MOST_DIGITS) && isWithin(scale, 0, precision);
  return valid ? { ...leaf, logical, precision, scale } : leaf;
}

/** The type that holds every value of an Avro type unchanged. */
export function valueTypeOf(type: AvroType): ValueType {
  switch (type.kind) {
    case "union": {
      const types = type.branches.filter(({ kind }) => kind !== "null").map(valueTypeOf);
      return types.includes("json") ? "json" : types.reduce(commonType, types[0] ?? "string");
    }
    case "array":
      return listTypeOf(valueTypeOf(type.items));
    case "record":
    case "map":
      return "json";
    case "boolean":
    case "float":
    case "double":
      return type.kind;
    case "int":
    case "long":
      return type.logical === undefined ? "long" : type.logical.startsWith("time-") ? "string" : "timestamp";
    case "bytes":
    case "fixed":
      return type.precision && type.precision <= MAX_PRECISION ? `decimal(${type.precision},${type.scale!})` : "string";
    default:
      return "string";
  }
}
