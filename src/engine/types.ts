import { isDecimal, type DecimalType, type ValueType } from "../contract/values.js";

const ENGINE_TYPES: Record<Exclude<ValueType, DecimalType>, string> = {
  string: "VARCHAR",
  long: "BIGINT",
  double: "DOUBLE",
  float: "FLOAT",
  boolean: "BOOLEAN",
  timestamp: "TIMESTAMP",
  json: "VARCHAR",
  stringArray: "VARCHAR[]",
  longArray: "BIGINT[]",
  doubleArray: "DOUBLE[]",
  floatArray: "FLOAT[]",
};

/** The DuckDB type that holds a value inside an expression. A `TIMESTAMP` there is always UTC. */
export function engineType(type: ValueType): string {
  return isDecimal(type) ? type.toUpperCase() : ENGINE_TYPES[type];
}

// Parquet files mark timestamps as UTC, which DuckDB reads as TIMESTAMPTZ. A cast between the two would run every
// value through the time zone library; these only relabel it.

export function fromStored(sql: string, type: ValueType): string {
  return type === "timestamp" ? `make_timestamp(epoch_us(${sql}))` : sql;
}

export function toStored(sql: string, type: ValueType): string {
  const value = `CAST(${sql} AS ${engineType(type)})`;
  return type === "timestamp" ? `make_timestamptz(epoch_us(${value}))` : value;
}

/** A number, a time or a boolean as the 64-bit integer or the double that a `NumberVector` holds for it. */
export function asVectorValue(sql: string, type: ValueType): string {
  const value = `CAST(${sql} AS ${engineType(type)})`;
  return type === "timestamp" ? `epoch_us(${value})` : type === "boolean" ? `CAST(${value} AS BIGINT)` : value;
}
