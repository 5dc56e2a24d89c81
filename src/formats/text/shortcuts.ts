import type { NumberVector } from "../../engine/columns/vectors.js";

// Each function stores a token whose meaning is beyond doubt, such as plain digits, and gives true. It never rejects:
// whatever it does not recognise goes to `convert`, which alone decides. A property test holds the two together.

const MINUS = 0x2d;
const ZERO = 0x30;
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
const WITH_EXPONENT = /^-?\d+(\.\d+)?[eE][-+]?\d{1,3}$/;
const DAYS_BEFORE_MONTH = [0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const DAYS_TO_1970 = 719_162;
const MICROS_BY_PLACE = Int32Array.of(100_000, 10_000, 1000, 100, 10, 1, 0, 0, 0);
const NO_OFFSET = 1;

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

/** The value of the two digits in a word's low half, or a number too large for any part of a date. */
function pair(word: number): number {
  const both = (word & 0xffff) ^ 0x3030;
  return (((both + 0x7676) | both) & 0x8080) !== 0 ? 10_000 : (Math.imul(both & 0xff, 10) + (both >> 8)) | 0;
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
export function plainTimestamp(view: DataView, start: number, end: number, vector: NumberVector, row: number): boolean {
  const length = (end - start) | 0;
  if (length < 19 && length !== 10) return false;
  const yearWord = view.getInt32(start, true);
  const monthWord = view.getInt32((start + 4) | 0, true);
  const dayWord = view.getInt32((start + 8) | 0, true);
  if (yearWord !== lastMonth[0] || monthWord !== lastMonth[1]) {
    if (!readMonth(yearWord, monthWord)) return false;
  }
  const day = pair(dayWord);
  if (day < 1 || day > lastMonth[3]!) return false;
  let seconds = 0;
  let micros = 0;

  if (length > 10) {
    const separator = (dayWord >> 16) & 0xff;
    const hourWord = view.getInt32((start + 11) | 0, true);
    const minuteWord = view.getInt32((start + 14) | 0, true);
    const hour = pair(hourWord);
    const minute = pair(minuteWord);
    const second = pair(view.getUint16((start + 17) | 0, true));
    if ((separator !== 0x54 && separator !== 0x20) || hour > 23 || minute > 59 || second > 59) return false;
    if ((hourWord & 0xff0000) !== 0x3a0000 || (minuteWord & 0xff0000) !== 0x3a0000) return false;
    seconds = (Math.imul(hour, 3600) + Math.imul(minute, 60) + second) | 0;

    if (view.getUint8((end - 1) | 0) === 0x5a) end = (end - 1) | 0;
    else if (length >= 25 && view.getUint8((end - 3) | 0) === 0x3a) {
      const offset = readOffset(view, (end -= 6));
      // It could take a time of the year 0001 or 9999 out of range.
      if (offset === NO_OFFSET || yearWord === 0x31303030 || yearWord === 0x39393939) return false;
      seconds -= offset;
    }
    const places = (end - start - 20) | 0;
    if (places >= 0) {
      if (places === 0 || places > 9 || view.getUint8((start + 19) | 0) !== 0x2e) return false;
      for (let place = 0; place < places; place++) {
        const digit = view.getUint8((start + 20 + place) | 0) - ZERO;
        if (digit >>> 0 > 9) return false;
        micros = (micros + Math.imul(digit, MICROS_BY_PLACE[place]!)) | 0;
      }
    }
  }
  vector.setScaled(row, (lastMonth[2]! + day) * 86_400 + seconds, 1e6, micros);
  return true;
}

/** The month that was read last, which times mostly share: its two words, the day before its first, and its length. */
const lastMonth = Int32Array.of(0x30373931, 0x2d31302d, -1, 31);

/** From `2025` and `-01-`. */
function readMonth(yearWord: number, monthWord: number): boolean {
  const year = pair(yearWord) * 100 + pair(yearWord >> 16);
  const month = pair(monthWord >> 8);
  if ((monthWord & 0xff0000ff) !== 0x2d00002d || year < 1 || year > 9999 || month < 1 || month > 12) return false;
  const leap = (year & 3) === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  const past = year - 1;
  const yearStart = past * 365 + (past >> 2) - ((past / 100) | 0) + ((past / 400) | 0) - DAYS_TO_1970;
  lastMonth[0] = yearWord;
  lastMonth[1] = monthWord;
  lastMonth[2] = yearStart + DAYS_BEFORE_MONTH[month]! + (month > 2 ? leap : 0) - 1;
  lastMonth[3] = DAYS_BEFORE_MONTH[month + 1]! - DAYS_BEFORE_MONTH[month]! + (month === 2 ? leap : 0);
  return true;
}

/** `+01:00`, in seconds. */
function readOffset(view: DataView, at: number): number {
  const sign = view.getUint8(at);
  const hours = pair(view.getUint16(at + 1, true));
  const minutes = pair(view.getUint16(at + 4, true));
  if ((sign !== 0x2b && sign !== MINUS) || hours > 14 || minutes > 59) return NO_OFFSET;
  return ((hours * 3600 + minutes * 60) * (sign === MINUS ? -1 : 1)) | 0;
}
