export interface RunOptions {
  /** In place of the workload's own number. */
  records?: number;
  runs: number;
}

/** A heading, and rows that all have the same keys. */
export interface Report {
  title: string;
  rows: Record<string, string>[];
}

/** One thing to time. It checks its results, and throws where they are wrong. */
export interface Benchmark {
  /** Parts joined by "/", such as `load/orders/csv`. */
  name: string;
  run(options: RunOptions): Promise<Report>;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export function megabytes(bytes: number | undefined): string {
  return bytes ? `${Math.round(bytes / 1e6)} MB` : "";
}
