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
    const size = Math.ceil(count / 8) * width;
    const { bytes, view } = this.reserve(size);
    let at = this.length;
    let word = 0;
    let used = 0;
    for (let index = 0; index < count; index++) {
      const value = (values[index]! - base) | 0;
      word |= value << used;
      used += width;
      if (used < 32) continue;
      view.setInt32(at, word, true);
      at += 4;
      used -= 32;
      word = used === 0 ? 0 : value >>> (width - used);
    }
    view.setInt32(at, word, true);
    this.length += size;
    if (at + 4 < this.length) bytes.fill(0, at + 4, this.length);
  }

  /** The hybrid of run lengths and bit packing, as a single run of either kind. */
  hybrid(values: Int32Array, count: number, width: number): void {
    const first = values[0]!;
    let same = 1;
    while (same < count && values[same] === first) same++;
    if (same >= count) return this.run(first, count, width);
    this.write(varint(Math.ceil(count / 8) * 2 + 1));
    this.pack(values, 0, count, width);
  }

  run(value: number, count: number, width: number): void {
    this.write(varint(count * 2));
    this.write([value, value >>> 8, value >>> 16, value >>> 24].slice(0, Math.ceil(width / 8)));
  }

  /** Whatever `write` adds, led by its length. */
  withLength(write: () => void): void {
    const at = this.length;
    this.write([0, 0, 0, 0]);
    write();
    this.#data.view.setInt32(at, this.length - at - 4, true);
  }
}
