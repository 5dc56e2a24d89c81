import { counted } from "../../contract/counts.js";
import { LIMITS } from "../../contract/limits.js";
import type { Bytes } from "../../engine/columns/memory.js";
import type { Flaw } from "../batch.js";
import {
  CELL,
  copyUntil,
  CR,
  ESCAPED_CELL,
  findEither,
  INCOMPLETE,
  KIND_BITS,
  LF,
  MESSAGE_END,
  NULL,
  repeated,
  SLOT_STRIDE,
  type Tokenizer,
  type TokenSink,
} from "../text/tokens.js";
import { QuickCells } from "./quick-cells.js";

export interface Dialect {
  delimiter: string;
  /** One ASCII character, or none. */
  quote: string;
  lineEnd: "\n" | "\r";
  nullValues: string[];
  decimalSeparator: string;
  /** Spaces around a cell, outside its quotes, are no part of it. */
  trim: boolean;
  /** How many empty cells end each record. */
  trailingDelimiters: number;
}

const UNSOUND = -2;
const SPACE = 0x20;

/** A record that spans lines and has this many cells too many is a stray quote at work. Bounds how far it is followed. */
const MOST_EXTRA_CELLS = 64;

const UNCLOSED_QUOTE: Flaw = {
  code: "MalformedRecord",
  message:
    'A quoted field is not closed just before a delimiter or a line end. A quote inside one must be doubled ("").',
};

/** Delimited text. A quote opens a field only at its start. */
export class CsvTokenizer implements Tokenizer {
  readonly lineEnd: number;
  #delimiter: Buffer;
  #quote: number;
  #nulls: Buffer[];
  #quick: QuickCells | undefined;
  #trim: boolean;
  #trailing: number;
  /** By cell, where its slot's tokens start. */
  #slotStarts: Int32Array;

  /** What `#split` found, beside the record's end. */
  #cells = 0;
  #innerLines = 0;
  #blank = false;
  #overflows = false;
  #endsEmpty = false;

  /** `slots` has the slot of each cell of a record. Unless `ragged`, a record must have exactly those cells. */
  constructor(
    { delimiter, quote, lineEnd, nullValues, decimalSeparator, trim, trailingDelimiters }: Dialect,
    slots: Int32Array,
    readonly ragged: boolean = false,
  ) {
    this.lineEnd = lineEnd.charCodeAt(0);
    this.#delimiter = Buffer.from(delimiter);
    this.#quote = quote === "" ? -1 : quote.charCodeAt(0);
    this.#nulls = nullValues.map((text) => Buffer.from(text));
    this.#trim = trim;
    this.#trailing = trailingDelimiters;
    this.#slotStarts = slots.map((slot) => slot * SLOT_STRIDE);
    const isPlain = this.#delimiter.length === 1 && !trim && nullValues.length === 0;
    const couldBeDigits = /[-\d]/.test(delimiter + quote) || (delimiter + quote).includes(decimalSeparator);
    if (isPlain && !couldBeDigits) {
      this.#quick = new QuickCells(this.#delimiter[0]!, this.#quote, decimalSeparator.charCodeAt(0), this.#slotStarts);
    }
  }

  /** How many cells the last record had. */
  get cells(): number {
    return this.#cells;
  }

