import { copyBytes, type Bytes, type Memory } from "./memory.js";

const MOST_SHARED = 1 << 15;
const MOST_PROBES = 32;
const TAIL_MASKS = new Int32Array([0, 0xff, 0xffff, 0xffffff]);

/**
 * Numbers byte strings, and lays them out as Parquet does: a four-byte length, then the bytes. Equal strings share a
 * number for as long as that pays; in a column of values that hardly repeat, each gets its own.
 */
export class Dictionary {
  count = 0;
  entries: Bytes;
  /** Where each entry's length starts. One more marks the end. */
  offsets: Int32Array;

  #memory: Memory;
  /** Pairs of a hash and its entry's number plus one. Empty once sharing is given up. */
  #table: Int32Array;
  #repeats = 0;
  #alwaysShare: boolean;

  constructor(memory: Memory, sharing: "always" | "while it pays" | "never" = "while it pays") {
    this.#memory = memory;
    this.#alwaysShare = sharing === "always";
    this.#table = new Int32Array(sharing === "never" ? 0 : 128);
    this.entries = memory.bytes(1000);
    this.offsets = memory.integers(120);
  }

  /** In bytes. */
  get size(): number {
    return this.offsets[this.count]!;
  }

  get isSharing(): boolean {
    return this.#table.length > 0;
  }

  /** Whether it shares so few values that remembering the latest ones pays. */
  get isSmall(): boolean {
    return this.count < 1024 && this.isSharing;
  }

  add(source: Bytes, start: number, end: number): number {
    const table = this.#table;
    if (table.length === 0) return this.#append(source, start, end);

    const hash = hashBytes(source.view, start, end);
    const mask = table.length - 2;
    for (let slot = hash & mask, probes = 0; probes < MOST_PROBES; slot = (slot + 2) & mask, probes++) {
      const id = table[slot + 1]! - 1;
      if (id < 0) {
        table[slot] = hash;
        table[slot + 1] = this.count + 1;
        if (this.count * 4 >= table.length) this.#grow();
        break;
      }
      if (table[slot] === hash && this.holdsAt(id, source.view, start, end)) {
        this.#repeats++;
        return id;
      }
    }
    return this.#append(source, start, end);
  }

  /** Whether entry `id` is exactly the bytes from `start` to `end`. */
  holdsAt(id: number, source: DataView, start: number, end: number): boolean {
    const own = this.entries.view;
    let at = this.offsets[id]! + 4;
    if (this.offsets[id + 1]! - at !== end - start) return false;
    for (; start + 4 <= end; start += 4, at += 4) {
      if (source.getInt32(start, true) !== own.getInt32(at, true)) return false;
    }
    return ((source.getInt32(start, true) ^ own.getInt32(at, true)) & TAIL_MASKS[end - start]!) === 0;
  }

  /** Adds a string, or bytes from elsewhere, by way of the free space behind the last entry. */
  addValue(value: string | Uint8Array): number {
    const start = this.offsets[this.count]! + 4;
    const { bytes } = this.#reserve(start + (typeof value === "string" ? value.length * 3 : value.length));
    if (typeof value === "string") return this.add(this.entries, start, start + bytes.write(value, start));
    bytes.set(value, start);
    return this.add(this.entries, start, start + value.length);
  }

  text(id: number): string {
    return this.entries.bytes.toString("utf8", this.offsets[id]! + 4, this.offsets[id + 1]);
  }

  #append(source: Bytes, start: number, end: number): number {
    const at = this.offsets[this.count]!;
    const next = at + 4 + end - start;
    const entries = this.#reserve(next);
    entries.view.setInt32(at, end - start, true);
    if (source !== entries) copyBytes(source, start, end, entries, at + 4);
    if (this.count + 2 > this.offsets.length) this.offsets = this.#memory.integers(this.count * 4, this.offsets);
    this.offsets[this.count + 1] = next;
    return this.count++;
  }

  #reserve(size: number): Bytes {
    if (size > this.entries.capacity) {
      this.entries = this.#memory.bytes(size * 2, this.entries, this.offsets[this.count]);
    }
    return this.entries;
  }

  #grow(): void {
    const pays = this.count < 2048 || (this.count < MOST_SHARED && this.#repeats * 16 > this.count);
    const old = this.#table;
    const table = (this.#table = new Int32Array(pays || this.#alwaysShare ? old.length * 4 : 0));
    for (let from = 0; from < old.length && table.length > 0; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = old[from]! & (table.length - 2);
      while (table[slot + 1] !== 0) slot = (slot + 2) & (table.length - 2);
      table[slot] = old[from]!;
      table[slot + 1] = old[from + 1]!;
    }
  }
}

function hashBytes(view: DataView, start: number, end: number): number {
  let hash = end - start;
  for (; start + 4 <= end; start += 4) {
    hash = Math.imul(hash ^ view.getInt32(start, true), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash ^ (view.getInt32(start, true) & TAIL_MASKS[end - start]!), 0x85ebca6b);
  return hash ^ (hash >>> 16);
}
