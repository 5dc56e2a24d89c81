import { rm } from "node:fs/promises";
import type { DuckDBConnection } from "@duckdb/node-api";
import type { Stores } from "../catalog/stores.js";
import { JOB_COLUMN, type Field } from "../contract/values.js";
import { identifier, literal } from "../engine/quoting.js";
import { toStored } from "../engine/types.js";
import { onDisk } from "../storage/disk.js";
import type { Storage } from "../storage/storage.js";
import type { DataFile } from "./change.js";
import { storedColumns } from "./definition.js";
import { newFilePath, tableKey, type TableAddress } from "./paths.js";
import { fileStats, type ColumnSummary } from "./stats.js";

// Not PARQUET_VERSION v2: it writes doubles in an encoding that Spark refuses.
const OPTIONS = `FORMAT parquet, COMPRESSION snappy, WRITE_BLOOM_FILTER false, DICTIONARY_SIZE_LIMIT 4096,
  ROW_GROUP_SIZE 122880, FILE_SIZE_BYTES '256MB', RETURN_STATS`;

/** With what its writer saw in every column, which is more than the log keeps. */
export type SummarizedFile = DataFile & { summaries: ColumnSummary[] };

type Pairs<T> = { key: string; value: T }[];

interface Written {
  filename: string;
  count: bigint;
  file_size_bytes: bigint;
  column_statistics: Pairs<Pairs<string>>;
}

/**
 * Stores the rows of a SELECT as data files, ready for a commit; none if it has no rows. The SELECT gives `columns` and
 * `__job_id`, by name and in their engine types.
 */
export function writeRows(
  { storage }: Stores,
  connection: DuckDBConnection,
  table: TableAddress,
  selectSql: string,
  columns: readonly Field[],
): Promise<SummarizedFile[]> {
  const take: Copying["take"] = (local, path) => storage.publish(local, tableKey(table, path));
  return copyRows(storage, connection, selectSql, columns, { take });
}

interface Copying {
  /** Must move a local file away, and see that it gets to its path in the table. */
  take(local: string, path: string): Promise<void>;
  /** Where one job wrote all the rows. */
  jobId?: string;
}

/** Writes such rows as local files. */
export async function copyRows(
  storage: Storage,
  connection: DuckDBConnection,
  selectSql: string,
  columns: readonly Field[],
  { take, jobId }: Copying,
): Promise<SummarizedFile[]> {
  const stored = storedColumns(columns);
  const list = stored.map(({ name, type }) => {
    // As text, DuckDB would hash and compare the same id for every row, which is a tenth of its work.
    if (name === JOB_COLUMN && jobId) return `CAST(${literal(jobId)} AS ENUM(${literal(jobId)})) AS ${JOB_COLUMN}`;
    return `${toStored(`source.${identifier(name)}`, type)} AS ${identifier(name)}`;
  });
  const folder = storage.scratchPath();
  try {
    const copy = `COPY (SELECT ${list.join(", ")} FROM (${selectSql}) AS source) TO ${literal(folder)} (${OPTIONS})`;
    const result = await onDisk(() => connection.runAndReadAll(copy));
    const files: SummarizedFile[] = [];
    for (const written of result.getRowObjectsJS() as unknown as Written[]) {
      if (written.count === 0n) continue;
      const path = newFilePath();
      await take(written.filename, path);
      const summaries = summarize(written, stored).map((summary) =>
        summary.name === JOB_COLUMN && jobId ? { ...summary, min: jobId, max: jobId } : summary,
      );
      const stats = fileStats(summaries);
      files.push({ path, size: Number(written.file_size_bytes), rows: Number(written.count), stats, summaries });
    }
    return files;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function summarize({ column_statistics }: Written, columns: Field[]): ColumnSummary[] {
  const byColumn = new Map(column_statistics.map(({ key, value }) => [key, value]));
  return columns.flatMap(({ name, type }) => {
    const facts = new Map(byColumn.get(identifier(name))?.map(({ key, value }) => [key, value]));
    const bound = (side: "min" | "max"): string | bigint | undefined => {
      const text = facts.get(side);
      if (text === undefined || facts.get("has_nan") === "true" || facts.get(`${side}_is_exact`) !== "true") return;
      return type === "timestamp" ? epochMicros(text) : text;
    };
    const nulls = facts.get("null_count");
    return nulls === undefined ? [] : [{ name, type, nulls: Number(nulls), min: bound("min"), max: bound("max") }];
  });
}

/** Undefined for what has no four-digit year AD. */
function epochMicros(text: string): bigint | undefined {
  const [, date, time, fraction = ""] = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(?:\.(\d{1,6}))?\+00$/.exec(text) ?? [];
  return date ? BigInt(Date.parse(`${date}T${time}Z`)) * 1000n + BigInt(fraction.padEnd(6, "0")) : undefined;
}
