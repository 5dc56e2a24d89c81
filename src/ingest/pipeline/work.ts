import type { DuckDBConnection } from "@duckdb/node-api";
import type { FilterReason } from "../../contract/tally.js";
import type { RecordBatch, Relation } from "../../formats/batch.js";
import type { Expression } from "../../sql/expression.js";
import { fieldAlias, LOAD_TIME_ALIAS, outputAlias, type Output, type Transform } from "./transform.js";

/** Rows whose `__time` is in none of the intervals, given in epoch milliseconds, are filtered. An absent end is open. */
export interface TimeFilter {
  reason: FilterReason;
  intervals: { from?: number; to?: number }[];
}

/** One batch on its way through a transform. */
export interface Work {
  batch: RecordBatch;
  transform: Transform;
  /** With one for each late field of the batch. */
  outputs: Output[];
  timeFilters: TimeFilter[];
  /** In epoch milliseconds. */
  loadTime: number;
  /** An expression has thrown on some record, so each that can is now evaluated under `TRY`, which is slow. */
  guarded: boolean;
  connection: DuckDBConnection;
  scratchPath: () => string;
}

export function guard({ guarded }: Work, { mayThrow }: Expression, sql: string): string {
  return guarded && mayThrow ? `TRY(${sql})` : sql;
}

/**
 * Lends `use` a subquery over these records, with the given outputs under their aliases, and likewise the fields that
 * they read and `moreFields`.
 */
export function withOutputs<T>(
  work: Work,
  records: Int32Array,
  outputIndexes: number[],
  moreFields: number[],
  use: (rows: string, fields: Relation["values"]) => Promise<T>,
): Promise<T> {
  const fieldIndexes = [...new Set([...outputIndexes.flatMap((index) => work.outputs[index]!.reads), ...moreFields])];
  const outputs = outputIndexes.map((index) => {
    const { expression, source } = work.outputs[index]!;
    const sql = source === "load time" ? `epoch_ms(${work.loadTime})` : guard(work, expression, expression.sql);
    return `${sql} AS ${outputAlias(index)}`;
  });
  return work.batch.select(records, fieldIndexes, work.scratchPath, ({ from, values }) => {
    const fields = [...values].map(([index, value]) => `${guard(work, value, value.sql)} AS ${fieldAlias(index)}`);
    return use(
      `(SELECT ${["*", ...outputs].join(", ")} FROM (SELECT ${["*", `epoch_ms(${work.loadTime}) AS ${LOAD_TIME_ALIAS}`, ...fields].join(", ")} FROM ${from}))`,
      values,
    );
  });
}
