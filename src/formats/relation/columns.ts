import type { Field, ValueType } from "../../contract/values.js";
import { convert } from "../../sql/conversions.js";
import { plain, type Expression } from "../../sql/expression.js";
import { isExact } from "../../sql/values/types.js";
import { asJson } from "../../sql/values/writing.js";
import type { WantedField } from "../field-set.js";
import { convertDoubt } from "../text/doubts.js";

/** A value that a source stores with a type of its own, as SQL. */
export interface TypedValue {
  /** In the type that suits it best. It fails where that type cannot hold what is stored. */
  value: Expression;
  /** Exactly what is stored, as JSON text, or null. It never fails. */
  json: string;
}

export interface SourceColumn extends TypedValue {
  name: string;
}

/** A value that is already of the engine type that goes with `type`. */
export function typedValue(sql: string, type: ValueType): TypedValue {
  return { value: plain(sql, type), json: asJson(sql, type) };
}

export function typedColumn({ name, type }: Field, sql: string): SourceColumn {
  return { name, ...typedValue(sql, type) };
}

/** A stored value in the type that a job wants. */
export function readAs({ value, json }: TypedValue, field: WantedField): Expression {
  // Text can hold what a timestamp cannot: nanoseconds, and any year.
  if (value.type === "timestamp" && (field.type === "string" || field.type === "json"))
    return convert(plain(json, "json"), field.type);
  if (field.inferred && field.type === "double" && isExact(value.type))
    return convertDoubt(convert(value, "string").sql, field);
  return convert(value, field.type);
}