  next(sink: TokenSink, start: number, limit: number, final: boolean): number {
    const { bytes } = sink.window;
    const reach = Math.min(limit, start + LIMITS.recordBytes);
    let last = this.#split(sink, start, reach, this.lineEnd);
    if (last === INCOMPLETE && !final && reach === limit) {
      sink.abandonRecord();
      return INCOMPLETE;
    }
    const sound = last >= 0;
    if (!sound) last = bytes.indexOf(this.lineEnd, start);
    const end = last > start && bytes[last - 1] === CR ? last - 1 : last;
    if (sound && this.#blank) sink.abandonRecord();
    else sink.endRecord(start, end, sound ? this.#checkCount() : UNCLOSED_QUOTE);
    sink.line += sound ? 1 + this.#innerLines : 1;
    return last + 1;
  }

  run(sink: TokenSink, start: number, stop: number, most: number): number {
    if (!this.#quick || this.#trailing > 0 || this.#slotStarts.length === 0) return 0;
    this.#quick.run(sink, start, 0, this.lineEnd, stop, most);
    return this.#quick.records;
  }

  whole(sink: TokenSink, start: number, end: number): void {
    const { bytes } = sink.window;
    if (end > start && bytes[end - 1] === LF) bytes[--end] = MESSAGE_END[0];
    const last = this.#split(sink, start, end + 1, MESSAGE_END[0]);
    const flaw: Flaw | undefined =
      end === start
        ? { code: "MalformedRecord", message: "The record is empty." }
        : last < 0
          ? UNCLOSED_QUOTE
          : this.#checkCount();
    sink.endRecord(start, end, flaw);
  }

  #checkCount(): Flaw | undefined {
    const expected = this.#slotStarts.length;
    if (this.ragged) return undefined;
    // A record may do without the file's trailing delimiters, but an empty last cell is then one of them.
    const cells = this.#cells - (this.#endsEmpty ? Math.min(this.#trailing, this.#cells - 1) : 0);
    if (cells === expected && !this.#overflows) return undefined;
    const hint = cells >= expected ? " A value that holds the delimiter must be quoted." : "";
    const count = counted(cells === expected ? this.#cells : cells, "field");
    return { code: "WrongFieldCount", message: `The record has ${count}, but the header has ${expected}.${hint}` };
  }

  /** Tokenizes one record and gives the position of its line end. */
  #split(sink: TokenSink, position: number, reach: number, lineEnd: number): number {
    const { window, tokens, cursor } = sink;
    const { bytes, view } = window;
    const slotStarts = this.#slotStarts;
    const quote = this.#quote;
    const step = this.#delimiter.length;
    const delimiters = repeated(this.#delimiter[0]!);
    const lineEnds = repeated(lineEnd);
    const hasNulls = this.#nulls.length > 0;
    const trim = this.#trim;
    const quick = this.#quick;
    const start = position;
    let content = 0;
    this.#innerLines = 0;
    this.#overflows = false;

    for (let cell = 0; ; cell++) {
      if (quick && cell < slotStarts.length - 1) {
        const from = position;
        position = quick.run(sink, position, cell, lineEnd, 0, 0);
        content |= position - from - (quick.cell - cell);
        cell = quick.cell;
      }
      let end: number;
      let shape: number;
      if (trim) while (bytes[position] === SPACE) position++;
      if (bytes[position] === quote) {
        end = this.#findClosingQuote(sink, ++position, reach, lineEnd);
        if (end < 0) return end;
        shape = ((end - position) << KIND_BITS) | this.#quotedKind;
        content = -1;
        if (trim) while (bytes[end + 1] === SPACE) end++;
        end += bytes[end + 1] === CR && bytes[end + 2] === lineEnd ? 2 : 1;
        if (bytes[end] !== lineEnd && !this.#isDelimiter(bytes, end)) return UNSOUND;
        if (this.#innerLines > 0 && cell > slotStarts.length + MOST_EXTRA_CELLS) return UNSOUND;
      } else {
        end = findEither(view, position, delimiters, lineEnds);
        while (step > 1 && bytes[end] !== lineEnd && !this.#isDelimiter(bytes, end)) {
          end = findEither(view, end + 1, delimiters, lineEnds);
        }
        let length = end - position;
        if (bytes[end] === lineEnd && length > 0 && bytes[end - 1] === CR) length--;
        if (trim) while (length > 0 && bytes[position + length - 1] === SPACE) length--;
        shape =
          length === 0 || (hasNulls && isAmong(this.#nulls, bytes, position, length))
            ? NULL
            : (length << KIND_BITS) | CELL;
        content |= length;
      }
      if (cell < slotStarts.length) {
        const token = slotStarts[cell]! + cursor;
        tokens[token] = position;
        tokens[token + 1] = shape;
      } else this.#overflows ||= shape >> KIND_BITS > 0;
      if (bytes[end] === lineEnd) {
        this.#cells = cell + 1;
        this.#endsEmpty = shape >> KIND_BITS === 0;
        // Spreadsheets save an empty row as delimiters alone, and editors leave lines of spaces.
        this.#blank = content === 0 || (cell === 0 && slotStarts.length > 1 && isSpace(bytes, start, end));
        return end;
      }
      position = end + step;
    }
  }

  #quotedKind: number = CELL;

  #findClosingQuote({ window: { bytes, view } }: TokenSink, position: number, reach: number, lineEnd: number): number {
    const quotes = repeated(this.#quote);
    const lineEnds = repeated(lineEnd);
    this.#quotedKind = CELL;
    for (; position < reach; position++) {
      position = findEither(view, position, quotes, lineEnds);
      if (bytes[position] === lineEnd) this.#innerLines++;
      else if (position >= reach) break;
      else if (bytes[position + 1] !== this.#quote) return position;
      else {
        this.#quotedKind = ESCAPED_CELL;
        position++;
      }
    }
    return INCOMPLETE;
  }

  #isDelimiter(bytes: Uint8Array, position: number): boolean {
    const delimiter = this.#delimiter;
    for (let index = 0; index < delimiter.length; index++)
      if (bytes[position + index] !== delimiter[index]) return false;
    return true;
  }
}

function isAmong(texts: Buffer[], bytes: Buffer, start: number, length: number): boolean {
  return texts.some(
    (text) => text.length === length && text[0] === bytes[start] && text.compare(bytes, start, start + length) === 0,
  );
}

function isSpace(bytes: Uint8Array, start: number, end: number): boolean {
  while (start < end && (bytes[start] === SPACE || bytes[start] === 0x09 || bytes[start] === CR)) start++;
  return start === end;
}

/** Writes a quoted cell's text to `target`, each doubled quote once, and gives its length. */
export function unescapeCell(source: Bytes, start: number, end: number, target: Bytes): number {
  const quotes = repeated(source.bytes[end]!);
  let length = 0;
  for (let position = start; position < end;) {
    const mark = copyUntil(source.view, position, quotes, target.view, length, end);
    const kept = mark < end ? mark + 1 : end;
    length += kept - position;
    position = mark + 2;
  }
  return length;
}
