import { LIMITS } from "../../contract/limits.js";
import { Rewindable } from "../byte-readers.js";
import type { Part, ReadOptions } from "../format.js";
import { BATCH_BYTES, type TextBatch, type TextSpan } from "./text-batch.js";
import { counted, openText, type TextFile } from "./text-file.js";
import { INCOMPLETE, KEPT_OF_OVERSIZED, TOO_LARGE, type Tokenizer } from "./tokens.js";

const READ_BYTES = 256 * 1024;

/** A run that takes no record has wasted its look at one, so after each miss more records go by before the next try. */
const MOST_PAUSE = 64;

/** The bytes that are in a batch's window but not yet read as records. */
interface Pending {
  start: number;
  end: number;
  /** Nothing follows them in the input. */
  final: boolean;
  /** The input's last line had no end, so one was added. */
  padded: boolean;
}

/** Feeds the records of one part of a text input into batches. */
export class PartReader {
  /** How far the text has been used: in UTF-8, and in the input's own encoding. */
  #position: number;
  #byteOffset: number;
  #records = 0;
  #line: number;
  /** What to pass over before the next record: so many bytes, or the rest of a line. */
  #skip: number | "guessed line" | "oversized line";

  static async open(part: Part, index: number, options: ReadOptions): Promise<PartReader> {
    const { input, range, report } = part;
    const file = await openText(input, range.start === 0 ? report : undefined);
    if (range.start === 0 && file.opening.remarks.length > 0) report.remarks = file.opening.remarks;
    if (range.start === 0) return new PartReader(part, index, options, file, 0);
    await file.text.close();
    // A guess starts one byte early, to see whether its first byte starts a line.
    const { start } = file.opening;
    const from = range.exact || range.start <= start ? Math.max(range.start, start) : range.start - 1;
    return new PartReader(
      part,
      index,
      options,
      { ...file, text: new Rewindable(counted(input.open(from), report)) },
      from,
    );
  }

  private constructor(
    readonly part: Part,
    readonly index: number,
    readonly options: ReadOptions,
    readonly file: TextFile,
    from: number,
  ) {
    const first = part.range.start === 0;
    this.#position = this.#byteOffset = from;
    this.#line = first ? file.opening.line : 1;
    this.#skip = first ? file.opening.start : from < part.range.start ? "guessed line" : 0;
    if (this.#skip !== "guessed line") part.report.covered = { start: from, end: from };
  }

  /** Adds records to `batch`, and gives true once the part has no more. */
  async fill(batch: TextBatch): Promise<boolean> {
    const tokenizer = this.file.opening.tokenizer(batch);
    const pending: Pending = { start: batch.used, end: batch.used, final: false, padded: false };
    const skipped = await this.#passOver(batch, tokenizer);
    if (skipped === undefined) return true;

    const [spanStart, firstRecord] = [batch.used, batch.count];
    const stop = spanStart + (this.part.range.end ?? Infinity) - this.#position;
    const fullAt = this.options.batchBytes ?? BATCH_BYTES;
    batch.line = this.#line;
    batch.mayDecline = true;
    batch.spelling = this.file.opening.layout;
    try {
      while (pending.start < stop && !batch.full && this.#skip === 0) {
        if (!pending.final) await this.#readMore(batch, pending, tokenizer);
        this.#tokenize(batch, pending, tokenizer, Math.min(stop, fullAt));
        batch.full ||= pending.start >= fullAt;
        if (!pending.final || pending.start < pending.end) continue;
        tokenizer.finish?.();
        return true;
      }
      return pending.start >= stop && this.#skip === 0;
    } finally {
      batch.endBlock();
      const end = pending.end - Number(pending.padded);
      this.file.text.unread(batch.window.bytes.subarray(pending.start, end));
      batch.spans.push(this.#closeSpan(batch, spanStart, Math.min(pending.start, end), firstRecord, skipped));
      batch.used = pending.start;
    }
  }

  async #readMore({ window: { bytes } }: TextBatch, pending: Pending, { lineEnd }: Tokenizer): Promise<void> {
    const count = await this.file.text.read(
      bytes.subarray(pending.end, pending.end + (this.options.readBytes ?? READ_BYTES)),
    );
    pending.end += count;
    pending.final = count === 0;
    pending.padded =
      pending.final && lineEnd !== undefined && pending.end > pending.start && bytes[pending.end - 1] !== lineEnd;
    if (pending.padded) bytes[pending.end++] = lineEnd!;
    bytes[pending.end] = 0;
  }

  #tokenize(batch: TextBatch, pending: Pending, tokenizer: Tokenizer, stop: number): void {
    const { lineEnd } = tokenizer;
    const { start, end, final } = pending;
    const limit =
      lineEnd === undefined ? end : start + batch.window.bytes.subarray(start, end).lastIndexOf(lineEnd) + 1;
    const last = Math.min(limit, stop);
    const mayRun = tokenizer.run !== undefined && limit - start <= LIMITS.recordBytes;
    let [misses, pause] = [0, 0];
    while (pending.start < last && !batch.full) {
      if (mayRun && --pause < 0) {
        const { room } = batch;
        const count = room > 0 ? tokenizer.run!(batch, pending.start, last, room) : 0;
        if (count > 0) pending.start = batch.endLines(pending.start, count);
        misses = count > 0 ? 0 : misses + 1;
        pause = Math.min(MOST_PAUSE, misses * misses - 1);
        if (count > 0 && (count === room || pending.start >= last)) continue;
      }
      const hopeless = lineEnd !== undefined && end - pending.start > LIMITS.recordBytes + 2;
      const { line } = batch;
      const next = tokenizer.next(batch, pending.start, limit, final || hopeless);
      if (batch.declined) batch.line = line;
      if (next === INCOMPLETE || batch.declined) return;
      pending.start = next;
    }
    if (pending.start === limit && limit < stop && !batch.full && end - limit > LIMITS.recordBytes + 2) {
      batch.endRecord(limit, (pending.start = limit + KEPT_OF_OVERSIZED), TOO_LARGE);
      batch.line++;
      this.#skip = "oversized line";
    }
  }

