import { FileError } from "../contract/errors.js";
import type { ByteReader, Input } from "./format.js";

const CHUNK_BYTES = 256 * 1024;

export async function* chunksOf(reader: ByteReader): AsyncGenerator<Buffer> {
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const count = await reader.read(chunk);
    if (count === 0) return;
    yield chunk.subarray(0, count);
  }
}

/** The stored bytes of a range. Each chunk is valid until the next is asked for. */
export async function* chunksInRange(input: Input, start: number, end: number): AsyncGenerator<Buffer> {
  const reader = input.open(start);
  const chunk = Buffer.allocUnsafe(Math.min(end - start, 8 * CHUNK_BYTES));
  try {
    for (let left = end - start; left > 0; left -= chunk.length) yield await fill(reader, chunk.subarray(0, left));
  } finally {
    await reader.close();
  }
}

export async function readRange(input: Input, start: number, end: number): Promise<Buffer> {
  const reader = input.open(start);
  try {
    return await fill(reader, Buffer.allocUnsafe(end - start));
  } finally {
    await reader.close();
  }
}

async function fill(reader: ByteReader, target: Buffer): Promise<Buffer> {
  for (let filled = 0, count = 0; filled < target.length; filled += count) {
    count = await reader.read(target.subarray(filled));
    if (count === 0) throw new FileError("The file is shorter than it was when the job began.");
  }
  return target;
}

/** Closing it also closes `source`, from which the chunks are made. */
export function readerOf(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>, source?: ByteReader): ByteReader {
  const iterator = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  let rest: Uint8Array = new Uint8Array(0);
  return {
    async read(target) {
      while (rest.length === 0) {
        const { done, value } = await iterator.next();
        if (done) return 0;
        rest = value;
      }
      const piece = rest.subarray(0, target.length);
      target.set(piece);
      rest = rest.subarray(piece.length);
      return piece.length;
    },
    async close() {
      await iterator.return?.();
      await source?.close();
    },
  };
}

/** A reader that takes back what was read too far. */
export class Rewindable implements ByteReader {
  #returned: Uint8Array[] = [];
  #failure: unknown;

  constructor(readonly source: ByteReader) {}

  async read(target: Uint8Array): Promise<number> {
    const returned = this.#returned.pop();
    if (!returned && this.#failure) throw this.#failure;
    if (!returned) return this.source.read(target);
    const piece = returned.subarray(0, target.length);
    target.set(piece);
    if (piece.length < returned.length) this.#returned.push(returned.subarray(piece.length));
    return piece.length;
  }

  unread(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#returned.push(Buffer.from(bytes));
  }

  /** Fills `target` without moving on. A failure beyond the first byte waits until reading gets there. */
  async peek(target: Uint8Array): Promise<{ length: number; complete: boolean }> {
    let length = 0;
    let count = -1;
    try {
      while (length < target.length && count !== 0) length += count = await this.read(target.subarray(length));
    } catch (error) {
      if (length === 0) throw error;
      this.#failure = error;
    }
    this.unread(target.subarray(0, length));
    return { length, complete: count === 0 };
  }

  close(): Promise<void> {
    return this.source.close();
  }
}
