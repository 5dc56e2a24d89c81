import type { Stores } from "../catalog/stores.js";
import type { DataFile } from "./change.js";
import { clustered } from "./clustering.js";
import type { TableDefinition } from "./definition.js";
import type { TableAddress } from "./paths.js";
import { withTableScan } from "./scan.js";
import { writeRows } from "./write.js";

/** Where stored rows are read and written again. */
export interface Rewriting {
  stores: Stores;
  table: TableAddress;
  signal?: AbortSignal;
}

/** Runs a query of one's own over the rows of some files, and gives its rows. */
export function queryFiles(
  { stores, table, signal }: Rewriting,
  definition: TableDefinition,
  files: readonly DataFile[],
  select: (relationSql: string) => string,
): Promise<unknown[][]> {
  return withTableScan(stores, table, { definition }, files, (relation) =>
    stores.engine.withConnection(
      async (connection) => (await connection.runAndReadAll(select(relation))).getRowsJS(),
      signal,
    ),
  );
}

export interface Reshaping {
  /** All the rows as they are, unless given. */
  select?(relationSql: string): string;
  /** What the new rows fit, and whose they are, if not the same as the old. */
  definition?: TableDefinition;
  table?: TableAddress;
}

/** Stages the rows of some files as new files. Every row keeps the job that wrote it. */
export async function rewriteFiles(
  { stores, table, signal }: Rewriting,
  definition: TableDefinition,
  files: readonly DataFile[],
  into: Reshaping = {},
): Promise<DataFile[]> {
  const { columns, ...clustering } = into.definition ?? definition;
  const written = await withTableScan(stores, table, { definition }, files, (relation) => {
    const rows = clustered(into.select?.(relation) ?? `SELECT * FROM ${relation}`, columns, clustering);
    return stores.engine.withConnection(
      (connection) => writeRows(stores, connection, into.table ?? table, rows, columns),
      signal,
    );
  });
  return written.map(({ path, size, rows, stats }) => ({ path, size, rows, stats }));
}

/** Does `work` once for each file, so that a commit which has to try again redoes only what the table has gained. */
export function oncePerFile<T>(): (file: DataFile, work: () => Promise<T>) => Promise<T> {
  const done = new Map<string, T>();
  return async ({ path }, work) => {
    if (!done.has(path)) done.set(path, await work());
    return done.get(path)!;
  };
}
