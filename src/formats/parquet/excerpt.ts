import { appendFile, open, rm, truncate, writeFile } from "node:fs/promises";
import { FileError } from "../../contract/errors.js";
import type { Engine } from "../../engine/engine.js";
import type { Value } from "../../engine/parquet/thrift.js";
import { parquetScan } from "../../engine/quoting.js";
import { onDisk } from "../../storage/disk.js";
import { chunksInRange } from "../byte-readers.js";
import type { Input } from "../format.js";
import type { SourceColumn } from "../relation/columns.js";
import { MAGIC, writeFooter, writeGroup, type RowGroup } from "./footer.js";
import type { Schema } from "./schema.js";
import { columnsOf } from "./values.js";

/** Old versions of parquet-mr leave a dictionary page's header out of its column's size. */
const UNCOUNTED_BYTES = 100;

/** These say nothing about the file. */
const NOT_DAMAGE = /^(Out of Memory|INTERRUPT|FATAL) Error/;

/**
 * A local Parquet file made of some row groups of one or more inputs, under a footer of our own. DuckDB reads it in
 * place of them: so it needs no access to the source, many small files are one scan, and it is told of no type that it
 * would read inexactly.
 */
export class Excerpt {
  rows = 0;
  uncompressedSize = 0;
  columns: SourceColumn[] = [];
  textAsBytes = false;
  #groups: Value[] = [];
  #dataEnd = MAGIC.length;

  static async create(engine: Engine, path: string, schema: Schema): Promise<Excerpt> {
    await onDisk(() => writeFile(path, MAGIC));
    return new Excerpt(engine, path, schema);
  }

  private constructor(
    readonly engine: Engine,
    readonly path: string,
    readonly schema: Schema,
  ) {}

  /** Copies row groups in. If it throws, none of them is added. */
  add(input: Input, groups: RowGroup[]): Promise<void> {
    return onDisk(async () => {
      if (groups.length === 0) return;
      const start = groups.reduce((least, group) => Math.min(least, group.start), Infinity);
      const end = groups.reduce((most, group) => Math.max(most, group.end), 0);
      const shift = this.#dataEnd - start;
      const stop = Math.min(end + UNCOUNTED_BYTES, input.size);
      const file = await open(this.path, "a");
      try {
        await file.truncate(this.#dataEnd);
        for await (const chunk of chunksInRange(input, start, stop)) await file.writeFile(chunk);
      } finally {
        await file.close();
      }
      this.#dataEnd = stop + shift;
      for (const group of groups) {
        this.#groups.push(writeGroup(group, this.schema, shift));
        this.rows += group.rows;
        this.uncompressedSize += group.uncompressedSize;
      }
    });
  }

  /** Makes the file readable. Throws `FileError` if its schema is not. */
  async seal(textAsBytes: boolean): Promise<void> {
    this.textAsBytes = textAsBytes;
    await onDisk(async () => {
      await truncate(this.path, this.#dataEnd);
      await appendFile(this.path, writeFooter(this.schema, this.#groups, this.rows, textAsBytes));
    });
    const sql = `SELECT * FROM ${parquetScan([this.path])} LIMIT 0`;
    const result = await this.engine
      .withConnection((connection) => connection.run(sql))
      .catch((error: Error) => Promise.reject(this.#explain("The Parquet file's schema cannot be read", error)));
    this.columns = columnsOf(this.schema, result.columnTypes());
  }

  /** Its rows from `start` to `end`, numbered from 0 as `record`. */
  scan(start: number, end: number): string {
    const bounds = end - start < this.rows ? ` WHERE file_row_number BETWEEN ${start} AND ${end - 1}` : "";
    return `(SELECT *, file_row_number - ${start} AS record FROM ${parquetScan([this.path])}${bounds})`;
  }

  /** Reads every value of these rows, and says what is wrong if it cannot. */
  async findDamage(start: number, end: number): Promise<FileError | undefined> {
    const sql = `SELECT max(hash(COLUMNS(*))) FROM ${this.scan(start, end)}`;
    try {
      await this.engine.withConnection((connection) => connection.run(sql));
      return undefined;
    } catch (error) {
      return this.#explain("The Parquet file is damaged", error as Error);
    }
  }

  remove(): Promise<void> {
    return rm(this.path, { force: true });
  }

  #explain(lead: string, error: Error): FileError {
    if (NOT_DAMAGE.test(error.message)) throw error;
    // What follows a quote is the local path, or a record's value.
    const cause = error.message.replace(/^[\w ]*Error: /, "").replace(/:? *["'\n].*/s, "");
    return new FileError(`${lead} (${cause.replace(/\.$/, "")}).`);
  }
}