  /** Gives how many of the input's bytes were passed over and are this part's: or undefined if no line starts in it. */
  async #passOver(batch: TextBatch, { lineEnd }: Tokenizer): Promise<number | undefined> {
    const { text, opening } = this.file;
    const { range, report } = this.part;
    const guessing = this.#skip === "guessed line";
    const findStart = (guessing && opening.guessStart) || ((bytes: Buffer): number => bytes.indexOf(lineEnd!) + 1);
    const before = this.#byteOffset;
    const free = batch.window.bytes.subarray(batch.used, batch.used + READ_BYTES);
    while (this.#skip !== 0) {
      const count = await text.read(free);
      const wanted = typeof this.#skip === "number" ? this.#skip : findStart(free.subarray(0, count)) || Infinity;
      const passed = Math.min(wanted, count);
      text.unread(free.subarray(passed, count));
      this.#advance(free, 0, passed);
      if (guessing && (count === 0 || this.#position >= (range.end ?? Infinity))) return undefined;
      if (passed === wanted || count === 0) this.#skip = 0;
      else if (typeof this.#skip === "number") this.#skip -= passed;
    }
    if (guessing) report.covered = { start: this.#position, end: this.#position };
    return guessing ? 0 : this.#byteOffset - before;
  }

  /** Moves past some text, and gives the input's own bytes for it if they are others. */
  #advance(bytes: Buffer, start: number, end: number): Buffer | undefined {
    const { transcoder } = this.file;
    const length = transcoder?.measure(bytes, start, end) ?? end - start;
    this.#position += end - start;
    this.#byteOffset += length;
    return transcoder?.claim(length);
  }

  #closeSpan(batch: TextBatch, start: number, end: number, from: number, skipped: number): TextSpan {
    const { transcoder, opening } = this.file;
    const { bytes } = batch.window;
    const { input, report } = this.part;
    const layout = JSON.stringify(opening.layout);
    const [byteOffset, firstNumber] = [this.#byteOffset, this.#records + 1 - from];
    const original = this.#advance(bytes, start, end);
    this.#records += batch.count - from;
    this.#line = batch.line;
    report.lines = batch.line - 1;
    report.covered!.end = this.#position;

    let [measuredTo, measured] = [start, 0];
    const locate: TextSpan["locate"] = (record) => {
      const recordStart = batch.starts[record]!;
      if (recordStart < measuredTo) [measuredTo, measured] = [start, 0];
      measured += transcoder?.measure(bytes, measuredTo, recordStart) ?? recordStart - measuredTo;
      measuredTo = recordStart;
      const raw = original?.subarray(measured, measured + transcoder!.measure(bytes, recordStart, batch.ends[record]!));
      return {
        sourceName: input.name,
        layout,
        raw: raw ?? batch.bytesOf(record),
        recordNumber: firstNumber + record,
        lineNumber: batch.lines[record],
        byteOffset: byteOffset + measured,
      };
    };
    const size = this.#byteOffset - byteOffset + skipped;
    return {
      part: this.index,
      from,
      to: batch.count,
      byteOffset: byteOffset - skipped,
      bytes: size,
      layout: opening.layout,
      locate,
    };
  }
}
