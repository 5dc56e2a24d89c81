import { SchemaError, type AvroField, type AvroType } from "./schema.js";

/** A field's default in Avro's binary encoding, so that it is read like any value. Throws `SchemaError`. */
export function encodeDefault({ name, type, default: value }: AvroField): Buffer {
  if (value === undefined) throw new SchemaError(`Its field "${name}" is not in the data, and has no default.`);
  const bytes = encode(type, value);
  if (!bytes) throw new SchemaError(`The default of its field "${name}" is not of that field's type.`);
  return Buffer.from(bytes);
}

function encode(type: AvroType, value: unknown): number[] | undefined {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  switch (type.kind) {
    case "union":
      return type.branches.map((branch, index) => join([long(index), encode(branch, value)])).find(Boolean);
    case "enum":
      return type.symbols.includes(value as string) ? long(type.symbols.indexOf(value as string)) : undefined;
    case "array":
      return Array.isArray(value) ? block(value.map((item) => encode(type.items, item))) : undefined;
    case "map":
      if (!isObject) return undefined;
      return block(Object.entries(value).map(([key, item]) => join([text(key, "utf8"), encode(type.items, item)])));
    case "record": {
      if (!isObject) return undefined;
      const members = new Map(Object.entries(value));
      return join(type.fields.map((field) => encode(field.type, members.get(field.name) ?? field.default ?? null)));
    }
    case "null":
      return value === null ? [] : undefined;
    case "boolean":
      return typeof value === "boolean" ? [Number(value)] : undefined;
    case "int":
    case "long":
      return typeof value === "bigint" || Number.isSafeInteger(value) ? long(value as number) : undefined;
    case "float":
    case "double": {
      const numbers = type.kind === "float" ? Float32Array : Float64Array;
      return typeof value === "number" ? [...new Uint8Array(numbers.of(value).buffer)] : undefined;
    }
    case "fixed":
      return typeof value === "string" && value.length === type.size ? [...Buffer.from(value, "latin1")] : undefined;
    default:
      return typeof value === "string" ? text(value, type.kind === "bytes" ? "latin1" : "utf8") : undefined;
  }
}

function long(value: number | bigint): number[] {
  const bytes: number[] = [];
  let rest = BigInt.asUintN(64, (BigInt(value) << 1n) ^ (BigInt(value) >> 63n));
  for (; rest >= 128n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return [...bytes, Number(rest)];
}

function text(value: string, encoding: BufferEncoding): number[] {
  return [...long(Buffer.byteLength(value, encoding)), ...Buffer.from(value, encoding)];
}

function block(items: (number[] | undefined)[]): number[] | undefined {
  return items.length === 0 ? [0] : join([long(items.length), ...items, [0]]);
}

function join(parts: (number[] | undefined)[]): number[] | undefined {
  return parts.includes(undefined) ? undefined : (parts as number[][]).flat();
}
