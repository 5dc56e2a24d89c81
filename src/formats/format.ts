import type { Stores } from "../catalog/stores.js";
import type { FileError } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import type { Field } from "../contract/values.js";
import type { Engine } from "../engine/engine.js";
import type { RecordBatch } from "./batch.js";
import type { ZipEntry } from "./compression/zip.js";
import type { FieldSet } from "./field-set.js";
import type { Epoch } from "./inference/epochs.js";
import type { Doubt } from "./inference/number-evidence.js";
import type { SampledTimes } from "./inference/time-evidence.js";

export type FormatSettings = Schemas["FormatSettings"];

export interface ByteReader {
  /** Fills some of `target` and gives the count, which is 0 only at the end. Throws `FileError` or `Outage`. */
  read(target: Uint8Array): Promise<number>;
  close(): Promise<void>;
}

/** One file of a source, pinned to one content. */
export interface Input {
  name: string;
  /** As stored, so before decompression. */
  size: number;
  /** With `format`, and `compressionFormat` if there is any, settled. */
  settings: FormatSettings;
  /** Where it is a file in a zip archive. */
  entry?: ZipEntry;
  /** The stored bytes from `start`. */
  open(start: number): ByteReader;
}

/**
 * The records of an input that start in a range of its bytes. Unless `exact`, `start` may fall inside a record, and the
 * reader guesses where the next one starts.
 */
export interface Range {
  start: number;
  /** Absent for the rest of the input. */
  end?: number;
  exact: boolean;
}

export const WHOLE_INPUT: Range = { start: 0, exact: true };

/** What reading a part has come to so far. */
export interface PartReport {
  /** Where its first line was taken to start, and where the next part's does. Absent if none starts in its range. */
  covered?: { start: number; end: number };
  lines: number;
  /** Bytes of the stored input that have been used, for progress. */
  storedBytes: number;
  /** Why the input could not be read to its end. The records before the fault have been read. */
  error?: FileError;
  /** Sentences for the log, about what was guessed of the input. */
  remarks?: string[];
}

export interface Part {
  input: Input;
  range: Range;
  /** The reader keeps this up to date. */
  report: PartReport;
}

export function newPart(input: Input, range: Range = WHOLE_INPUT): Part {
  return { input, range, report: { lines: 0, storedBytes: 0 } };
}

export interface ReadOptions {
  engine: Engine;
  scratchPath: () => string;
  /** Interrupts a read that is one long call. */
  signal?: AbortSignal;
  /** Reading stops after this many records. */
  maxRecords?: number;
  /** About how much input makes a batch, and how much is read at a time. */
  batchBytes?: number;
  readBytes?: number;
}

export function readOptions({ engine, storage }: Stores, more: Partial<ReadOptions> = {}): ReadOptions {
  return { engine, scratchPath: () => storage.scratchPath(), ...more };
}

export interface SampledField extends Field {
  /** How many of the sample's records give it a value. */
  filled: number;
  /** Where it is text that spells times in another way than ISO 8601. */
  times?: SampledTimes;
  /** Where its numbers are all of a size that times have. */
  epoch?: Epoch;
  doubt?: Doubt;
}

export interface Sample {
  /** Those that could be parsed. */
  records: number;
  /** In the order in which the input has them. */
  fields: SampledField[];
  /** What the inputs seem to write where a number or a time is missing. They are values until the job says otherwise. */
  nullMarkers?: string[];
}

/** Turns bytes into records. A bad record is a flaw in its batch, and a bad file an error in its part's report. */
export interface Format {
  /** Runs when a job is posted, and throws a 400 for settings that no file could be read with. */
  check?(settings: FormatSettings): void;

  /** Whether ranges of this input can be read apart from each other. */
  canSplit(input: Input): Promise<boolean>;

  /** The input's settings, with what would be guessed from its content filled in. May throw `FileError`. */
  guessSettings?(input: Input): Promise<FormatSettings>;

  /** The fields of the first records and their types. `known` has the names that the job already uses. */
  sample(inputs: Input[], known: string[], options: ReadOptions): Promise<Sample>;

  /** Reads the parts in order. A batch may span several. */
  read(parts: Part[], fields: FieldSet, options: ReadOptions): AsyncIterable<RecordBatch>;
}
