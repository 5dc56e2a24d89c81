import { rm } from "node:fs/promises";
import type { Memory } from "../../engine/columns/memory.js";
import { NumberVector } from "../../engine/columns/vectors.js";
import { writeParquet, type NamedVector } from "../../engine/parquet/writer.js";
import { parquetScan } from "../../engine/quoting.js";
import { engineType, fromStored } from "../../engine/types.js";
import { derive, type Expression } from "../../sql/expression.js";
import type { Relation } from "../batch.js";
import type { WantedField } from "../field-set.js";
import { convertDoubt } from "./doubts.js";
import type { FieldColumn } from "./field-column.js";
import { convertStored } from "./stored-types.js";

export interface StagedField {
  field: WantedField;
  column: FieldColumn;
}

/** A column that numbers records as their batch does. */
function recordNumbers(memory: Memory, records: Int32Array): NamedVector {
  const vector = new NumberVector("long", memory, (records.at(-1) ?? 0) + 1);
  for (let index = 0; index < records.length; index++) vector.setInteger(records[index]!, records[index]!);
  return { name: "record", vector };
}

/** Hands decoded columns to DuckDB as an uncompressed Parquet file: its Node API would take strings one at a time. */
export async function withStaged<T>(
  memory: Memory,
  staged: StagedField[],
  records: Int32Array,
  path: string,
  use: (relation: Relation) => Promise<T>,
): Promise<T> {
  const columns = [recordNumbers(memory, records)];
  const values = new Map<number, Expression>();
  for (const { field, column } of staged) {
    const { type } = field;
    const plainName = `plain${column.field}`;
    const decodable = type === "string" || type === "json" || column.vector instanceof NumberVector;
    if (decodable) columns.push({ name: plainName, vector: column.vector });
    const decoded = decodable ? fromStored(plainName, type) : `NULL::${engineType(type)}`;

    const judged = [[undefined, column.doubts] as const, ...column.retyped].flatMap(([stored, vector], index) => {
      if (!vector || records.every((record) => vector.isNull(record))) return [];
      const name = `doubt${column.field}_${index}`;
      columns.push({ name, vector });
      return stored ? convertStored(name, stored, field) : [convertDoubt(name, field)];
    });
    const ways = [decoded, ...judged.map(({ sql }) => sql)];
    values.set(column.field, derive(judged.length > 0 ? `COALESCE(${ways.join(", ")})` : decoded, type, judged));
  }
  try {
    await writeParquet(path, columns, records, { compressed: false });
    return await use({ from: parquetScan([path]), values });
  } finally {
    await rm(path, { force: true });
  }
}
