import { copyBytes, type Bytes, type Memory } from "../columns/memory.js";
import { varint } from "./thrift.js";

/** The body of one page, in Parquet's encodings. It is reused from page to page. */
export class PageBuffer {
  length = 0;
  #data: Bytes;

  constructor(readonly memory: Memory) {
    this.#data = memory.bytes(1000);
  }

  /** Valid until the next write. */
  take(): Buffer {
    const body = this.#data.bytes.subarray(0, this.length);
    this.length = 0;
    return body;
  }

  /** Makes room for `size` more bytes. */
  reserve(size: number): Bytes {
    if (this.length + size > this.#data.capacity) {
      this.#data = this.memory.bytes((this.length + size) * 2, this.#data, this.length);
    }
    return this.#data;
  }

  write(bytes: ArrayLike<number>): void {
    this.reserve(bytes.length).bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  copy(source: Bytes, start: number, end: number): void {
    copyBytes(source, start, end, this.reserve(end - start), this.length);
    this.length += end - start;
  }

  /** Packs the first `count` values, less `base`, in `width` bits each, lowest bit first, and pads them with zeros to a multiple of eight. */
  pack(values: Int32Array, base: number, count: number, width: number): void {
    const size = ((count + 7) >> 3) * width;
    const { bytes, view } = this.reserve(size);
    const at = packBits(values, base, count, width, view, this.length);
    this.length += size;
    if (at + 4 < this.length) bytes.fill(0, at + 4, this.length);
  }

  /** The hybrid of run lengths and bit packing, as a single run of either kind. */
  hybrid(values: Int32Array, count: number, width: number): void {
    if (areEqual(values, count)) return this.run(values[0]!, count, width);
    this.write(varint(((count + 7) >> 3) * 2 + 1));
    this.pack(values, 0, count, width);
  }

  /** Places in a dictionary of so many `entries`. */
  indices(values: Int32Array, count: number, entries: number): void {
    const width = Math.max(1, 32 - Math.clz32(entries - 1));
    this.write([width]);
    if (count > 0) this.hybrid(values, count, width);
  }

  run(value: number, count: number, width: number): void {
    this.write(varint(count * 2));
    this.write([value, value >>> 8, value >>> 16, value >>> 24].slice(0, (width + 7) >> 3));
  }

  /** Whatever `write` adds, led by its length. */
  withLength(write: () => void): void {
    const at = this.length;
    this.write([0, 0, 0, 0]);
    write();
    this.#data.view.setInt32(at, this.length - at - 4, true);
  }
}

function areEqual(values: Int32Array, count: number): boolean {
  for (let index = 1; index < count; index++) if (values[index] !== values[0]) return false;
  return true;
}

/** Gives the position of the last word that it writes. */
function packBits(values: Int32Array, base: number, count: number, width: number, view: DataView, at: number): number {
  let word = 0;
  let used = 0;
  at |= 0;
  base |= 0;
  width |= 0;
  for (let index = 0; index < (count | 0); index++) {
    const value = (values[index]! - base) | 0;
    word |= value << used;
    used = (used + width) | 0;
    if (used < 32) continue;
    view.setInt32(at, word, true);
    at = (at + 4) | 0;
    used = (used - 32) | 0;
    word = used === 0 ? 0 : (value >>> (width - used)) | 0;
  }
  view.setInt32(at, word, true);
  return at;
}
