import type { ValueType } from "../src/contract/values.js";

interface Checksum {
  of(value: never): number;
  sql(column: string): string;
}

const fraction: Checksum = {
  of: (value: number) => Math.round(value * 100),
  sql: (column) => `round(${column} * 100)`,
};
const presence: Checksum = { of: () => 1, sql: (column) => `(${column} IS NOT NULL)` };

const BY_TYPE: Partial<Record<ValueType, Checksum>> = {
  long: { of: (value: number) => value, sql: (column) => column },
  boolean: { of: Number, sql: (column) => column },
  double: fraction,
  string: { of: (value: string) => Buffer.byteLength(value), sql: (column) => `strlen(${column})` },
  timestamp: { of: Date.parse, sql: (column) => `epoch_ms(${column}::TIMESTAMPTZ)` },
};

/** Turns a value into a whole number, alike where the records are made and in SQL on what was loaded. */
export function checksumFor(type: ValueType): Checksum {
  return BY_TYPE[type] ?? presence;
}
