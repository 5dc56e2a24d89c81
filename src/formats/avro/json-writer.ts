import { isUtf8 } from "node:buffer";
import { LIMITS } from "../../contract/limits.js";
import { KEPT_OF_OVERSIZED } from "../text/tokens.js";
import { DatumError } from "./cursor.js";

const [QUOTE, BACKSLASH, MINUS, POINT, ZERO] = [0x22, 0x5c, 0x2d, 0x2e, 0x30];
const ESCAPES = Array.from({ length: 256 }, (_, byte) =>
  byte < 0x80 ? JSON.stringify(String.fromCharCode(byte)).slice(1, -1) : `\\udc${byte.toString(16)}`,
);

/** Nulls take no bytes, so a few bytes can claim any number of them. Writing gives up at this many times the limit. */
const MOST_OVERFLOWS = 32;

/** Builds the JSON text of one record after another, in one buffer. */
export class JsonWriter {
  bytes: Buffer = Buffer.allocUnsafe(4096);
  length = 0;
  #overflows = 0;

  /** The record is over the limit, so only its start is kept. */
  get oversized(): boolean {
    return this.#overflows > 0 || this.length > LIMITS.recordBytes;
  }

  /** Valid until the next record is begun. */
  get text(): Uint8Array {
    return new Uint8Array(this.bytes.buffer, this.bytes.byteOffset, this.oversized ? KEPT_OF_OVERSIZED : this.length);
  }

  begin(): void {
    this.length = this.#overflows = 0;
  }

  byte(byte: number): void {
    this.#reserve(1);
    this.bytes[this.length++] = byte;
  }

  copy(source: Uint8Array): void {
    this.#reserve(source.length);
    const { bytes, length } = this;
    for (let index = 0; index < source.length; index++) bytes[length + index] = source[index]!;
    this.length += source.length;
  }

  ascii(text: string): void {
    this.#reserve(text.length);
    const { bytes, length } = this;
    for (let index = 0; index < text.length; index++) bytes[length + index] = text.charCodeAt(index);
    this.length += text.length;
  }

  /** Exactly `width` digits of a number below 2^31. */
  digits(value: number, width: number): void {
    this.#reserve(width);
    const { bytes, length } = this;
    for (let at = length + width - 1, rest = value | 0; at >= length; at--) {
      const tens = (rest / 10) | 0;
      bytes[at] = ZERO + rest - tens * 10;
      rest = tens;
    }
    this.length += width;
  }

  integer(value: number | bigint): void {
    if (typeof value === "bigint" || Math.abs(value) >= 2 ** 31) return this.ascii(String(value));
    if (value < 0) this.byte(MINUS);
    const size = Math.abs(value);
    let width = 1;
    for (let limit = 10; size >= limit; limit *= 10) width++;
    this.digits(size, width);
  }

  floating(value: number, single: boolean): void {
    const size = Math.abs(value);
    const units = Math.round(size * 10_000);
    // Most numbers are short decimals, and V8 is slow to find that out.
    if (single ? size < 1000 && Math.fround(units / 10_000) === size : size < 2e9 && units / 10_000 === size) {
      if (value < 0 || Object.is(value, -0)) this.byte(MINUS);
      const whole = Math.floor(units / 10_000);
      this.integer(whole);
      this.byte(POINT);
      this.digits(units - whole * 10_000, 4);
      for (let zeros = 0; zeros < 3 && this.bytes[this.length - 1] === ZERO; zeros++) this.length--;
    } else this.ascii(floatingJson(value, single));
  }

  /** If it is not UTF-8, each byte beyond ASCII is kept as half of a surrogate pair, which the JSON decoder refuses. */
  string(source: Buffer, start: number, end: number): void {
    // No more is needed to put the record over the limit.
    end = Math.min(end, start + LIMITS.recordBytes);
    this.#reserve(end - start + 2);
    const { bytes } = this;
    let [at, seen] = [this.length, 0];
    bytes[at++] = QUOTE;
    for (let position = start; position < end; position++) {
      const byte = source[position]!;
      if (byte < 0x20 || byte === QUOTE || byte === BACKSLASH) return this.#escaped(source.subarray(start, end));
      seen |= bytes[at++] = byte;
    }
    if (seen >= 0x80 && !isUtf8(source.subarray(start, end))) return this.#escaped(source.subarray(start, end));
    bytes[at++] = QUOTE;
    this.length = at;
  }

  #escaped(text: Buffer): void {
    const valid = isUtf8(text);
    this.byte(QUOTE);
    for (const byte of text) {
      if (valid && byte >= 0x80) this.byte(byte);
      else this.ascii(ESCAPES[byte]!);
    }
    this.byte(QUOTE);
  }

  #reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.#grow(count);
  }

  #grow(count: number): void {
    if (this.length > LIMITS.recordBytes) {
      if (++this.#overflows > MOST_OVERFLOWS) throw new DatumError("a record has no end");
      this.length = KEPT_OF_OVERSIZED;
    }
    if (this.length + count <= this.bytes.length) return;
    const larger = Buffer.allocUnsafe(Math.max(this.length + count, this.bytes.length * 2));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
  }
}

/** The fewest digits that give the number back. JSON has no NaN or infinities, so they become strings. */
export function floatingJson(value: number, single: boolean): string {
  if (!Number.isFinite(value)) return `"${value}"`;
  return String(single ? shortestFloat(value) : value).replace(/^-?\d+$/, "$&.0");
}

function shortestFloat(value: number): number {
  for (let digits = 6; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
}
