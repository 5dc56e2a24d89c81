import { LIMITS } from "../../contract/limits.js";
import type { Bytes } from "../../engine/columns/memory.js";
import { copyUntil, CR, firstMarked, LF, repeated } from "../text/tokens.js";

// Each `skip` function checks one piece of JSON and gives the position after it. Where the syntax is broken, it gives
// the position of the offending byte, inverted (`~position`), which is negative.

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const BACKSLASH = 0x5c;
export const OPEN_BRACKET = 0x5b;
export const CLOSE_BRACKET = 0x5d;
export const OPEN_BRACE = 0x7b;
export const CLOSE_BRACE = 0x7d;

const NULL_WORD = 0x6c6c756e;
const BACKSLASHES = repeated(BACKSLASH);
const TRUE_WORD = 0x65757274;
const FALS_WORD = 0x736c6166;
const SIMPLE_ESCAPES = new Map(
  [...'""\\\\//b\bf\fn\nr\rt\t'.matchAll(/../gs)].map(([pair]) => [pair.charCodeAt(0), pair.charCodeAt(1)]),
);
const ESCAPED = Uint8Array.from({ length: 256 }, (_, byte) => SIMPLE_ESCAPES.get(byte) ?? 0);
const HEX = Int8Array.from({ length: 256 }, (_, byte) =>
  "0123456789abcdef".indexOf(String.fromCharCode(byte).toLowerCase()),
);

/** `stop` is a line end that is not white space, or -1. */
export function skipSpace(bytes: Uint8Array, position: number, stop: number): number {
  for (; ; position++) {
    const byte = bytes[position]!;
    if (byte > 0x20 || byte === stop || (byte !== 0x20 && byte !== 0x09 && byte !== CR && byte !== LF)) return position;
  }
}

/** The position of the next quote, backslash or control character. */
export function findStringBreak(view: DataView, position: number): number {
  for (position |= 0; ; position = (position + 4) | 0) {
    const word = view.getInt32(position, true);
    // Flipping bit 1 swaps the quote with the space, so one comparison finds both quotes and control characters.
    const marks = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
    if (marks !== 0) return (position + firstMarked(marks)) | 0;
  }
}

/** From anywhere inside a string, though not inside an escape, to after its closing quote. */
export function skipStringRest({ bytes, view }: Bytes, position: number): number {
  for (;;) {
    position = findStringBreak(view, position);
    if (bytes[position] === QUOTE) return position + 1;
    if (bytes[position] !== BACKSLASH) return ~position;
    if (ESCAPED[bytes[position + 1]!] !== 0) position += 2;
    else if (bytes[position + 1] === 0x75 && readHex(bytes, position + 2) >= 0) position += 6;
    else return ~position;
  }
}

function skipNumber(bytes: Uint8Array, position: number): number {
  if (bytes[position] === 0x2d) position++;
  position = bytes[position] === 0x30 ? position + 1 : skipDigits(bytes, position);
  if (position < 0) return position;
  if (bytes[position] === 0x2e) {
    position = skipDigits(bytes, position + 1);
    if (position < 0) return position;
  }
  if ((bytes[position]! | 0x20) !== 0x65) return position;
  const sign = bytes[position + 1];
  return skipDigits(bytes, position + (sign === 0x2b || sign === 0x2d ? 2 : 1));
}

function skipDigits(bytes: Uint8Array, start: number): number {
  let position = start;
  while ((bytes[position]! - 0x30) >>> 0 < 10) position++;
  return position === start ? ~start : position;
}

/** `depth` counts the objects and arrays around the value. */
export function skipValue(window: Bytes, position: number, stop: number, depth: number): number {
  const first = window.bytes[position]!;
  if (first === QUOTE) return skipStringRest(window, position + 1);
  if (first <= 0x39) return skipNumber(window.bytes, position);
  if (first === OPEN_BRACE || first === OPEN_BRACKET) return skipNested(window, position, stop, depth + 1);
  return skipLiteral(window.view, position);
}

export function skipLiteral(view: DataView, position: number): number {
  const word = view.getInt32(position, true);
  if (word === NULL_WORD || word === TRUE_WORD) return position + 4;
  return word === FALS_WORD && view.getUint8(position + 4) === 0x65 ? position + 5 : ~position;
}

function skipNested(window: Bytes, position: number, stop: number, depth: number): number {
  if (depth > LIMITS.nesting) return ~position;
  const { bytes } = window;
  const close = bytes[position]! + 2;
  position = skipSpace(bytes, position + 1, stop);
  if (bytes[position] === close) return position + 1;
  for (;;) {
    if (close === CLOSE_BRACE) {
      position = bytes[position] === QUOTE ? skipStringRest(window, position + 1) : ~position;
      if (position < 0) return position;
      position = skipSpace(bytes, position, stop);
      if (bytes[position] !== COLON) return ~position;
      position = skipSpace(bytes, position + 1, stop);
    }
    position = skipValue(window, position, stop, depth);
    if (position < 0) return position;
    position = skipSpace(bytes, position, stop);
    if (bytes[position] === close) return position + 1;
    if (bytes[position] !== COMMA) return ~position;
    position = skipSpace(bytes, position + 1, stop);
  }
}

/** Negative unless there are four hexadecimal digits. */
function readHex(bytes: Uint8Array, at: number): number {
  return (HEX[bytes[at]!]! << 12) | (HEX[bytes[at + 1]!]! << 8) | (HEX[bytes[at + 2]!]! << 4) | HEX[bytes[at + 3]!]!;
}

/**
 * Writes the text of a checked string to `target` and gives its length: or -1 if it escapes half of a surrogate pair,
 * which is no character and has no form in UTF-8.
 */
export function unescapeString(
  { bytes, view }: Bytes,
  start: number,
  end: number,
  { bytes: target, view: targetView }: Bytes,
): number {
  let length = 0;
  for (let position = start; position < end;) {
    const escape = copyUntil(view, position, BACKSLASHES, targetView, length, end);
    length += escape - position;
    if (escape === end) break;
    position = escape + 2;
    if (bytes[escape + 1] !== 0x75) {
      target[length++] = ESCAPED[bytes[escape + 1]!]!;
      continue;
    }
    let code = readHex(bytes, position);
    position += 4;
    if (code >> 11 === 0x1b) {
      const low = bytes[position] === BACKSLASH && bytes[position + 1] === 0x75 ? readHex(bytes, position + 2) : 0;
      if (code >= 0xdc00 || low >> 10 !== 0x37) return -1;
      code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
      position += 6;
    }
    const trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    target[length++] = trailing === 0 ? code : (0xff80 >> trailing) | (code >> (6 * trailing));
    for (let shift = 6 * (trailing - 1); shift >= 0; shift -= 6) target[length++] = 0x80 | ((code >> shift) & 0x3f);
  }
  return length;
}
