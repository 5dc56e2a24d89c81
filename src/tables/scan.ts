import type { Stores } from "../catalog/stores.js";
import { FileError } from "../contract/errors.js";
import type { Field } from "../contract/values.js";
import { identifier, literal, parquetScan } from "../engine/quoting.js";
import { engineType, fromStored } from "../engine/types.js";
import { Conflict } from "./change.js";
import { storedColumns } from "./definition.js";
import { tableKey, type TableAddress } from "./paths.js";
import { readSnapshot } from "./read.js";
import { livePaths, type Snapshot } from "./snapshot.js";

/**
 * Lends `use` a subquery, in brackets, over the rows of `files`. It has every column of the snapshot and then `__job_id`,
 * in their engine types; a column is null in the files that were written without it.
 */
export async function withTableScan<T>(
  stores: Stores,
  table: TableAddress,
  { definition }: Pick<Snapshot, "definition">,
  files: readonly { path: string }[],
  use: (relationSql: string) => Promise<T>,
): Promise<T> {
  const columns = storedColumns(definition.columns);
  const located = files.map(({ path }) => ({ table, path }));
  return withTableFiles(stores, located, (paths) => use(paths.length > 0 ? scan(paths, columns) : noRows(columns)));
}

/** Lends `use` a local path for each of the files. Throws `Conflict` if one was removed, and is no longer stored. */
export async function withTableFiles<T>(
  stores: Stores,
  files: readonly { table: TableAddress; path: string }[],
  use: (paths: string[]) => Promise<T>,
): Promise<T> {
  const keys = files.map(({ table, path }) => tableKey(table, path));
  try {
    return await stores.storage.withLocalFiles(keys, use);
  } catch (error) {
    if (!(error instanceof FileError || (error instanceof Error && error.message.startsWith("IO Error")))) throw error;
    for (const table of new Set(files.map((file) => file.table))) {
      const live = livePaths(await readSnapshot(stores, table));
      if (files.every((file) => file.table !== table || live.has(file.path))) continue;
      throw new Conflict("Some of the table's files were deleted while they were being read.", { cause: error });
    }
    throw error;
  }
}

// Stating the schema spares DuckDB from opening every file to find the union of their columns.
function scan(paths: string[], columns: Field[]): string {
  const schema = columns.map(({ name, type }, index) => {
    const stored = type === "timestamp" ? "TIMESTAMPTZ" : engineType(type);
    return `${literal(name)}: {name: 'c${index}', type: '${stored}', default_value: NULL}`;
  });
  const list = columns.map(({ name, type }, index) => `${fromStored(`c${index}`, type)} AS ${identifier(name)}`);
  return `(SELECT ${list.join(", ")} FROM ${parquetScan(paths, `schema = MAP {${schema.join(", ")}}`)})`;
}

function noRows(columns: Field[]): string {
  const list = columns.map(({ name, type }) => `CAST(NULL AS ${engineType(type)}) AS ${identifier(name)}`);
  return `(SELECT ${list.join(", ")} WHERE false)`;
}
