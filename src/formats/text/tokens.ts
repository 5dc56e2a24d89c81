import { LIMITS } from "../../contract/limits.js";
import type { Bytes } from "../../engine/columns/memory.js";
import type { Flaw } from "../batch.js";

// The decoders' inner loops write `| 0` after sums and parameters. V8 then keeps them as bare integers and checks none
// for overflow, which makes those loops about a fifth quicker.

/** Records are tokenized this many at a time, so that their bytes are still in the cache when columns are made. */
export const BLOCK_RECORDS = 125;

/** Each slot has a start and a shape (length and kind) for each record of the block, and then room for their digits. */
export const SLOT_STRIDE = BLOCK_RECORDS * 4;
export const DIGITS_AT = BLOCK_RECORDS * 2;

/** The kinds of token. The first two have no length, and a string's token leaves out its quotes. */
export const MISSING = 0;
export const NULL = 1;
export const CELL = 2;
export const ESCAPED_CELL = 3;
export const JSON_SCALAR = 4;
export const JSON_NESTED = 5;
export const JSON_STRING = 6;
export const JSON_ESCAPED = 7;
export const KIND_MASK = 7;
/** Beside the kind: `scanDigits` has read the whole token. */
export const HAS_DIGITS = 8;
export const KIND_BITS = 4;

/** `ESCAPED_CELL` and `JSON_ESCAPED` are the kinds that have both of these bits. */
export function isEscaped(shape: number): boolean {
  return (shape & 3) === 3;
}

export const LF = 0x0a;
export const CR = 0x0d;

/** How much of an oversized record its reject keeps. */
export const KEPT_OF_OVERSIZED = 1024 * 1024;

export const TOO_LARGE: Flaw = {
  code: "RecordTooLarge",
  message: `The record is longer than the limit of ${LIMITS.recordBytes / 2 ** 20} MB. Only its first megabyte is kept. Check the file's format and line ends.`,
};

/** Where a tokenizer puts what it finds. */
export interface TokenSink {
  /** The bytes being read. A zero follows the last of them. */
  readonly window: Bytes;
  /** The current record's value for `slot` is at `slot * SLOT_STRIDE + cursor`: its start, then its shape. */
  readonly tokens: Int32Array;
  readonly cursor: number;
  /** The line on which the next record would start. The tokenizer moves it on. */
  line: number;
  /** Where `Tokenizer.run` notes the position of each record's line end. */
  readonly lineEnds: Int32Array;

  /** The slot for a field that the input has. */
  slotFor(name: string): number;
  /** Ends the current record. With a flaw, its tokens are forgotten. */
  endRecord(start: number, end: number, flaw?: Flaw): void;
  /** Forgets the tokens of a record that turned out to be incomplete, or to be no record. */
  abandonRecord(): void;
}

export const INCOMPLETE = -1;

/** Frames records and locates their fields. It converts nothing. */
export interface Tokenizer {
  /** The byte that ends a line, where records end with lines. `limit` then always follows one. */
  readonly lineEnd: number | undefined;

  /**
   * Reads the record, or the blank, at `start` and gives the position after it: or `INCOMPLETE` if that lies beyond
   * `limit` and there is more to come.
   */
  next(sink: TokenSink, start: number, limit: number, final: boolean): number;

  /**
   * Reads up to `most` records that start before `stop`, for as long as each is one sound line of the plainest kind, and
   * gives their number. It ends none of them: their tokens follow each other from the sink's cursor on.
   */
  run?(sink: TokenSink, start: number, stop: number, most: number): number;

  /** Reads these bytes as exactly one record, whatever line ends they hold. `MESSAGE_END` follows them. */
  whole(sink: TokenSink, start: number, end: number): void;

  /** Called after an input's last byte. Throws `FileError` if the input cannot end here. */
  finish?(): void;
}

/** A byte that UTF-8 never uses, to stand in for a line end, and the zero that stops any scan. */
export const MESSAGE_END = [0xff, 0] as const;

/**
 * Passes over a short number such as `-12.50`, and notes for `token` its digits as one integer and how many follow
 * `point`. Finding a number's end takes a look at each digit, so this saves a second one. Gives -1 for anything else.
 */
export function scanDigits(view: DataView, start: number, point: number, tokens: Int32Array, token: number): number {
  let digit = view.getUint8(start) - 0x30;
  const negative = digit === 0x2d - 0x30;
  if (negative) digit = view.getUint8(++start) - 0x30;
  if (digit >>> 0 > 9) return -1;
  let value = digit;
  let position = (start + 1) | 0;
  if (value === 0) digit = view.getUint8(position) - 0x30;
  else
    for (; (digit = view.getUint8(position) - 0x30) >>> 0 < 10; position = (position + 1) | 0)
      value = (Math.imul(value, 10) + digit) | 0;
  let places = 0;
  if (digit + 0x30 === point) {
    const first = (position = (position + 1) | 0);
    for (; (digit = view.getUint8(position) - 0x30) >>> 0 < 10; position = (position + 1) | 0)
      value = (Math.imul(value, 10) + digit) | 0;
    if ((places = (position - first) | 0) === 0) return -1;
  }
  if (((position - start) | 0) > 9 || digit >>> 0 < 10 || (negative && value === 0)) return -1;
  tokens[(token + DIGITS_AT) | 0] = negative ? -value | 0 : value;
  tokens[(token + DIGITS_AT + 1) | 0] = places;
  return position;
}

const ONES = 0x01010101;
const HIGH_BITS = 0x80808080 | 0;

/** Four copies of a byte, to compare with a word of input. */
export function repeated(byte: number): number {
  return Math.imul(byte, ONES);
}

/** The index of the first byte of a word that has its high bit set in `marks`. */
export function firstMarked(marks: number): number {
  return (31 - Math.clz32(marks & -marks)) >> 3;
}

/** The position of the first byte at or after `position` that is one of two, each given `repeated`. It must exist. */
export function findEither(view: DataView, position: number, first: number, second: number): number {
  for (position |= 0; ; position = (position + 4) | 0) {
    const word = view.getInt32(position, true);
    const a = word ^ first;
    const b = word ^ second;
    const marks = (((a - ONES) & ~a) | ((b - ONES) & ~b)) & HIGH_BITS;
    if (marks !== 0) return (position + firstMarked(marks)) | 0;
  }
}

/** Copies a word at a time, up to and perhaps a little past the first `wanted` byte, given `repeated`. Gives its position, or `end`. */
export function copyUntil(
  from: DataView,
  position: number,
  wanted: number,
  to: DataView,
  at: number,
  end: number,
): number {
  for (; position < end; position += 4, at += 4) {
    const word = from.getInt32(position, true);
    to.setInt32(at, word, true);
    const marks = ((word ^ wanted) - ONES) & ~(word ^ wanted) & HIGH_BITS;
    if (marks !== 0) return Math.min(end, position + firstMarked(marks));
  }
  return end;
}

export function countBytes(bytes: Uint8Array, byte: number, start: number, end: number): number {
  let count = 0;
  for (let position = start; position < end; position++) if (bytes[position] === byte) count++;
  return count;
}

export function skipByteOrderMark(bytes: Uint8Array, position: number): number {
  return bytes[position] === 0xef && bytes[position + 1] === 0xbb && bytes[position + 2] === 0xbf
    ? position + 3
    : position;
}
