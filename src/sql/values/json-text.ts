import { literal } from "../../engine/quoting.js";
import { share } from "../fragments.js";

// A json value is its text. DuckDB's JSON functions rewrite numbers (1.10 becomes 1.1, and long fractions are rounded),
// so in a document where that could happen, numbers travel through them as marked strings.

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const MARK = "\uFDD0";
const FRAGILE_NUMBER = String.raw`(?:^|[:,\[])\s*(?:-0\b|-?(?:[\d.]+[eE]|\d+\.\d*0\b|[\d.]{17}|0\.0000))`;
const UP_TO_NUMBER = String.raw`((?:${STRING}|[^"\d-])*)(-?\d[\d.eE+-]*)`;
const EXTENSION = String.raw`^(?:${STRING}|[^"])*(?:,\s*[\]}]|(?i:nan|inf))`;

/** A step into a document: a key, or an index that counts from the end if it is negative. */
export type JsonPath = (string | number)[];

/** True for standard JSON. DuckDB alone also takes NaN, Infinity and trailing commas. */
export function isJson(text: string): string {
  return `(json_valid(${text}) AND NOT regexp_matches(${text}, ${literal(EXTENSION)}))`;
}

/** The JSON text at `path`, or null. */
export function jsonAt(json: string, path: JsonPath): string {
  if (path.length === 0) return json;
  return exactly(json, (document, root) => `json_extract(${document}, ${enginePath([...root, ...path])})`, unmark);
}

/** The JSON texts of an array's elements. */
export function jsonElements(json: string): string {
  const elements = (document: string, root: JsonPath): string =>
    `json_extract(${document}, '$${root.length ? "[0]" : ""}[*]')`;
  return exactly(json, elements, (list) => `list_transform(${list}, lambda _j: ${unmark("_j")})`, "VARCHAR[]");
}

/** SQL for the first character of a JSON text, as a number. It tells what kind of value that is. */
export function opening(json: string): string {
  return `CASE WHEN ascii(${json}) > 32 THEN ascii(${json}) ELSE ascii(ltrim(${json}, ${literal(" \t\r\n")})) END`;
}

/** A JSON string's contents, null for JSON null, and the text of anything else. */
export function jsonContents(json: string): string {
  return share([json], (j) => {
    return `CASE ${opening(j)} WHEN ascii('"') THEN TRY(json_extract_string(${j}, '$')) WHEN ascii('n') THEN NULL ELSE ${j} END`;
  });
}

export function enginePath(path: JsonPath): string {
  // DuckDB's own path syntax cannot spell these two keys, but a JSON pointer can.
  if (path.includes("") || path.includes("*")) {
    return literal(path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join(""));
  }
  const steps = path.map((step) =>
    typeof step === "number" ? `[${step < 0 ? "#" : ""}${step}]` : `."${step.replace(/["\\]/g, "\\$&")}"`,
  );
  return literal(`$${steps.join("")}`);
}

function exactly(
  json: string,
  extract: (document: string, root: JsonPath) => string,
  restore: (sql: string) => string,
  type = "VARCHAR",
): string {
  return share([json], (j) => {
    // The final 0 lets each match begin where the last one ended, and so never inside a string.
    const marked = `regexp_replace('[' || ${j} || ',0]', ${literal(UP_TO_NUMBER)}, '\\1"${MARK}\\2"', 'g')`;
    const careful = restore(`CAST(${extract(marked, [0])} AS ${type})`);
    const quick = `CAST(${extract(j, [])} AS ${type})`;
    return `TRY(CASE WHEN regexp_matches(${j}, ${literal(FRAGILE_NUMBER)}) THEN ${careful} ELSE ${quick} END)`;
  });
}

function unmark(sql: string): string {
  return `regexp_replace(${sql}, '"${MARK}([\\d.eE+-]+)"', '\\1', 'g')`;
}
