import type { Field } from "../../src/contract/values.js";

export type Format = "ndjson" | "csv";

/** A number from 0 up to 1, from a seeded sequence. */
export type Random = () => number;

export interface MadeRecord {
  /** In the order in which JSON writes them. A field may be missing. */
  values: Record<string, unknown>;
  /** Names what is wrong, for a record that should not load. */
  fault?: string;
  /** Writes only the first half of the line. */
  cut?: boolean;
}

export interface Workload {
  name: string;
  formats: Format[];
  records: number;
  /** The first is `id`, a long that holds the record's index. The first timestamp becomes `__time`. */
  fields: (Field & { nullable?: false })[];
  make(index: number, random: Random): MadeRecord;
  /** How many files share the records: one, unless given. */
  files?: number;
  quoteEveryField?: boolean;
  /** Gives no loader a schema. Such a workload can have no cut lines: ClickHouse infers nothing from them. */
  inferred?: boolean;
}

export function timeField({ fields }: Workload): string {
  return fields.find(({ type }) => type === "timestamp")!.name;
}

/** mulberry32 */
export function seededRandom(seed: number): Random {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

export function below(limit: number, random: Random): number {
  return Math.floor(random() * limit);
}

export function pick<T>(choices: readonly T[], random: Random): T {
  return choices[below(choices.length, random)]!;
}
