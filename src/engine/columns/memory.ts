/** Loops read and write four bytes at a time, so every buffer has room beyond its last byte. */
const SLACK = 16;
const POOLED_FROM = 64 * 1024;
const POOL_LIMIT = 320 * 1024 * 1024;
const KEPT_IDLE_MS = 60_000;

/** Bytes that can be read singly or a word at a time. */
export interface Bytes {
  readonly bytes: Buffer;
  readonly view: DataView;
  readonly capacity: number;
}

const pool = new Map<number, ArrayBuffer[]>();
let pooledBytes = 0;
const emptyWhenIdle = setTimeout(() => {
  pool.clear();
  pooledBytes = 0;
}, KEPT_IDLE_MS).unref();

/**
 * The buffers of one batch. They come from a pool that the thread keeps while it is busy, because faulting in fresh
 * pages for each batch costs a tenth of a load's time. They hold whatever was last written to them.
 */
export class Memory {
  #taken: ArrayBuffer[] = [];

  buffer(size: number): ArrayBuffer {
    const rounded = 2 ** Math.ceil(Math.log2(size + SLACK));
    if (rounded < POOLED_FROM) return new ArrayBuffer(rounded);
    let buffer = pool.get(rounded)?.pop();
    if (buffer) pooledBytes -= rounded;
    else buffer = new ArrayBuffer(rounded);
    this.#taken.push(buffer);
    return buffer;
  }

  /** At least `size` bytes, starting with the first `keep` of `old`. */
  bytes(size: number, old?: Bytes, keep = 0): Bytes {
    const buffer = this.buffer(size);
    const bytes = Buffer.from(buffer);
    old?.bytes.copy(bytes, 0, 0, keep);
    return { bytes, view: new DataView(buffer), capacity: buffer.byteLength - SLACK };
  }

  /** At least `count` integers, starting with those of `old`. */
  integers(count: number, old?: Int32Array): Int32Array {
    const integers = new Int32Array(this.buffer(count * 4));
    if (old) integers.set(old);
    return integers;
  }

  /** Nothing that was taken may be used afterwards. */
  release(): void {
    for (const buffer of this.#taken.splice(0)) {
      if (pooledBytes + buffer.byteLength > POOL_LIMIT) continue;
      pooledBytes += buffer.byteLength;
      const free = pool.get(buffer.byteLength);
      if (free) free.push(buffer);
      else pool.set(buffer.byteLength, [buffer]);
    }
    emptyWhenIdle.refresh();
  }
}

/** May write up to three bytes past the copy. A native copy is only quicker for long runs. */
export function copyBytes(source: Bytes, start: number, end: number, target: Bytes, at: number): void {
  if (end - start > 160) {
    target.bytes.set(new Uint8Array(source.view.buffer, start, end - start), at);
    return;
  }
  const from = source.view;
  const to = target.view;
  for (let position = start; position < end; position += 4, at += 4)
    to.setInt32(at, from.getInt32(position, true), true);
}
