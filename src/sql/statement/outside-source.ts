import { SqlFunction, SqlLiteral, SqlValues, type SqlBase } from "druid-query-toolkit";
import { RequestError } from "../../contract/errors.js";
import { parseJson } from "../../contract/json.js";
import { LIMITS } from "../../contract/limits.js";
import type { Schemas } from "../../contract/schemas.js";
import { validate } from "../../contract/validation.js";
import { toDeclaredType } from "../../contract/values.js";
import { readType } from "../casts.js";
import { parse } from "../parse.js";
import { excerpt, refuse } from "../refusal.js";
import { quoteText } from "../select/parameters.js";

type Source = Schemas["BatchSource"];
type Json = Record<string, unknown>;

export function isTableFunction(node: SqlBase): node is SqlFunction {
  return node instanceof SqlFunction && node.getEffectiveFunctionName() === "TABLE";
}

/** The job source that `TABLE(POLARIS_SOURCE(...))` or `TABLE(EXTERN(...))` stands for. */
export function readSource(node: SqlFunction): Source {
  const inner = node.numArgs() === 1 ? node.getArg(0) : undefined;
  const name = inner instanceof SqlFunction ? inner.getEffectiveFunctionName() : "";
  const [source, format, signature, ...extra] = name ? ((inner as SqlFunction).args?.values ?? []) : [];
  if (!source || extra.length > 0 || name !== (format ? "EXTERN" : "POLARIS_SOURCE")) {
    refuse(
      `Write TABLE(POLARIS_SOURCE('<a job source as JSON>')) or TABLE(EXTERN('<inline source>', '<format>')), not ${excerpt(node)}.`,
    );
  }
  return within(name, () => {
    const given = format ? fromExtern(objectOf(source), objectOf(format)) : objectOf(source);
    const extended = node.extendClause?.columnDeclarations.values.map(({ column, columnType }) =>
      fieldOf(column.name, columnType.value),
    );
    const schemas = [given.inputSchema, extended, signature && fromSignature(jsonOf(signature))].filter(
      (schema) => schema != null,
    );
    if (schemas.length > 1) refuse("Its columns are listed twice.");
    if (format && schemas.length === 0) refuse("List its columns: EXTEND (name VARCHAR, ...).");
    return validate("BatchSource", { ...given, ...(schemas[0] ? { inputSchema: schemas[0] } : {}) });
  });
}

function within<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof RequestError) refuse(`In ${name}: ${error.message}`);
    throw error;
  }
}

function jsonOf(node: SqlBase): unknown {
  if (!(node instanceof SqlLiteral) || typeof node.value !== "string")
    refuse(`Write JSON in single quotes, not ${excerpt(node)}.`);
  return parseJson(node.value, { nesting: LIMITS.nesting, values: LIMITS.requestValues, wholeCharacters: true });
}

function objectOf(node: SqlBase): Json {
  const value = jsonOf(node);
  return typeof value === "object" && value && !Array.isArray(value)
    ? (value as Json)
    : refuse("An argument is not a JSON object.");
}

function fieldOf(name: string, type: string): Schemas["InputField"] {
  return { name, ...toDeclaredType(readType(type)) };
}

function fromSignature(columns: unknown): Schemas["InputField"][] {
  const sound =
    Array.isArray(columns) &&
    columns.every((column) => typeof column?.name === "string" && typeof column.type === "string");
  if (!sound) refuse('Its third argument lists the columns: [{"name": "id", "type": "long"}].');
  return columns.map(({ name, type }) => fieldOf(name, type));
}

/** Druid's spelling of an inline source and its format, in this API's. */
function fromExtern(source: Json, format: Json): Json {
  // A CSV has a header unless its columns are listed, so this setting says nothing more.
  const { type, findColumnsFromHeader: _, ...settings } = format;
  if (source.type !== "inline") refuse('It reads only {"type": "inline", "data": ...}. For files, use POLARIS_SOURCE.');
  if (type !== "json" && type !== "csv" && type !== "tsv")
    refuse('The type of its format must be "json", "csv" or "tsv".');
  return {
    ...source,
    formatSettings: {
      format: type === "json" ? "nd-json" : "csv",
      ...(type === "tsv" && { delimiter: "\t" }),
      ...settings,
    },
  };
}

/** A statement with its inline data and VALUES emptied. It is the same tree if it holds no records. */
export function withoutData(tree: SqlBase): SqlBase {
  return tree.walk((node) => {
    if (node instanceof SqlValues) return parse("(VALUES (NULL))");
    if (!isTableFunction(node)) return node;
    const source = readSource(node);
    return source.type === "inline" ? parse(sourceAsSql({ ...source, data: "" })) : node;
  });
}

export function sourceAsSql(source: Source): string {
  return `TABLE(POLARIS_SOURCE(${quoteText(JSON.stringify(source))}))`;
}
