import type { ValueType } from "../../contract/values.js";
import { derive, type Expression, type Failure } from "../expression.js";
import { share } from "../fragments.js";
import { asText } from "./writing.js";

/** An operation as SQL over the names of its inputs, which it may use as often as it likes. */
export interface Step {
  type: ValueType;
  sql(...inputs: string[]): string;
  /** The ways in which it turns its first input into null. */
  faults?: Fault[];
  mayThrow?: boolean;
}

export interface Fault {
  code: Failure["code"];
  message: string;
  when(...inputs: string[]): string;
}

export function apply(step: Step, ...inputs: Expression[]): Expression {
  const values = inputs.map((input) => input.sql);
  const result = derive(share(values, step.sql), step.type, inputs);
  for (const { code, message, when } of step.faults ?? []) {
    const { sql, type, fields = [] } = inputs[0]!;
    const fieldName = fields.length === 1 ? fields[0] : undefined;
    result.failures.push({ code, message, when: share(values, when), value: asText(sql, type), fieldName });
  }
  result.mayThrow ||= step.mayThrow ?? false;
  return result;
}

export function invalid(message: string, when: Fault["when"]): Fault {
  return { code: "InvalidValue", message, when };
}

export function outOfRange(message: string, when: Fault["when"]): Fault {
  return { code: "OutOfRange", message, when };
}
