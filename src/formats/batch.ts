import type { Schemas } from "../contract/schemas.js";
import type { Field } from "../contract/values.js";
import type { Memory } from "../engine/columns/memory.js";
import type { Vector } from "../engine/columns/vectors.js";
import type { Engine } from "../engine/engine.js";
import type { Origin } from "../rejects/origin.js";
import type { Expression } from "../sql/expression.js";

/** What a format found wrong with a record. In `message`, `{value}` stands for `value`. */
export interface Flaw {
  code: Schemas["RejectCode"];
  message: string;
  value?: string;
  /** The one field that is at fault, by index. Without it the record could not be parsed, and has no values at all. */
  field?: number;
}

/** A run of a batch's records that come from one part of the source. */
export interface Span {
  /** The index of that part among those being read. */
  part: number;
  from: number;
  to: number;
  /** Where the run starts in its input, and how much of it it covers, uncompressed. */
  byteOffset: number;
  bytes: number;
}

/** Some of a batch's records as a DuckDB relation. Its column `record` numbers them as the batch does, in order. */
export interface Relation {
  from: string;
  /** By field index, each field that was asked for, converted to its type. */
  values: Map<number, Expression>;
}

/** Columns that a format decoded itself. */
export interface DecodedColumns {
  /** By field index, the values that were beyond doubt. */
  vectors: Vector[];
  /** 1 for a record with a value that only `convert` can judge. Its vector holds a null there. */
  doubtful: Uint8Array;
  /** The indexes of the fields that have such a value. */
  doubted: number[];
}

/**
 * Consecutive records of a source, numbered from 0: all that the pipeline knows about any format. Everything that a
 * batch hands out is valid until its reader is asked for the next one.
 */
export interface RecordBatch {
  /** Every record that was read, sound or not. */
  readonly count: number;
  readonly spans: Span[];
  /** The fields that were asked for, then any that were found on the way. */
  readonly fields: Field[];
  /** By record. Records that have the same flaws may share one list. */
  readonly flaws: Map<number, readonly Flaw[]>;
  readonly decoded?: DecodedColumns;
  /** Where the records are rejects that are being replayed: by record, each one's number. */
  readonly rejectNumbers?: Float64Array;
  readonly memory: Memory;

  /** Turns what it can of `decoded`'s doubts into values and flaws. The pipeline calls it first. */
  settle?(engine: Engine): Promise<void>;

  /**
   * For a batch that reads its values only when they are selected. After a query has failed, it gives up the records
   * that cannot be read, reports the fault in their part, and gives true if the query is worth running again.
   */
  mend?(): Promise<boolean>;

  /** Lends `use` exactly these records, which are in order. `scratchPath` gives a file name for the hand-over. */
  select<T>(
    records: Int32Array,
    fields: number[],
    scratchPath: () => string,
    use: (relation: Relation) => Promise<T>,
  ): Promise<T>;

  /** Gets ready to say, once for each of these records and in order, what it was and where. */
  locate(records: Int32Array): Promise<(record: number) => Origin>;
}
