import { rm } from "node:fs/promises";
import { writeParquet, type NamedVector, type WrittenFile } from "../engine/parquet/writer.js";
import { onDisk } from "../storage/disk.js";
import type { Storage } from "../storage/storage.js";
import { newFilePath, tableKey, type TableAddress } from "./paths.js";

const MOST_UNPUBLISHED = 4;

/** Writes vectors as files of a table. Each is synced, or uploaded, while the writer goes on to the next. */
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
    await this.#publishing.at(-MOST_UNPUBLISHED);
    const scratch = this.storage.scratchPath();
    const path = newFilePath(folder);
    try {
      const written = await onDisk(() => writeParquet(scratch, columns, rows, { compressed: true, rowGroupRows }));
      const publishing = this.storage.publish(scratch, tableKey(this.table, path));
      // Its failure is reported by `published`.
      publishing.catch(() => rm(scratch, { force: true }));
      this.#publishing.push(publishing);
      return { ...written, path };
    } catch (error) {
      await rm(scratch, { force: true });
      throw error;
    }
  }

  /** Nothing that was staged may be committed before this resolves. */
  async published(): Promise<void> {
    const waiting = [...this.#publishing];
    await Promise.all(waiting);
    this.#publishing = this.#publishing.filter((publishing) => !waiting.includes(publishing));
  }
}
