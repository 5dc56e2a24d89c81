import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect } from "vitest";
import { parquetScan } from "../../src/engine/quoting.js";
import type { Api } from "../support/http.js";

/** A record's id and its time. An id that is not a number makes a reject. */
export type Dated = [id: number | string, time: string];

/** Terse jobs on one table, whose only column is the long `id`. */
export function tableOn(api: Api, tableName: string) {
  const target = (intervals?: string[]) => ({ type: "table", tableName, intervals });
  const batch = (records: Dated[], more: object = {}) => ({
    type: "batch",
    target: target(),
    createTableIfNotExists: true,
    source: {
      type: "inline",
      data: records.map(([id, __time]) => JSON.stringify({ id, __time })).join("\n") + "\n",
      formatSettings: { format: "nd-json" },
      inputSchema: [
        { name: "id", dataType: "long" },
        { name: "__time", dataType: "timestamp" },
      ],
    },
    ...more,
  });
  const specs = {
    append: batch,
    replace: (intervals: string[] | "all", records: Dated[], more?: object) =>
      batch(records, {
        ingestionMode: "replace",
        ...(intervals === "all" ? { replaceAll: true } : { target: target(intervals) }),
        ...more,
      }),
    delete: (intervals: string[] | "all", softDelete?: boolean) => ({
      type: "delete_data",
      softDelete,
      ...(intervals === "all" ? { target: target(), deleteAll: true } : { target: target(intervals) }),
    }),
    undo: (jobId: string, softDelete?: boolean) => ({ type: "delete_data", target: target(), jobId, softDelete }),
    restore: (interval: string) => ({ type: "restore_data", target: target(), interval }),
    drop: (softDelete?: boolean) => ({ type: "drop_table", target: target(), softDelete }),
  };
  type Runs = { [Name in keyof typeof specs]: (...args: Parameters<(typeof specs)[Name]>) => Promise<any> };
  const runs = Object.entries(specs).map(([name, spec]) => [
    name,
    async (...args: any[]) => completed(await api.runJob((spec as (...args: any[]) => object)(...args))),
  ]);
  return {
    /** Each runs such a job, which must complete. */
    ...(Object.fromEntries(runs) as Runs),
    specs,
    ids: async () => (await api.query(`SELECT id FROM "${tableName}" ORDER BY id`)).map(({ id }) => id),
    location: async (): Promise<string> => (await api.get(`/tables/${tableName}`)).location,
  };
}

export function completed(job: any) {
  expect(job.executionStatus, job.statusMessage).toBe("completed");
  return job;
}

/** The Parquet files in a table's folder or, given its name, in one below it. */
export function storedFiles(location: string, folder = ""): string[] {
  const path = join(location, folder);
  return readdirSync(path).flatMap((name) => (name.endsWith(".parquet") ? join(path, name) : []));
}

/** The ids in all of a table's data files, whether or not its log has them. */
export async function storedIds(location: string): Promise<number[]> {
  const paths = storedFiles(location);
  if (paths.length === 0) return [];
  const instance = await DuckDBInstance.create();
  const result = await (
    await instance.connect()
  ).runAndReadAll(`SELECT DISTINCT id FROM ${parquetScan(paths)} ORDER BY 1`);
  instance.closeSync();
  return result.getRows().map(Number);
}
