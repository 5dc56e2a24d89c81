import { FileError } from "../../contract/errors.js";
import type { FieldSet } from "../field-set.js";
import type { Part, ReadOptions } from "../format.js";
import type { LentInput } from "../local-file.js";
import type { SourceColumn } from "../relation/columns.js";
import { recordsPerBatch, RelationBatch, type RelationSpan, type StoredRecords } from "../relation/relation-batch.js";
import { Excerpt } from "./excerpt.js";
import type { Footer, RowGroup } from "./footer.js";
import type { Schema } from "./schema.js";

const BATCH_BYTES = 64 * 1024 * 1024;

/** A Parquet file that can be read at any position until it is released, with only those row groups that are wanted. */
export type OpenedParquet = LentInput & Footer;

export type ParquetOpener = (part: Part, options: ReadOptions) => Promise<OpenedParquet>;

/** Consecutive rows of one row group, few enough for a batch. */
interface Run {
  part: number;
  /** In the excerpt. */
  start: number;
  rows: number;
  firstNumber: number;
  bytes: number;
  /** How much of its part's stored bytes have been used once it is. */
  storedBytes: number;
}

/** Gathers the row groups of parts into excerpts, and gives those as batches. */
export class ParquetReader {
  /** In a sample: those of every schema that it has met, with or without records. */
  readonly columns: SourceColumn[] = [];
  #excerpt: Excerpt | undefined;
  #runs: Run[] = [];
  #wanted: number;

  constructor(
    readonly parts: Part[],
    readonly fields: FieldSet,
    readonly options: ReadOptions,
    readonly open: ParquetOpener,
  ) {
    this.#wanted = options.maxRecords ?? Infinity;
  }

