import type { ValueType } from "../contract/values.js";

/** A value as DuckDB SQL, of the engine type that goes with `type`. */
export interface Expression {
  sql: string;
  type: ValueType;
  /** The steps in it that can turn a value into null, in the order in which they are evaluated. */
  failures: Failure[];
  /** Whether DuckDB may raise an error on some row, as on overflow. The caller then reruns under `TRY`. */
  mayThrow: boolean;
  /** The fields that it reads. Where there is just one, its failures name it. */
  fields?: string[];
}

/** One way in which an expression can fail on a record. It counts only where the whole expression ends up null. */
export interface Failure {
  /** SQL that is true where this step was evaluated, was given a value, and could not convert it. */
  when: string;
  code: "InvalidValue" | "OutOfRange" | "ExpressionFailed" | "InvalidEncoding";
  /** SQL for the offending value, as text. */
  value: string;
  /** A sentence in which `{value}` stands for that value: "Cannot read {value} as a whole number." */
  message: string;
  /** The one field that the value comes from, if there is just one. */
  fieldName?: string;
}

/** A value that is simply there, such as a column. */
export function plain(sql: string, type: ValueType): Expression {
  return { sql, type, failures: [], mayThrow: false };
}

/** A value computed from `inputs`, all of which are evaluated. It can fail wherever they can. */
export function derive(sql: string, type: ValueType, inputs: Expression[]): Expression {
  return {
    sql,
    type,
    failures: inputs.flatMap((input) => input.failures),
    mayThrow: inputs.some((input) => input.mayThrow),
    fields: [...new Set(inputs.flatMap((input) => input.fields ?? []))],
  };
}
