import { FileError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { binary, i32, struct, type Value } from "../../engine/parquet/thrift.js";
import { MAX_PRECISION } from "../../sql/values/types.js";
import { count, structOf, text, type Struct } from "./thrift-reader.js";

// The numbers in this file are the field ids and enum values of parquet.thrift.

const [INT96, BYTE_ARRAY, FIXED] = [3, 6, 7];
const REPEATED = 2;
const CONVERTED = { utf8: 0, map: 1, list: 3, decimal: 5, uint32: 13, uint64: 14, interval: 21 };
const LOGICAL = { map: 2, list: 3, decimal: 5, time: 7, timestamp: 8, integer: 10, float16: 15, variant: 16 };

export type TimeUnit = "day" | "milli" | "micro" | "nano";

/** What a leaf's values mean, where DuckDB is given them bare because it would wrap, round or refuse some. */
export type Meaning =
  | { is: "plain" | "text" | "json" | "bytes" | "uuid" | "int96" | "nothing" }
  | { is: "timestamp" | "time"; unit: TimeUnit }
  | { is: "wide decimal"; scale: number };

const BY_CONVERTED: Record<number, Meaning> = {
  0: { is: "text" },
  4: { is: "text" },
  6: { is: "timestamp", unit: "day" },
  7: { is: "time", unit: "milli" },
  8: { is: "time", unit: "micro" },
  9: { is: "timestamp", unit: "milli" },
  10: { is: "timestamp", unit: "micro" },
  19: { is: "json" },
};
const BY_LOGICAL: Record<number, Meaning> = {
  1: { is: "text" },
  4: { is: "text" },
  6: { is: "timestamp", unit: "day" },
  11: { is: "nothing" },
  12: { is: "json" },
  14: { is: "uuid" },
};
const UNITS: Record<number, TimeUnit> = { 1: "milli", 2: "micro", 3: "nano" };

/** A schema element as DuckDB is to see it. */
interface Element {
  name: string;
  repetition?: number;
  children?: number;
  type?: number;
  length?: number;
  converted?: number;
  scale?: number;
  precision?: number;
  logical?: number;
}

/** Plain JSON, and equal for files that are read alike. */
export interface Schema {
  /** Of the top-level fields. DuckDB knows them as c0, c1 and so on, whatever their case or spelling. */
  names: string[];
  elements: Element[];
  /** One for each leaf of the types that DuckDB reads, in order. */
  meanings: Meaning[];
  /** Every list and map is the only field of a struct, which stands for it and is null where it is. */
  wrapsCollections?: boolean;
  /** One for each column chunk. */
  chunks: { type: number; repeats: boolean }[];
}

export function readSchema(stored: Struct[], binaryAsString: boolean, known: (Meaning | undefined)[]): Schema {
  const schema: Schema = { names: [], elements: [], meanings: [], chunks: [] };
  const visit = (depth: number, inList: boolean, inVariant: boolean): void => {
    // A list or a map takes two levels.
    if (depth > LIMITS.nesting * 2) throw new FileError(`The file's fields nest more than ${LIMITS.nesting} deep.`);
    const source = structOf(stored[schema.elements.length]);
    const name = depth === 1 ? `c${schema.names.push(text(source[4])) - 1}` : text(source[4]);
    const repetition = depth === 0 ? undefined : count(source[3]);
    const repeats = inList || repetition === REPEATED;
    if (source[5] || depth === 0) {
      const group = { name, repetition, children: count(source[5] ?? 0), ...groupAnnotation(source) };
      schema.elements.push(group);
      if (group.logical && !inVariant) schema.meanings.push({ is: "plain" });
      for (let child = 0; child < group.children; child++) visit(depth + 1, repeats, inVariant || !!group.logical);
      return;
    }
    const stated = known[schema.chunks.length];
    const { meaning, ...leaf } = stated
      ? { type: count(source[1]), meaning: stated }
      : readLeaf(source, binaryAsString);
    schema.elements.push({ name, repetition, ...leaf, ...(inVariant && shredded(source)) });
    schema.chunks.push({ type: leaf.type, repeats });
    if (!inVariant) schema.meanings.push(meaning);
  };
  visit(0, false, false);
  const twice = schema.names.toSorted().find((name, index, sorted) => name === sorted[index + 1]);
  if (twice !== undefined) throw new FileError(`The file has two fields named "${twice}".`);
  return schema;
}

function logicalOf(source: Struct): [id: number | undefined, details: Struct] {
  const [id, details] = Object.entries(structOf(source[10] ?? {}))[0] ?? [];
  return id === undefined ? [undefined, {}] : [Number(id), structOf(details)];
}

function groupAnnotation(source: Struct): Partial<Element> {
  const [logical] = logicalOf(source);
  if (logical === LOGICAL.variant) return { logical };
  if (logical === LOGICAL.list) return { converted: CONVERTED.list };
  if (logical === LOGICAL.map) return { converted: CONVERTED.map };
  return source[6] === undefined ? {} : { converted: count(source[6]) };
}

/** DuckDB puts a variant together from its parts, so it has to know what they are. */
function shredded(source: Struct): Partial<Element> {
  if (source[6] !== undefined) return { converted: count(source[6]) };
  if (source[10]) throw new FileError("The file has a variant that is shredded into a type which cannot be read.");
  return { converted: undefined };
}

function readLeaf(source: Struct, binaryAsString: boolean): Partial<Element> & { type: number; meaning: Meaning } {
  const type = count(source[1]);
  const bare = { type, length: type === FIXED ? count(source[2]) : undefined, meaning: { is: "plain" } as Meaning };
  const [logical, details] = logicalOf(source);
  const converted = source[6] === undefined ? undefined : count(source[6]);
  // DuckDB wraps an INT96 that is far from today. An interval has the same twelve bytes, and shows all of them.
  if (type === INT96) return { type: FIXED, length: 12, converted: CONVERTED.interval, meaning: { is: "int96" } };
  if (logical === LOGICAL.timestamp || logical === LOGICAL.time) {
    const unit = UNITS[Number(Object.keys(structOf(details[2]))[0])];
    if (!unit) throw new RangeError("a time has an unknown unit");
    return { ...bare, meaning: { is: logical === LOGICAL.time ? "time" : "timestamp", unit } };
  }
  if (logical === LOGICAL.decimal || converted === CONVERTED.decimal) {
    const [scale, precision] = [count(details[1] ?? source[7] ?? 0), count(details[2] ?? source[8])];
    if (scale > precision) throw new RangeError("a decimal's scale exceeds its precision");
    if (precision > MAX_PRECISION) return { ...bare, meaning: { is: "wide decimal", scale } };
    return { ...bare, converted: CONVERTED.decimal, scale, precision };
  }
  const unsigned = logical === LOGICAL.integer && details[2] === false ? details[1] : undefined;
  if (unsigned === 32 || converted === CONVERTED.uint32) return { ...bare, converted: CONVERTED.uint32 };
  if (unsigned === 64 || converted === CONVERTED.uint64) return { ...bare, converted: CONVERTED.uint64 };
  if (converted === CONVERTED.interval) return { ...bare, converted };
  if (logical === LOGICAL.float16) return { ...bare, logical };

  const unmarked: Meaning = { is: type < BYTE_ARRAY ? "plain" : binaryAsString ? "text" : "bytes" };
  const marked = BY_LOGICAL[logical ?? -1] ?? BY_CONVERTED[converted ?? -1];
  const isText = type === BYTE_ARRAY && (marked?.is === "text" || marked?.is === "json");
  return { ...bare, converted: isText ? CONVERTED.utf8 : undefined, meaning: marked ?? unmarked };
}

/** DuckDB fails a whole query on one string that is not UTF-8. With `textAsBytes` it checks none. */
export function writeSchema({ elements }: Schema, textAsBytes: boolean): Value[] {
  const number = (value: number | undefined): Value | undefined => (value === undefined ? undefined : i32(value));
  return elements.map(({ type, length, repetition, name, children, converted, scale, precision, logical }) =>
    struct({
      1: number(type),
      2: number(length),
      3: number(repetition),
      4: binary(name),
      5: number(children),
      6: textAsBytes && converted === CONVERTED.utf8 ? undefined : number(converted),
      7: number(scale),
      8: number(precision),
      10: logical === undefined ? undefined : struct({ [logical]: struct({}) }),
    }),
  );
}
