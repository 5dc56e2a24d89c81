import { FileError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Meaning } from "../parquet/schema.js";
import type { Message } from "./messages.js";
import { damagedFooter } from "./tail.js";

// The numbers in this file are the field numbers and enum values of orc_proto.proto.

export const [LIST, MAP, STRUCT] = [10, 11, 12];
/** The name of a list or a map in the struct that is put around it. */
export const WRAPPED_NAME = "items";
const [BINARY, UNION, DECIMAL, DATE] = [8, 13, 14, 15];
const TIMESTAMPS = [9, 18];
/** A date is read as its number, since ClickHouse's own end with 2299. */
const SCALARS: Record<number, string> = {
  0: "Bool",
  1: "Int8",
  2: "Int16",
  3: "Int32",
  4: "Int64",
  5: "Float32",
  6: "Float64",
  7: "String",
  [BINARY]: "String",
  [DATE]: "Int32",
  16: "String",
  17: "String",
};

/** How ClickHouse is to read a file, and what it loses on the way to Parquet. */
export interface Structure {
  columns: string;
  /** By leaf, where the Parquet file does not say. */
  meanings: (Meaning | undefined)[];
}

export function structureOf(types: Message[], binaryAsString: boolean, timeDigits: number): Structure {
  const meanings: Structure["meanings"] = [];
  let next = 0;

  const members = (type: Message, depth: number): string =>
    type
      .bytes(3)
      .map((name) => `${quote(Buffer.from(name).toString(), "`")} ${visit(depth + 1, true)}`)
      .join(", ");

  /** The types are listed in the order of this walk. */
  function visit(depth: number, nullable: boolean): string {
    if (depth > LIMITS.nesting) throw new FileError(`The file's fields nest more than ${LIMITS.nesting} deep.`);
    const type = types[next++];
    const kind = type?.number(1);
    if (kind === UNION) throw new FileError("The ORC file has a union, which cannot be read. Write it as a struct.");
    const name = type && (group(type, depth) ?? scalar(type));
    if (!name) throw damagedFooter();
    return nullable ? `Nullable(${name})` : name;
  }

  function group(type: Message, depth: number): string | undefined {
    const kind = type.number(1);
    if (kind === LIST) return `Tuple(${WRAPPED_NAME} Array(${visit(depth + 1, true)}))`;
    if (kind === MAP) return `Tuple(${WRAPPED_NAME} Map(${visit(depth + 1, false)}, ${visit(depth + 1, true)}))`;
    return kind === STRUCT ? `Tuple(${members(type, depth)})` : undefined;
  }

  function scalar(type: Message): string | undefined {
    const kind = type.number(1);
    const bytes = kind === BINARY && !binaryAsString ? ({ is: "bytes" } as const) : undefined;
    meanings.push(kind === DATE ? { is: "timestamp", unit: "day" } : bytes);
    if (TIMESTAMPS.includes(kind)) return `DateTime64(${timeDigits}, 'UTC')`;
    // Hive 0.11 gave its decimals no precision.
    if (kind === DECIMAL) return type.number(5) ? `Decimal(${type.number(5)}, ${type.number(6)})` : "Decimal(38, 6)";
    return SCALARS[kind];
  }

  const root = types[next++];
  if (root?.number(1) !== STRUCT)
    throw new FileError("The ORC file's rows must be structs, since each field becomes a column.");
  return { columns: members(root, 0), meanings };
}

/** A ClickHouse string or name. */
export function quote(text: string, mark: "'" | "`"): string {
  const escaped = text.replace(/[\\'`\0]/g, (each) => (each === "\0" ? "\\0" : `\\${each}`));
  return `${mark}${escaped}${mark}`;
}
