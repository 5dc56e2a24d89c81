import { rename, rm } from "node:fs/promises";
import type { DuckDBConnection } from "@duckdb/node-api";
import { JOB_COLUMN, type Field } from "../contract/values.js";
import type { Memory } from "../engine/columns/memory.js";
import { constantText, type Vector } from "../engine/columns/vectors.js";
import { writeParquet, type NamedVector, type WrittenFile } from "../engine/parquet/writer.js";
import { onDisk } from "../storage/disk.js";
import type { Storage } from "../storage/storage.js";
import { newFilePath, tableKey, type TableAddress } from "./paths.js";
import { fileStats, type ColumnSummary } from "./stats.js";
import { copyRows, type SummarizedFile } from "./write.js";

const MOST_UNPUBLISHED = 4;

/** Writes vectors, or the rows of a SELECT, as files of a table. Each is synced, or uploaded, while the writer goes on to the next. */
export class FileStager {
  #publishing: Promise<void>[] = [];

  constructor(
    readonly storage: Storage,
    readonly table: TableAddress,
  ) {}

  async stage(
    columns: NamedVector[],
    rows: Int32Array,
    { folder, rowGroupRows }: { folder?: string; rowGroupRows?: number } = {},
  ): Promise<WrittenFile & { path: string }> {
    const path = newFilePath(folder);
    const write = (scratch: string): Promise<WrittenFile> =>
      writeParquet(scratch, columns, rows, { compressed: true, rowGroupRows });
    return { ...(await this.#stageAt(path, write)), path };
  }

  /** Stages the rows of a SELECT that gives `columns` as data files that `jobId` wrote. */
  stageSelect(
    connection: DuckDBConnection,
    selectSql: string,
    columns: readonly Field[],
    jobId: string,
  ): Promise<SummarizedFile[]> {
    return copyRows(this.storage, connection, selectSql, columns, {
      jobId,
      take: (local, path) => this.#stageAt(path, (scratch) => rename(local, scratch)),
    });
  }

  /** Stages the chosen rows of these columns as a data file that `jobId` wrote. */
  async stageRows(
    columns: (Field & { vector: Vector })[],
    jobId: string,
    rows: Int32Array,
    memory: Memory,
  ): Promise<SummarizedFile> {
    const job = { name: JOB_COLUMN, vector: constantText(memory, rows.at(-1)! + 1, jobId) };
    const { path, size, columns: written } = await this.stage([...columns, job], rows);
    const summaries: ColumnSummary[] = [
      ...columns.map(({ name, type }, index) => ({
        name,
        type,
        nulls: written[index]!.nullCount,
        ...written[index]!.range,
      })),
      { name: JOB_COLUMN, type: "string", nulls: 0, min: jobId, max: jobId },
    ];
    return { path, size, rows: rows.length, stats: fileStats(summaries), summaries };
  }

  /** Nothing that was staged may be committed before this resolves. */
  async published(): Promise<void> {
    const waiting = [...this.#publishing];
    await Promise.all(waiting);
    this.#publishing = this.#publishing.filter((publishing) => !waiting.includes(publishing));
  }

  async #stageAt<T>(path: string, write: (scratch: string) => Promise<T>): Promise<T> {
    await this.#publishing.at(-MOST_UNPUBLISHED);
    const scratch = this.storage.scratchPath();
    try {
      const written = await onDisk(() => write(scratch));
      const publishing = this.storage.publish(scratch, tableKey(this.table, path));
      // Its failure is reported by `published`.
      publishing.catch(() => rm(scratch, { force: true }));
      this.#publishing.push(publishing);
      return written;
    } catch (error) {
      await rm(scratch, { force: true });
      throw error;
    }
  }
}
