import { SqlColumn, SqlFunction, SqlType, type SqlBase } from "druid-query-toolkit";
import type { ValueType } from "../contract/values.js";
import { identifier } from "../engine/quoting.js";
import { readType } from "./casts.js";
import { plain, type Expression } from "./expression.js";
import { condition, NULL, timeConstant, type Operand } from "./operand.js";
import { parse } from "./parse.js";
import { excerpt, refuse, refuseName } from "./refusal.js";
import { translate } from "./translate.js";

/** The fields that an expression may read. The caller learns which it does read from the calls to `resolve`. */
export interface Scope {
  names: string[];
  resolve(name: string): { sql: string; type: ValueType } | undefined;
  /** SQL for the value of CURRENT_TIMESTAMP. Without it, that is the time of compiling. */
  now?: string;
}

/** Compiles one Druid SQL expression over a record's fields, or throws a RequestError that has no target. */
export function compileExpression(text: string, scope: Scope): Expression {
  return compile(text, scope);
}

export function compileCondition(text: string, scope: Scope): Expression {
  return condition(compile(text, scope), "This");
}

/** A scope in which some fields' types are not known yet. */
export interface OpenScope extends Omit<Scope, "resolve"> {
  resolve(name: string): { sql: string; type: ValueType | "unknown" } | undefined;
}

/** Throws for whatever is wrong with an expression whichever types its unknown fields turn out to have. */
export function checkExpression(text: string, scope: OpenScope): void {
  compile(text, scope);
}

function compile(text: string, scope: OpenScope): Operand {
  const column = (node: SqlColumn): Operand => {
    const name = node.getName();
    if (node.table)
      refuse(
        `${excerpt(node)} names a table. Put a name with dots in one pair of quotes, and use JSON_VALUE for a nested value.`,
      );
    const field = scope.resolve(name) ?? refuseName("field", name, scope.names);
    // NULL takes whatever type is asked of it, which is what an unknown field must do.
    return field.type === "unknown" ? NULL : { ...plain(field.sql, field.type), fields: [name] };
  };
  return translate(parse(text), { column, now: scope.now ? plain(scope.now, "timestamp") : timeConstant(new Date()) });
}

/** The field that an expression only names, or only converts as `convert` would convert its text. */
export function plainField(text: string): { name: string; as?: ValueType } | undefined {
  const node = parse(text);
  if (isField(node)) return { name: node.getName() };
  if (!(node instanceof SqlFunction) || node.decorator || node.whereClause || node.windowSpec) return undefined;
  const [field, type, ...rest] = node.args?.values ?? [];
  if (!isField(field) || rest.length > 0 || node.namespace || node.extendClause) return undefined;
  const [name, called] = [field.getName(), node.getEffectiveFunctionName()];
  if (called === "TIME_PARSE" && !type) return { name, as: "timestamp" };
  if (called === "CAST" && type instanceof SqlType && !/^DATE$/i.test(type.value))
    return { name, as: readType(type.value) };
  return undefined;
}

function isField(node: SqlBase | undefined): node is SqlColumn {
  return node instanceof SqlColumn && !node.table;
}

/** A name as a Druid SQL identifier. */
export function quoteName(name: string): string {
  return identifier(name);
}
