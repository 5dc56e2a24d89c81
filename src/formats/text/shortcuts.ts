import type { NumberVector } from "../../engine/columns/vectors.js";

// Each function stores a token whose meaning is beyond doubt, such as plain digits, and gives true. It never rejects:
// whatever it does not recognise goes to `convert`, which alone decides. A property test holds the two together.

const MINUS = 0x2d;
const ZERO = 0x30;
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
const WITH_EXPONENT = /^-?\d+(\.\d+)?[eE][-+]?\d{1,3}$/;
const DAYS_BEFORE_MONTH = [0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const DAYS_TO_1970 = 719_162;

/** The value of up to nine digits, or -1. */
function digits(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let position = start; position < end; position++) {
    const digit = bytes[position]! - ZERO;
    if (digit >>> 0 > 9) return -1;
    value = (Math.imul(value, 10) + digit) | 0;
  }
  return value;
}

/** The value of two digits, or a number too large for any part of a date. */
function pair(bytes: Uint8Array, at: number): number {
  const tens = bytes[at]! - ZERO;
  const ones = bytes[at + 1]! - ZERO;
  return tens >>> 0 > 9 || ones >>> 0 > 9 ? 10_000 : tens * 10 + ones;
}

export function plainLong(bytes: Uint8Array, start: number, end: number, vector: NumberVector, row: number): boolean {
  const negative = bytes[start] === MINUS;
  if (negative) start++;
  if (end - start > 9) return plainLargeLong(bytes, start, end, negative ? -1 : 1, vector, row);
  const size = digits(bytes, start, end);
  if (size < 0 || start === end) return false;
  const value = negative ? (0 - size) | 0 : size;
  vector.words[row * 2] = value;
  vector.words[row * 2 + 1] = value >> 31;
  vector.valid[row] = 1;
  return true;
}

function plainLargeLong(
  bytes: Uint8Array,
  start: number,
  end: number,
  sign: number,
  vector: NumberVector,
  row: number,
): boolean {
  if (end - start > 19) return false;
  const middle = Math.max(start, end - 18);
  const top = digits(bytes, start, middle);
  const high = digits(bytes, middle, end - 9);
  const low = digits(bytes, end - 9, end);
  const billions = top * 1e9 + high;
  if ((top | high | low) < 0 || billions >= 9_223_372_036) return false;
  vector.setScaled(row, sign * billions, 1e9, sign * low);
  return true;
}

export function plainDouble(
  bytes: Buffer,
  start: number,
  end: number,
  vector: NumberVector,
  row: number,
  point: number,
): boolean {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let mantissa = 0;
  let pointAt = -1;
  for (let position = first; position < end; position++) {
    const digit = bytes[position]! - ZERO;
    if (digit >>> 0 <= 9) mantissa = mantissa * 10 + digit;
    else if (digit === point - ZERO && pointAt < 0) pointAt = position;
    else return point === 0x2e && plainExponent(bytes.toString("latin1", start, end), vector, row);
  }
  if (first === end || pointAt === first || pointAt === end - 1) return false;
  const places = pointAt < 0 ? 0 : end - 1 - pointAt;
  if (mantissa >= 2 ** 53 || places > 22) {
    // A whole number this large may not survive as a double, which matters where the type was inferred.
    if (pointAt < 0) return false;
    const text = bytes.toString("latin1", start, end);
    return setRounded(Number(point === 0x2e ? text : text.replace(String.fromCharCode(point), ".")), vector, row);
  }
  // Both operands are exact, so the one rounding is the right one.
  const size = mantissa / POWERS_OF_TEN[places]!;
  vector.doubles[row] = first === start ? size : -size;
  vector.valid[row] = 1;
  return vector.kind === "double" || size === 0 || isPlainFloat(vector, row);
}

function plainExponent(text: string, vector: NumberVector, row: number): boolean {
  return WITH_EXPONENT.test(text) && setRounded(Number(text), vector, row);
}

function setRounded(value: number, vector: NumberVector, row: number): boolean {
  vector.doubles[row] = value;
  vector.valid[row] = 1;
  return value !== 0 && Number.isFinite(value) && (vector.kind === "double" || isPlainFloat(vector, row));
}

/** Rounding twice, to a double and then to a float, can only go wrong where the double lies halfway between two floats. */
function isPlainFloat({ doubles, words }: NumberVector, row: number): boolean {
  const size = Math.abs(doubles[row]!);
  return size > 1e-37 && size < 1e38 && (words[row * 2]! & 0x1fffffff) !== 0x10000000;
}

export function plainBoolean(view: DataView, start: number, end: number, vector: NumberVector, row: number): boolean {
  const word = view.getInt32(start, true) | 0x20202020;
  const isTrue = end - start === 4 && word === 0x65757274;
  const isFalse = end - start === 5 && word === 0x736c6166 && (view.getUint8(start + 4) | 0x20) === 0x65;
  const digit = end - start === 1 ? view.getUint8(start) - ZERO : -1;
  if (!isTrue && !isFalse && digit !== 0 && digit !== 1) return false;
  vector.setInteger(row, isTrue || digit === 1 ? 1 : 0);
  return true;
}

/** `2025-01-31`, then optionally `T23:59:59`, a fraction, and `Z` or `+01:00`. */
export function plainTimestamp(
  bytes: Uint8Array,
  start: number,
  end: number,
  vector: NumberVector,
  row: number,
): boolean {
  const length = end - start;
  if ((length < 19 && length !== 10) || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return false;
  const year = pair(bytes, start) * 100 + pair(bytes, start + 2);
  const month = pair(bytes, start + 5);
  const day = pair(bytes, start + 8);
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1) return false;
  const leap = (year & 3) === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  const daysBefore = DAYS_BEFORE_MONTH[month]!;
  if (day > DAYS_BEFORE_MONTH[month + 1]! - daysBefore + (month === 2 ? leap : 0)) return false;
  const past = year - 1;
  const yearStart = past * 365 + (past >> 2) - ((past / 100) | 0) + ((past / 400) | 0) - DAYS_TO_1970;
  let seconds = (yearStart + daysBefore + (month > 2 ? leap : 0) + day - 1) * 86_400;
  let micros = 0;

  if (length > 10) {
    const separator = bytes[start + 10];
    if ((separator !== 0x54 && separator !== 0x20) || bytes[start + 13] !== 0x3a || bytes[start + 16] !== 0x3a)
      return false;
    const hour = pair(bytes, start + 11);
    const minute = pair(bytes, start + 14);
    const second = pair(bytes, start + 17);
    if (hour > 23 || minute > 59 || second > 59) return false;
    seconds += hour * 3600 + minute * 60 + second;

    const sign = length >= 25 ? bytes[end - 6] : 0;
    if (bytes[end - 1] === 0x5a) end--;
    else if ((sign === 0x2b || sign === MINUS) && bytes[end - 3] === 0x3a) {
      const hours = pair(bytes, end - 5);
      const minutes = pair(bytes, end - 2);
      if (hours > 14 || minutes > 59 || year === 1 || year === 9999) return false;
      seconds += (hours * 3600 + minutes * 60) * (sign === MINUS ? 1 : -1);
      end -= 6;
    }
    const places = end - start - 20;
    if (places >= 0) {
      const fraction = bytes[start + 19] === 0x2e && places >= 1 && places <= 9 ? digits(bytes, start + 20, end) : -1;
      if (fraction < 0) return false;
      micros = places <= 6 ? fraction * POWERS_OF_TEN[6 - places]! : Math.floor(fraction / POWERS_OF_TEN[places - 6]!);
    }
  }
  vector.setScaled(row, seconds, 1e6, micros);
  return true;
}
