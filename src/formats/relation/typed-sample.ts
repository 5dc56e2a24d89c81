import type { Field, ValueType } from "../../contract/values.js";
import { decimalOf, digitsOf, isArray, isExact, isFloating, MAX_PRECISION } from "../../sql/values/types.js";
import type { Sample, SampledField } from "../format.js";

/** The types are the files' own, so more files only add the odd field, which would be found late anyway. */
export const SAMPLE_FILES = 100;

/** The fields of sources that state their own types. */
export class TypedSample {
  #types = new Map<string, ValueType>();

  add({ name, type }: Field): void {
    this.#types.set(name, commonType(this.#types.get(name) ?? type, type));
  }

  /** `values` is a sample of the records as JSON. It only adds what no type tells: which fields hold times. */
  withValues(values: Sample): Sample {
    const sampled = new Map(values.fields.map((field) => [field.name, field]));
    const fields = [...this.#types].map(([name, type]): SampledField => {
      const { type: guess, filled = 0, times, epoch } = sampled.get(name) ?? {};
      if (type === "string")
        return guess === "timestamp" ? { name, type: guess, filled } : { name, type, filled, times };
      return { name, type, filled, epoch: type === "long" || type === "double" ? epoch : undefined };
    });
    return { records: values.records, fields };
  }
}

/** A type that holds the values of both unchanged. */
export function commonType(a: ValueType, b: ValueType): ValueType {
  if (a === b) return a;
  if (isExact(a) && isExact(b)) {
    const [whole, scale] = (["whole", "scale"] as const).map((side) => Math.max(digitsOf(a)[side], digitsOf(b)[side]));
    return whole! + scale! <= MAX_PRECISION ? decimalOf(whole!, scale!) : "string";
  }
  // An inferred double rejects the whole numbers that it would round.
  if ([a, b].every((type) => isFloating(type) || type === "long")) return "double";
  return [a, b].every((type) => type === "json" || isArray(type)) ? "json" : "string";
}
