/** The bytes are not what their schema says. Its message is a clause. */
export class DatumError extends Error {}

export const ENDS_EARLY = "it ends before its last value does";

/** Reads Avro's binary encoding, and never past the end. */
export class Cursor {
  position = 0;

  constructor(readonly bytes: Buffer) {}

  get left(): number {
    return this.bytes.length - this.position;
  }

  /** A bigint only if it is large. */
  long(): number | bigint {
    const { bytes } = this;
    let position = this.position;
    let byte = bytes[position++]!;
    const negative = byte & 1;
    let value = (byte & 0x7f) >> 1;
    for (let scale = 64; byte >= 0x80; scale *= 128) {
      byte = bytes[position++]!;
      value += (byte & 0x7f) * scale;
    }
    if (position > bytes.length) throw new DatumError(ENDS_EARLY);
    if (!(value < Number.MAX_SAFE_INTEGER)) return this.#large(position);
    this.position = position;
    return negative ? -value - 1 : value;
  }

  /** A length, a count or an index, from 0 to `most`. */
  size(most: number): number {
    const value = this.long();
    if (value < 0 || value > most) throw new DatumError(value < 0 ? "a length is negative" : "a size is out of range");
    return value as number;
  }

  /** Moves past so many bytes, and gives where they start. */
  skip(length: number): number {
    if (length > this.left) throw new DatumError(ENDS_EARLY);
    return (this.position += length) - length;
  }

  /** Bytes that are led by their length, unless it is given. */
  take(length: number = this.size(Number.MAX_SAFE_INTEGER)): Buffer {
    return this.bytes.subarray(this.skip(length), this.position);
  }

  /** How many items the next block of an array or a map has. */
  items(): number {
    const count = Number(this.long());
    if (count < 0) this.long();
    return Math.abs(count);
  }

  #large(end: number): bigint {
    const digits = this.take(end - this.position);
    if (digits.length > 10 || digits[9]! > 1) throw new DatumError("a number has more than 64 bits");
    const zigzag = digits.reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 0x7f), 0n);
    return (zigzag >> 1n) ^ -(zigzag & 1n);
  }
}
