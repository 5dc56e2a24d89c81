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

/** The value that this share of the values does not exceed. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]!;
}

export function milliseconds(time: number): string {
  return `${time.toFixed(time < 10 ? 1 : 0)} ms`;
}

export async function elapsedMs(act: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await act();
  return performance.now() - began;
}
