import { decimalDigits, isDecimal, type ArrayType, type DecimalType, type ValueType } from "../../contract/values.js";

export type ElementType = "string" | "long" | "double" | "float";

export function isArray(type: ValueType): type is ArrayType {
  return type.endsWith("Array");
}

export function elementOf(type: ArrayType): ElementType {
  return type.slice(0, -"Array".length) as ElementType;
}

/** The type that holds a list of these: an array if there is one for them. */
export function listTypeOf(element: ValueType): ValueType {
  return ["string", "long", "double", "float"].includes(element) ? (`${element}Array` as ArrayType) : "json";
}

export function isFloating(type: ValueType): type is "double" | "float" {
  return type === "double" || type === "float";
}

export function isExact(type: ValueType): type is "long" | DecimalType {
  return type === "long" || isDecimal(type);
}

export function isNumber(type: ValueType): boolean {
  return isExact(type) || isFloating(type);
}

/** The digits that an exact type has before and after the point. */
export function digitsOf(type: "long" | DecimalType): { whole: number; scale: number } {
  if (type === "long") return { whole: 19, scale: 0 };
  const { precision, scale } = decimalDigits(type);
  return { whole: precision - scale, scale };
}

export const MAX_PRECISION = 38;

export function decimalOf(whole: number, scale: number): DecimalType {
  return `decimal(${Math.max(1, Math.min(MAX_PRECISION, whole + scale))},${scale})`;
}