  async *batches(): AsyncGenerator<RelationBatch> {
    try {
      for (const [index, { report }] of this.parts.entries()) {
        if (this.#wanted === 0) return;
        try {
          yield* this.#readPart(index);
        } catch (error) {
          if (!(error instanceof FileError)) throw error;
          report.error ??= error;
        }
      }
      yield* this.#flush();
    } finally {
      await this.#excerpt?.remove();
    }
  }

  async *#readPart(index: number): AsyncGenerator<RelationBatch> {
    const part = this.parts[index]!;
    const { range, report } = part;
    const covered = (report.covered = { start: range.start, end: range.end ?? part.input.size });
    const { input, schema, groups, release } = await this.open(part, this.options);
    try {
      const total = groups.reduce((sum, { rows }) => sum + rows, 0);
      if (this.#excerpt && JSON.stringify(this.#excerpt.schema) !== JSON.stringify(schema)) yield* this.#flush();
      await this.#excerptFor(schema);
      for (let read = 0; groups.length > 0 && this.#wanted > 0 && !report.error;) {
        const excerpt = await this.#excerptFor(schema);
        const taken = groups.splice(0, this.#room(excerpt, groups));
        let start = excerpt.rows;
        await excerpt.add(input, taken);
        for (const { rows, bytes } of taken.flatMap((group) => this.#slices(group, schema))) {
          const storedBytes = Math.round(((covered.end - covered.start) * (read + rows)) / total);
          this.#runs.push({ part: index, start, rows, firstNumber: read + 1, bytes, storedBytes });
          [start, read] = [start + rows, read + rows];
        }
        if (groups.length > 0 || this.#wanted === 0) yield* this.#flush();
      }
    } finally {
      await release();
    }
  }

  async #excerptFor(schema: Schema): Promise<Excerpt> {
    return (this.#excerpt ??= await Excerpt.create(this.options.engine, this.options.scratchPath(), schema));
  }

  /** How many of these groups the excerpt has room for. An empty one takes a group of any size. */
  #room(excerpt: Excerpt, groups: RowGroup[]): number {
    let { rows, uncompressedSize: bytes } = excerpt;
    const misfit = groups.findIndex((group) => {
      const [empty, enough] = [rows === 0, rows - excerpt.rows >= this.#wanted];
      [rows, bytes] = [rows + group.rows, bytes + group.uncompressedSize];
      return !empty && (enough || this.#batchesFor(rows, bytes, excerpt.schema) > 1);
    });
    return misfit < 0 ? groups.length : misfit;
  }

  #batchesFor(rows: number, bytes: number, { chunks }: Schema): number {
    return Math.min(rows, Math.ceil(Math.max(rows / recordsPerBatch(chunks.length), bytes / BATCH_BYTES)));
  }

  #slices({ rows, uncompressedSize }: RowGroup, schema: Schema): Pick<Run, "rows" | "bytes">[] {
    const size = Math.ceil(rows / this.#batchesFor(rows, uncompressedSize, schema));
    const bytesBefore = (row: number): number => Math.round(uncompressedSize * (row / rows));
    const slices = [];
    for (let from = 0; from < rows && this.#wanted > 0; from += size) {
      const count = Math.min(size, rows - from, this.#wanted);
      this.#wanted -= count;
      slices.push({ rows: count, bytes: bytesBefore(from + count) - bytesBefore(from) });
    }
    return slices;
  }

  async *#flush(): AsyncGenerator<RelationBatch> {
    const excerpt = this.#excerpt;
    if (!excerpt) return;
    await excerpt.seal(false).catch((error: unknown) => {
      if (!(error instanceof FileError)) throw error;
      for (const { part } of this.#runs.splice(0)) this.parts[part]!.report.error = error;
    });
    if (this.options.maxRecords !== undefined) this.columns.push(...excerpt.columns);
    while (this.#runs.length > 0) {
      const oversized = this.#batchesFor(excerpt.rows, excerpt.uncompressedSize, excerpt.schema) > 1;
      const gap = this.#runs.findIndex((run, index, runs) => index > 0 && run.start !== endOf(runs[index - 1]!));
      yield* this.#batchOf(excerpt, this.#runs.splice(0, oversized ? 1 : gap < 0 ? Infinity : gap));
    }
    await excerpt.remove();
    this.#excerpt = undefined;
  }

  async *#batchOf(excerpt: Excerpt, runs: Run[]): AsyncGenerator<RelationBatch> {
    const reread = async (): Promise<StoredRecords | undefined> =>
      (await this.#dropUnreadable(excerpt, runs)) ? this.#stored(excerpt, runs) : undefined;
    const batch = await RelationBatch.open(this.options.engine, this.fields, this.#stored(excerpt, runs), reread);
    // A few records cost little to check at once, and those who ask for few look at them outside the pipeline.
    if (this.options.maxRecords !== undefined) await batch.mend();
    for (const { part, storedBytes } of runs) this.parts[part]!.report.storedBytes = storedBytes;
    try {
      yield batch;
    } finally {
      batch.memory.release();
    }
  }

  /** Gives false if nothing is wrong. Otherwise cuts `runs` before any damage, and puts back those of other parts. */
  async #dropUnreadable(excerpt: Excerpt, runs: Run[]): Promise<boolean> {
    if (runs.length === 0 || !(await excerpt.findDamage(runs[0]!.start, endOf(runs.at(-1)!)))) return false;
    const retyped = !excerpt.textAsBytes;
    await excerpt.seal(true);
    for (const [index, run] of runs.entries()) {
      const damage = await excerpt.findDamage(run.start, endOf(run));
      if (!damage) continue;
      this.parts[run.part]!.report.error = damage;
      this.#runs = [...runs.splice(index), ...this.#runs].filter(({ part }) => part !== run.part);
      return true;
    }
    return retyped;
  }

  #stored(excerpt: Excerpt, runs: Run[]): StoredRecords {
    const first = runs[0]?.start ?? 0;
    const spans = runs.map(({ part, start, rows, firstNumber, bytes }): RelationSpan => {
      const sourceName = this.parts[part]!.input.name;
      return { part, from: start - first, to: start - first + rows, bytes, sourceName, firstNumber };
    });
    return { from: excerpt.scan(first, first + (spans.at(-1)?.to ?? 0)), columns: excerpt.columns, spans };
  }
}

function endOf({ start, rows }: Run): number {
  return start + rows;
}

/** A group of rows belongs to the range that holds its middle, with the groups laid end to end over the whole input. */
export function inRange<Group extends { start: number; end: number }>(
  groups: Group[],
  { input, range }: Part,
): Group[] {
  const total = groups.reduce((sum, { start, end }) => sum + end - start + 1, 0);
  let before = 0;
  return groups.filter(({ start, end }) => {
    const middle = ((before + (end - start) / 2) / total) * input.size;
    before += end - start + 1;
    return middle >= range.start && middle < (range.end ?? Infinity);
  });
}
