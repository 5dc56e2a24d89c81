import { isUtf8 } from "node:buffer";
import { LIMITS } from "../../contract/limits.js";
import type { Field } from "../../contract/values.js";
import { Memory, type Bytes } from "../../engine/columns/memory.js";
import type { Engine } from "../../engine/engine.js";
import type { Origin } from "../../rejects/origin.js";
import type { DecodedColumns, Flaw, RecordBatch, Relation, Span } from "../batch.js";
import type { FieldSet } from "../field-set.js";
import { settleDoubts } from "./doubts.js";
import type { ColumnHost, FieldColumn, Spelling } from "./field-column.js";
import type { Layout } from "./layout.js";
import { MOST_SLOTS, Slots } from "./slots.js";
import { withStaged } from "./staging.js";
import { BLOCK_RECORDS, CR, KEPT_OF_OVERSIZED, SLOT_STRIDE, TOO_LARGE, type TokenSink } from "./tokens.js";

export const BATCH_BYTES = 64 * 1024 * 1024;

/** A full batch, then the longest record, then the rest of the read that brought it. */
const WINDOW_BYTES = BATCH_BYTES + LIMITS.recordBytes + 8 * 1024 * 1024;
const MOST_SHARED_FLAWS = 8192;
const MOST_RECORDS = 2 ** 19 - 16;
const MOST_CELLS = 6_500_000;
/** Text stands in memory again in its column, and once more in the file being written. */
const MOST_TEXT_BYTES = 16 * 1024 * 1024;

const NOT_IN_ENCODING: Flaw = {
  code: "InvalidEncoding",
  message:
    "The record has bytes that are not in the file's encoding. Set formatSettings.encoding, for example to windows-1252.",
};

const TOO_WIDE: Flaw = {
  code: "RecordTooLarge",
  message: `The record has more fields than the ${LIMITS.columns} columns that a table can hold. List those to load in inputSchema.`,
};

export interface TextSpan extends Span {
  layout: Layout;
  locate(record: number): Origin;
}

/** Records of a text format: their bytes, and the columns that their tokens make. */
export class TextBatch implements RecordBatch, TokenSink, ColumnHost {
  readonly memory = new Memory();
  readonly window: Bytes = this.memory.bytes(WINDOW_BYTES);
  readonly tokens: Int32Array = this.memory.integers(MOST_SLOTS * SLOT_STRIDE);
  readonly lineEnds = new Int32Array(BLOCK_RECORDS);
  readonly spans: TextSpan[] = [];
  readonly flaws = new Map<number, readonly Flaw[]>();
  readonly capacity: number;
  readonly doubtful: Uint8Array;
  /** By record: where it lies in the window, and the line on which it starts. */
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly lines: Float64Array;

  count = 0;
  cursor = 0;
  line = 1;
  /** How much of the window holds records. */
  used = 0;
  /** No more records fit. */
  full = false;
  /** Set by a reader that can offer a record again, to the next batch, once this one has `declined` it. */
  mayDecline = false;
  /** What the next batch must keep to, in order to take that record. */
  declined: { capacity: number } | undefined;
  spelling: Spelling = {};

  #slots: Slots;
  #lists = new Map<Flaw, readonly Flaw[]>();
  #buffer = this.window.view.buffer;
  #scratch: Bytes = this.memory.bytes(1000);

  constructor(
    readonly fieldSet: FieldSet,
    maxRecords: number = Infinity,
  ) {
    this.capacity = Math.min(maxRecords, MOST_RECORDS, Math.ceil(MOST_CELLS / (fieldSet.fields.length + 1)));
    this.doubtful = new Uint8Array(this.memory.buffer(this.capacity));
    this.starts = this.memory.integers(this.capacity);
    this.ends = this.memory.integers(this.capacity);
    this.lines = new Float64Array(this.memory.buffer(this.capacity * 8));
    this.#slots = new Slots(this, fieldSet);
  }

  get columns(): FieldColumn[] {
    return this.#slots.columns;
  }

  get sampled(): boolean {
    return this.fieldSet.sampled;
  }

  get fields(): Field[] {
    return this.fieldSet.fields;
  }

  get decoded(): DecodedColumns {
    const doubted = this.columns.flatMap(({ doubts, retyped, field }) => (doubts || retyped.size > 0 ? [field] : []));
    return { vectors: this.columns.map(({ vector }) => vector), doubtful: this.doubtful, doubted };
  }

  slotFor(name: string): number {
    return this.#slots.slotFor(name);
  }

