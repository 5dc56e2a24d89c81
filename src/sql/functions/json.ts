import { cast, readType } from "../casts.js";
import { brokenEscape, convert } from "../conversions.js";
import { derive } from "../expression.js";
import { joined, onlyIf, share } from "../fragments.js";
import { coerce, type Operand } from "../operand.js";
import { excerpt, refuse } from "../refusal.js";
import { enginePath, jsonAt, opening, type JsonPath } from "../values/json-text.js";
import { apply } from "../values/step.js";
import { isArray } from "../values/types.js";
import { asJson } from "../values/writing.js";
import { given, type Definition } from "./definition.js";

const STEP = /\.([^.[\]*"'][^.[\]]*)|\.?\['([^]*?)'\]|\."([^"]*)"|\[(-?\d{1,9})\]/gy;
const DOCUMENT = `'{"a": {"b": [1.50, "x"]}}'`;

function readPath({ constant }: Operand): JsonPath {
  const text = constant!;
  if (!text.startsWith("$"))
    refuse(
      `A JSON path starts with $. Did you mean '$${text.startsWith("[") ? "" : "."}${excerpt(text.replace(/^\./, ""))}'?`,
    );
  const steps = text === "$." ? [] : [...text.slice(1).matchAll(STEP)];
  if (text !== "$." && steps.reduce((length, [step]) => length + step.length, 1) < text.length) {
    refuse(
      `Cannot read the JSON path '${excerpt(text)}'. Its steps are .key, ['key'] and [0]; there are no wildcards or filters.`,
    );
  }
  return steps.map(([, key, bracketed, quoted, index]) => key ?? bracketed ?? quoted ?? Number(index));
}

/** The JSON at a path, unless it begins with one of `unwanted`. JSON null is null. */
function query(json: Operand, path: Operand, unwanted: string): Operand {
  const steps = readPath(path);
  const kinds = ["n", ...unwanted].map((character) => character.charCodeAt(0)).join(", ");
  const sql = (x: string): string =>
    share([jsonAt(x, steps)], (found) => onlyIf(`${opening(found)} NOT IN (${kinds})`, found));
  return apply({ type: "json", sql, faults: [brokenEscape] }, json);
}

function object(args: Operand[]): Operand {
  if (args.length % 2) refuse("JSON_OBJECT takes pairs: KEY 'name' VALUE x, or 'name': x.");
  const parts = args.map((arg, i) => (i % 2 ? arg : coerce(arg, "string")));
  const texts = parts.map(({ sql, type }, i) =>
    i % 2 ? `':' || coalesce(${asJson(sql, type)}, 'null')` : `'${i ? "," : ""}' || ${asJson(sql, type)}`,
  );
  return derive(joined(["'{'", ...texts, "'}'"], "||"), "json", parts);
}

export const JSON_FUNCTIONS: Definition[] = [
  {
    name: "JSON_VALUE",
    syntax: "JSON_VALUE(json, path [RETURNING type])",
    parameters: { json: "json", path: "text literal", "type?": "text literal" },
    result: "string, or that type",
    summary: "The string, number or boolean at the path. Null for an object, or for an array unless the type is one.",
    example: [`JSON_VALUE(${DOCUMENT}, '$.a.b[0]' RETURNING DOUBLE)`, "1.5"],
    build: ([json, path, returning]) => {
      const type = returning?.constant ?? "VARCHAR";
      return cast(query(json, path, isArray(readType(type)) ? "{" : "{["), type);
    },
  },
  {
    name: "JSON_QUERY",
    parameters: { json: "json", path: "text literal" },
    result: "json",
    summary: "Whatever is at the path.",
    example: [`JSON_QUERY(${DOCUMENT}, '$.a')`, '{"b":[1.50,"x"]}'],
    build: ([json, path]) => query(json, path, ""),
  },
  {
    name: "JSON_KEYS",
    parameters: { json: "json", path: "text literal" },
    result: "stringArray",
    summary: "The keys of the object at the path.",
    example: [`JSON_KEYS(${DOCUMENT}, '$.a')`, '["b"]'],
    build: ([json, path]) => {
      const at = enginePath(readPath(path));
      return apply(
        {
          type: "stringArray",
          sql: (x) => `TRY(${onlyIf(`json_type(${x}, ${at}) = 'OBJECT'`, `json_keys(${x}, ${at})`)})`,
          faults: [brokenEscape],
        },
        json,
      );
    },
  },
  {
    name: "JSON_OBJECT",
    syntax: "JSON_OBJECT(KEY name VALUE value, ...), JSON_OBJECT(name: value, ...)",
    parameters: { "...pairs": "any" },
    result: "json",
    summary: "An object of these members.",
    example: ["JSON_OBJECT(KEY 'id' VALUE 7, 'tags': ARRAY['a'])", '{"id":7,"tags":["a"]}'],
    build: (args) => object(given(args)),
  },
  {
    name: "PARSE_JSON",
    parameters: { text: "json" },
    result: "json",
    summary: "Reads text as JSON.",
    example: ["PARSE_JSON('[1, 2]')", "[1, 2]"],
    build: ([json]) => json,
  },
  {
    name: "TRY_PARSE_JSON",
    parameters: { text: "any" },
    result: "json",
    summary: "The same, but text that is not JSON is null, without rejecting the record.",
    example: ["TRY_PARSE_JSON('{')", "null"],
    build: ([text]) => ({ ...convert(text, "json"), failures: text.failures }),
  },
  {
    name: "TO_JSON_STRING",
    parameters: { value: "any" },
    result: "string",
    summary: "Any value as JSON text.",
    example: ["TO_JSON_STRING(ARRAY[1, 2])", '"[1,2]"'],
    build: ([value]) => derive(asJson(value.sql, value.type), "string", [value]),
  },
];
