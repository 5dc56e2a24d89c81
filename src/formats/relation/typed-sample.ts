import type { ValueType } from "../../contract/values.js";
import { decimalOf, digitsOf, isArray, isExact, isFloating, MAX_PRECISION } from "../../sql/values/types.js";
import type { Sample, SampledField } from "../format.js";
import type { RelationBatch } from "./relation-batch.js";

/** The fields of sources that state their own types. */
export class TypedSample {
  records = 0;
  #fields = new Map<string, SampledField>();

  add(field: SampledField): void {
    const { name, type, filled, epoch } = field;
    const earlier = this.#fields.get(name) ?? { ...field, filled: 0 };
    const merged = { name, type: commonType(earlier.type, type), filled: earlier.filled + filled };
    this.#fields.set(name, earlier.epoch === epoch ? { ...field, ...merged } : merged);
  }

  async addBatch({ engine, count, stored: { from, columns } }: RelationBatch): Promise<void> {
    // Only a timestamp can become `__time`, so only those are read.
    const counts = columns.map(({ value, json }) => (value.type === "timestamp" ? `count(${json})` : "0"));
    const sql = `SELECT ${[...counts, "count(*)"].join(", ")} FROM ${from}`;
    const [filled] = (await engine.withConnection((connection) => connection.runAndReadAll(sql))).getRows();
    columns.forEach(({ name, value }, index) => this.add({ name, type: value.type, filled: Number(filled![index]) }));
    this.records += count;
  }

  conclude(): Sample {
    return { records: this.records, fields: [...this.#fields.values()] };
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
