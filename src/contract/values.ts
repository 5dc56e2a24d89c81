export type DecimalType = `decimal(${number},${number})`;
export type ArrayType = "stringArray" | "longArray" | "doubleArray" | "floatArray";

/** The type of a field, an expression or a column, in the one spelling that is used inside the service. */
export type ValueType =
  "string" | "long" | "double" | "float" | "boolean" | "timestamp" | "json" | DecimalType | ArrayType;

/** A named, typed value: a field of a record, or a column of a row. */
export interface Field {
  name: string;
  type: ValueType;
}

export const TIME_COLUMN = "__time";

/** Every stored row names the job that wrote it. `SELECT *` leaves it out. */
export const JOB_COLUMN = "__job_id";

/** How the API spells a type. */
export interface DeclaredType {
  dataType: string;
  precision?: number;
  scale?: number;
}

const ALIASES: Record<string, ValueType> = { varchar: "string", bigint: "long" };

/** Expects a `dataType` that the contract allows. */
export function toValueType({ dataType, precision = 38, scale = 9 }: DeclaredType): ValueType {
  return dataType === "decimal" ? `decimal(${precision},${scale})` : (ALIASES[dataType] ?? (dataType as ValueType));
}

/** Why a declared decimal cannot have its digits, if it cannot. */
export function scaleProblem({ dataType, precision = 38, scale = 9 }: Partial<DeclaredType>): string | undefined {
  return dataType === "decimal" && scale > precision
    ? `A scale of ${scale} does not fit a precision of ${precision}.`
    : undefined;
}

export function isDecimal(type: string): type is DecimalType {
  return type.startsWith("decimal(");
}

export function decimalDigits(type: DecimalType): { precision: number; scale: number } {
  const [precision, scale] = type.slice("decimal(".length, -1).split(",");
  return { precision: Number(precision), scale: Number(scale) };
}

export function toDeclaredType(type: ValueType): {
  dataType: Exclude<ValueType, DecimalType> | "decimal";
  precision?: number;
  scale?: number;
} {
  return isDecimal(type) ? { dataType: "decimal", ...decimalDigits(type) } : { dataType: type };
}
