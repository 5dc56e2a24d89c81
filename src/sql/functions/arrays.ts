import type { ArrayType, ValueType } from "../../contract/values.js";
import { engineType } from "../../engine/types.js";
import { arrayOf } from "../casts.js";
import { derive } from "../expression.js";
import { onlyIf } from "../fragments.js";
import { coerce, unify, type Operand } from "../operand.js";
import { apply } from "../values/step.js";
import { elementOf, isArray } from "../values/types.js";
import { joinList } from "../values/writing.js";
import { given, type Definition } from "./definition.js";
import { readRegex } from "./regexes.js";

const ABC = "ARRAY['a', 'b', 'c']";

const element = (array: Operand): ValueType => elementOf(array.type as ArrayType);

function arrayFrom(items: Operand[]): Operand {
  const values = unify(items, "ARRAY");
  const type = arrayOf(values[0]?.type ?? "string");
  return derive(`CAST([${values.map(({ sql }) => sql).join(", ")}] AS ${engineType(type)})`, type, values);
}

/** Two arrays of one type, either of which may have been given as a single value. */
function pair(name: string, ...sides: Operand[]): Operand[] {
  const known = sides.find(({ type }) => isArray(type))!;
  const arrays = sides.map((side) =>
    isArray(side.type) ? side : arrayFrom([side.constant === null ? coerce(side, element(known)) : side]),
  );
  return unify(arrays, name);
}

function concatenate(name: string, a: Operand, b: Operand): Operand {
  const [x, y] = pair(name, a, b) as [Operand, Operand];
  return apply(
    { type: x.type, sql: (l, r) => onlyIf(`${l} IS NOT NULL AND ${r} IS NOT NULL`, `list_concat(${l}, ${r})`) },
    x,
    y,
  );
}

// list_position, unlike list_contains, also finds a null.
function found(name: string, array: Operand, wanted: Operand, test: (missing: string, all: string) => string): Operand {
  const sql = (list: string, items: string): string =>
    onlyIf(
      `${list} IS NOT NULL`,
      test(`len(list_filter(${items}, lambda _e: list_position(${list}, _e) IS NULL))`, `len(${items})`),
    );
  return apply({ type: "boolean", sql }, ...pair(name, array, wanted));
}

function indexed(word: "OFFSET" | "ORDINAL", first: 0 | 1): Definition[] {
  return [
    {
      name: `ARRAY_${word}`,
      parameters: { array: "array", index: "long" },
      result: "the element's type",
      summary: `The element at an index counted from ${first}, or null.`,
      example: [`ARRAY_${word}(${ABC}, 1)`, first ? '"a"' : '"b"'],
      build: ([array, index]) =>
        apply(
          {
            type: element(array),
            sql: (a, i) => onlyIf(`${i} BETWEEN ${first} AND len(${a})`, `list_extract(${a}, ${i} + ${1 - first})`),
          },
          array,
          index,
        ),
    },
    {
      name: `ARRAY_${word}_OF`,
      parameters: { array: "array", value: "any" },
      result: "long",
      summary: `Where the value first occurs, counted from ${first}, or null.`,
      example: [`ARRAY_${word}_OF(${ABC}, 'b')`, String(first + 1)],
      build: ([array, value]) =>
        apply(
          { type: "long", sql: (a, v) => `CAST(list_position(${a}, list_extract(${v}, 1)) - ${1 - first} AS BIGINT)` },
          ...pair(`ARRAY_${word}_OF`, array, value),
        ),
    },
  ];
}

