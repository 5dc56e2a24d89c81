import type { ValueType } from "../../contract/values.js";
import { literal } from "../../engine/quoting.js";
import { onlyIf, share } from "../fragments.js";
import { digitsOf, elementOf, isArray, isExact, isFloating } from "./types.js";

/** A value as text, with nothing lost. A json value or an array gives its JSON. */
export function asText(sql: string, type: ValueType): string {
  if (type === "string" || type === "json") return sql;
  if (isArray(type)) return asJson(sql, type);
  return share([sql], (x) => {
    const text = `CAST(${x} AS VARCHAR)`;
    if (type === "timestamp") {
      const iso = (fraction: string): string => `strftime(${x}, '%Y-%m-%dT%H:%M:%S.${fraction}Z')`;
      return `CASE WHEN epoch_us(${x}) % 1000 = 0 THEN ${iso("%g")} ELSE ${iso("%f")} END`;
    }
    if (isFloating(type)) return `CASE WHEN isfinite(${x}) THEN ${text} ELSE ${nonFinite(x)} END`;
    // DuckDB leaves out the zero before the point where the type has no room for a digit there.
    return isExact(type) && digitsOf(type).whole === 0 ? `replace(${text}, '.', '0.')` : text;
  });
}

/** A value as JSON text, or null. JSON has no NaN or infinities, so they become strings. */
export function asJson(sql: string, type: ValueType): string {
  if (type === "string" || type === "stringArray" || type === "longArray") return `CAST(to_json(${sql}) AS VARCHAR)`;
  if (type === "timestamp") return `('"' || ${asText(sql, type)} || '"')`;
  if (isFloating(type)) {
    return share(
      [sql],
      (x) => `CASE WHEN isfinite(${x}) THEN CAST(${x} AS VARCHAR) ELSE '"' || ${nonFinite(x)} || '"' END`,
    );
  }
  if (!isArray(type)) return asText(sql, type);
  return share([sql], (x) => {
    const elements = `list_transform(${x}, lambda _e: coalesce(${asJson("_e", elementOf(type))}, 'null'))`;
    return onlyIf(`${x} IS NOT NULL`, `concat('[', ${joinList(elements, "','")}, ']')`);
  });
}

/** NaN, Infinity or -Infinity. */
function nonFinite(sql: string): string {
  return `CAST(to_json(${sql}) AS VARCHAR)`;
}

/** Null for an empty list. */
export function joinList(list: string, constantSeparator: string): string {
  return `list_aggregate(${list}, 'string_agg', ${constantSeparator})`;
}

export interface NamedValue {
  name: string;
  sql: string;
  type: ValueType;
}

/** One row as the text of a JSON object, on one line. */
export function jsonObject(members: NamedValue[]): string {
  const parts = members.map(
    (member, i) => `${literal(`${i ? "," : ""}${JSON.stringify(member.name)}:`)}, ${jsonCell(member)}`,
  );
  return `concat(${["'{'", ...parts, "'}'"].join(", ")})`;
}

/** One row as the text of a JSON array, on one line. */
export function jsonArray(values: NamedValue[]): string {
  return `concat('[', ${values.map(jsonCell).join(", ',', ")}, ']')`;
}

function jsonCell({ sql, type }: NamedValue): string {
  // In JSON text, a line end can only be white space.
  const json = type === "json" ? `replace(replace(${sql}, chr(10), ' '), chr(13), ' ')` : asJson(sql, type);
  return `coalesce(${json}, 'null')`;
}