  endRecord(start: number, end: number, flaw?: Flaw): void {
    if (end - start > LIMITS.recordBytes) [end, flaw] = [start + KEPT_OF_OVERSIZED, TOO_LARGE];
    if (this.#slots.unknown > 0 && !flaw) {
      // None of its fields is admitted, or one bad record would use up the table's columns for good.
      if (this.#slots.unknown > LIMITS.columns && this.#slots.unknownIn(this.cursor) > LIMITS.columns) flaw = TOO_WIDE;
      else if (this.#declines()) return this.abandonRecord();
    }
    const record = this.count++;
    this.starts[record] = start;
    this.ends[record] = end;
    this.lines[record] = this.line;
    if (flaw) {
      this.#slots.clear(this.cursor);
      this.flaws.set(record, this.#alone(flaw));
    }
    this.#moveOn(1);
  }

  /** How many records `endLines` can take. A field that is not known yet needs a look at each record. */
  get room(): number {
    return this.#slots.unknown > 0 ? 0 : Math.min(BLOCK_RECORDS - this.cursor / 2, this.capacity - this.count);
  }

  /** Ends the records of a tokenizer's `run` from `start`, and gives the position after them. */
  endLines(start: number, count: number): number {
    const { starts, ends, lines, lineEnds, line, count: first } = this;
    const { view } = this.window;
    for (let index = 0; index < count; index++) {
      const end = lineEnds[index]!;
      starts[first + index] = start;
      ends[first + index] = view.getUint8(end - 1) === CR ? end - 1 : end;
      lines[first + index] = line + index;
      start = end + 1;
    }
    this.count += count;
    this.line += count;
    this.#moveOn(count);
    return start;
  }

  #moveOn(records: number): void {
    this.cursor += 2 * records;
    if (this.cursor === BLOCK_RECORDS * 2 || this.count === this.capacity) this.endBlock();
  }

  abandonRecord(): void {
    this.#slots.clear(this.cursor);
  }

  /** Brings the columns up to date with the records. */
  endBlock(): void {
    const from = this.count - this.cursor / 2;
    if (from === this.count) return;
    this.#checkEncoding(from);
    this.doubtful.fill(0, from, this.count);
    this.#slots.drain(from, this.count);
    this.cursor = 0;
    const textBytes = this.columns.reduce((sum, column) => sum + column.textBytes, 0);
    this.full ||=
      this.count === this.capacity || this.count * this.columns.length > MOST_CELLS || textBytes > MOST_TEXT_BYTES;
  }

  scratch(size: number): Bytes {
    if (size > this.#scratch.capacity) this.#scratch = this.memory.bytes(size);
    return this.#scratch;
  }

  addFlaw(record: number, flaw: Flaw): void {
    const flaws = this.flaws.get(record);
    this.flaws.set(record, flaws ? [...flaws, flaw] : this.#alone(flaw));
  }

  #alone(flaw: Flaw): readonly Flaw[] {
    let list = this.#lists.get(flaw);
    if (!list && this.#lists.size < MOST_SHARED_FLAWS) this.#lists.set(flaw, (list = [flaw]));
    return list ?? [flaw];
  }

  async settle(engine: Engine): Promise<void> {
    for (const column of this.columns)
      await settleDoubts(engine, column, this.fieldSet.fields[column.field]!, this.count);
    if (this.decoded.doubted.length === 0) this.doubtful.fill(0, 0, this.count);
  }

  select<T>(
    records: Int32Array,
    fields: number[],
    scratchPath: () => string,
    use: (relation: Relation) => Promise<T>,
  ): Promise<T> {
    const staged = fields.map((index) => ({ field: this.fieldSet.fields[index]!, column: this.columns[index]! }));
    return withStaged(this.memory, staged, records, scratchPath(), use);
  }

  async locate(): Promise<(record: number) => Origin> {
    let span = 0;
    return (record) => {
      while (record >= this.spans[span]!.to) span++;
      return this.spans[span]!.locate(record);
    };
  }

  /** A record's text, in UTF-8. */
  bytesOf(record: number): Uint8Array {
    return this.#slice(this.starts[record]!, this.ends[record]!);
  }

  /** Each late column takes room for every record, so a long batch cannot afford many. Nor has it slots without end. */
  #declines(): boolean {
    const affordable = Math.ceil(MOST_CELLS / (this.columns.length + this.#slots.unknown));
    if (
      !this.mayDecline ||
      (this.capacity <= 2 * affordable && !(this.count > 0 && this.#slots.overflows(this.cursor)))
    )
      return false;
    this.declined = { capacity: affordable };
    return (this.full = true);
  }

  #slice(start: number, end: number): Uint8Array {
    return new Uint8Array(this.#buffer, start, end - start);
  }

  #checkEncoding(from: number): void {
    if (isUtf8(this.#slice(this.starts[from]!, this.ends[this.count - 1]!))) return;
    for (let record = from; record < this.count; record++) {
      if (this.flaws.get(record)?.[0] === TOO_LARGE || isUtf8(this.bytesOf(record))) continue;
      this.#slots.clear((record - from) * 2);
      this.flaws.set(record, [NOT_IN_ENCODING]);
    }
  }
}
