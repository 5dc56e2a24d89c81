import { DatumError, type Cursor } from "./cursor.js";
import type { JsonWriter } from "./json-writer.js";
import type { Leaf } from "./schema.js";

/** Moves one value from Avro to JSON. */
export type Step = (input: Cursor, output: JsonWriter, depth: number) => void;

const [QUOTE, POINT, COLON, ZULU] = [0x22, 0x2e, 0x3a, 0x5a];
const DAY_NANOS = 86_400e9;
const UNIT_NANOS: Record<string, number> = { date: DAY_NANOS, millis: 1e6, micros: 1e3, nanos: 1 };
/** The calendar repeats every 400 years. */
const CYCLE_DAYS = 146_097;
const MOST_DECIMAL_BYTES = 512;
const MOST_CACHED_DAYS = 20_000;

export function leafStep(leaf: Leaf, binaryAsString: boolean): Step {
  switch (leaf.kind) {
    case "null":
      return (_, output) => output.ascii("null");
    case "boolean":
      return (input, output) => {
        const byte = input.bytes[input.skip(1)]!;
        if (byte > 1) throw new DatumError("a boolean is neither 0 nor 1");
        output.ascii(byte ? "true" : "false");
      };
    case "int":
    case "long":
      return leaf.logical ? timeStep(leaf.logical) : (input, output) => output.integer(input.long());
    case "float":
      return (input, output) => output.floating(input.bytes.readFloatLE(input.skip(4)), true);
    case "double":
      return (input, output) => output.floating(input.bytes.readDoubleLE(input.skip(8)), false);
    default:
      return leaf.kind === "string" || (binaryAsString && !leaf.logical) ? textStep(leaf.size) : bytesStep(leaf);
  }
}

export function textStep(size?: number): Step {
  return (input, output) =>
    output.string(input.bytes, input.skip(size ?? input.size(Number.MAX_SAFE_INTEGER)), input.position);
}

function bytesStep({ logical, size, scale = 0 }: Leaf): Step {
  const spell = (bytes: Buffer): string => {
    if (logical === "decimal") return decimalText(bytes, scale);
    if (logical === "uuid") return `"${bytes.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-")}"`;
    if (logical !== "duration") return `"${bytes.toString("base64")}"`;
    return `"P${bytes.readUInt32LE(0)}M${bytes.readUInt32LE(4)}DT${bytes.readUInt32LE(8) / 1000}S"`;
  };
  return (input, output) => output.ascii(spell(input.take(size)));
}

/** A big-endian integer in two's complement, with `scale` of its digits after the point. */
export function decimalText(bytes: Buffer, scale: number): string {
  if (bytes.length > MOST_DECIMAL_BYTES) throw new DatumError("a decimal is longer than any precision");
  const short = bytes.length > 0 && bytes.length <= 6;
  const value = short
    ? bytes.readIntBE(0, bytes.length)
    : BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString("hex")}`));
  if (scale === 0) return String(value);
  const digits = String(value < 0 ? -value : value).padStart(scale + 1, "0");
  return `${value < 0 ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** Any instant is written exactly. Whether a timestamp can hold it is for the conversion to say. */
function timeStep(logical: string): Step {
  const unit = UNIT_NANOS[logical.split("-").at(-1)!]!;
  const perDay = DAY_NANOS / unit;
  const isInstant = !logical.startsWith("time-");
  const dates = new Map<number, Buffer>();
  return (input, output) => {
    const value = input.long();
    const remainder = typeof value === "bigint" ? Number(value % BigInt(perDay)) : value % perDay;
    const whole = typeof value === "bigint" ? Number(value / BigInt(perDay)) : (value - remainder) / perDay;
    const days = remainder < 0 ? whole - 1 : whole;
    // A time of day that is outside a day stays the number that it is.
    if (!isInstant && days !== 0) return output.integer(value);
    output.byte(QUOTE);
    if (isInstant) {
      if (dates.size > MOST_CACHED_DAYS) dates.clear();
      output.copy(dates.get(days) ?? dates.set(days, dateText(days)).get(days)!);
    }
    writeClock(output, (remainder < 0 ? remainder + perDay : remainder) * unit);
    if (isInstant) output.byte(ZULU);
    output.byte(QUOTE);
  };
}

function dateText(days: number): Buffer {
  const cycles = Math.floor(days / CYCLE_DAYS);
  const date = new Date((days - cycles * CYCLE_DAYS) * 86_400_000);
  const year = date.getUTCFullYear() + cycles * 400;
  const sign = year < 0 ? "-" : year > 9999 ? "+" : "";
  return Buffer.from(sign + String(Math.abs(year)).padStart(sign ? 6 : 4, "0") + date.toISOString().slice(4, 11));
}

/** With three, six or nine digits after the seconds. */
function writeClock(output: JsonWriter, nanos: number): void {
  const seconds = Math.floor(nanos / 1e9);
  const fraction = (nanos - seconds * 1e9) | 0;
  output.digits(seconds / 3600, 2);
  output.byte(COLON);
  output.digits(((seconds / 60) | 0) % 60, 2);
  output.byte(COLON);
  output.digits(seconds % 60, 2);
  output.byte(POINT);
  output.digits(fraction, 9);
  output.length -= fraction % 1e6 === 0 ? 6 : fraction % 1000 === 0 ? 3 : 0;
}