export const ARRAY_FUNCTIONS: Definition[] = [
  {
    name: "ARRAY",
    syntax: "ARRAY[value, ...]",
    parameters: { "...values": "any" },
    result: "an array of their common type",
    summary: "An array of strings or numbers.",
    example: ["ARRAY[1, NULL, 3]", "[1,null,3]"],
    build: (values) => arrayFrom(given(values)),
  },
  {
    name: "ARRAY_LENGTH",
    parameters: { array: "array" },
    type: "long",
    summary: "The number of elements.",
    example: [`ARRAY_LENGTH(${ABC})`, "3"],
    sql: (a) => `len(${a})`,
  },
  ...indexed("OFFSET", 0),
  ...indexed("ORDINAL", 1),
  {
    name: "ARRAY_CONTAINS",
    parameters: { array: "array", wanted: "any" },
    result: "boolean",
    summary: "Whether the array holds the value, or every element of another array.",
    example: [`ARRAY_CONTAINS(${ABC}, 'b')`, "true"],
    build: ([array, wanted]) => found("ARRAY_CONTAINS", array, wanted, (missing) => `${missing} = 0`),
  },
  {
    name: "ARRAY_OVERLAP",
    parameters: { array: "array", other: "array" },
    result: "boolean",
    summary: "Whether they have an element in common.",
    example: [`ARRAY_OVERLAP(${ABC}, ARRAY['c', 'd'])`, "true"],
    build: ([array, other]) => found("ARRAY_OVERLAP", array, other, (missing, all) => `${missing} < ${all}`),
  },
  {
    name: "SCALAR_IN_ARRAY",
    parameters: { value: "any", array: "array" },
    result: "boolean",
    summary: "Whether the value is among the elements. With an array as a parameter, it stands in for IN.",
    example: [`SCALAR_IN_ARRAY('d', ${ABC})`, "false"],
    build: ([value, array]) =>
      apply(
        { type: "boolean", sql: (a, v) => `list_contains(${a}, list_extract(${v}, 1))` },
        ...pair("SCALAR_IN_ARRAY", array, value),
      ),
  },
  {
    name: "ARRAY_APPEND",
    parameters: { array: "array", value: "any" },
    result: "array",
    summary: "The array with the value at its end.",
    example: ["ARRAY_APPEND(ARRAY[1], 2)", "[1,2]"],
    build: ([array, value]) => concatenate("ARRAY_APPEND", array, value),
  },
  {
    name: "ARRAY_PREPEND",
    parameters: { value: "any", array: "array" },
    result: "array",
    summary: "The array with the value at its start.",
    example: ["ARRAY_PREPEND(2, ARRAY[1])", "[2,1]"],
    build: ([value, array]) => concatenate("ARRAY_PREPEND", value, array),
  },
  {
    name: "ARRAY_CONCAT",
    parameters: { array: "array", other: "array" },
    result: "array",
    summary: "One array after the other.",
    example: ["ARRAY_CONCAT(ARRAY[1], ARRAY[2, 3])", "[1,2,3]"],
    build: ([array, other]) => concatenate("ARRAY_CONCAT", array, other),
  },
  {
    name: "ARRAY_SLICE",
    parameters: { array: "array", start: "long", "end?": "long" },
    result: "array",
    summary:
      "The elements from start, counted from 0, up to but not including end. Null if start is outside the array or after end.",
    example: [`ARRAY_SLICE(${ABC}, 1, 2)`, '["b"]'],
    build: (args) => {
      const sql = (a: string, start: string, end = `len(${a})`): string =>
        onlyIf(
          `${start} BETWEEN 0 AND len(${a}) AND ${start} <= ${end}`,
          `list_slice(${a}, ${start} + 1, least(${end}, len(${a})))`,
        );
      return apply({ type: args[0].type, sql }, ...given(args));
    },
  },
  {
    name: "ARRAY_TO_STRING",
    parameters: { array: "array", separator: "text literal" },
    result: "string",
    summary: "The elements with the separator between them. A null is written as `null`.",
    example: [`ARRAY_TO_STRING(${ABC}, '-')`, '"a-b-c"'],
    build: ([array, separator]) => {
      const texts = (a: string): string => `list_transform(${a}, lambda _e: coalesce(_e, 'null'))`;
      return apply(
        { type: "string", sql: (a) => `CASE WHEN len(${a}) = 0 THEN '' ELSE ${joinList(texts(a), separator.sql)} END` },
        coerce(array, "stringArray"),
      );
    },
  },
  {
    name: "STRING_TO_ARRAY",
    parameters: { text: "string", separator: "text literal" },
    result: "stringArray",
    summary: "Splits text at a regular expression. Empty pieces are kept.",
    example: ["STRING_TO_ARRAY('a, b,c', ', ?')", '["a","b","c"]'],
    build: ([text, separator]) =>
      derive(`string_split_regex(${text.sql}, ${readRegex(separator.constant!).sql})`, "stringArray", [text]),
  },
];
