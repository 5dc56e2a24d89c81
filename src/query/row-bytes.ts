import type { DuckDBDataChunk } from "@duckdb/node-api";
import bindings from "@duckdb/node-bindings";

// DuckDB's C API lays out a string as 16 bytes: its length, then the string itself if it is short, or else a prefix and a pointer.
const ENTRY_BYTES = 16;
const INLINE_BYTES = 12;
const POINTER_AT = 8;
const ALIGNMENT = 8;

/**
 * The bytes of a chunk's first column, which is text and never null, end to end. The Node API makes a native call and a
 * string for each value, which takes twice as long as writing the rows did. Neighbouring values mostly lie side by side
 * in memory, so here each run of them is fetched in one call.
 */
export function rowBytes({ chunk, rowCount }: DuckDBDataChunk): Buffer {
  const entries = bindings.vector_get_data(bindings.data_chunk_get_vector(chunk, 0), rowCount * ENTRY_BYTES);
  const view = new DataView(entries.buffer, entries.byteOffset, entries.byteLength);
  const lengthOf = (row: number): number => view.getUint32(row * ENTRY_BYTES, true);
  const addressOf = (row: number): bigint => view.getBigUint64(row * ENTRY_BYTES + POINTER_AT, true);
  const distance = (from: number, to: number): number => Number(addressOf(to) - addressOf(from));
  const followsOn = (row: number): boolean => {
    const padding = lengthOf(row) > INLINE_BYTES ? distance(row - 1, row) - lengthOf(row - 1) : -1;
    return padding >= 0 && padding < ALIGNMENT;
  };

  let total = 0;
  for (let row = 0; row < rowCount; row++) total += lengthOf(row);
  const bytes = Buffer.allocUnsafe(total);
  for (let row = 0, written = 0; row < rowCount;) {
    const [first, entry] = [row, row * ENTRY_BYTES];
    if (lengthOf(row) <= INLINE_BYTES) {
      for (let i = 0; i < lengthOf(first); i++) bytes[written++] = entries[entry + 4 + i]!;
      row++;
      continue;
    }
    let last = first;
    while (last + 1 < rowCount && followsOn(last + 1)) last++;
    const span = distance(first, last) + lengthOf(last);
    const run = bindings.get_data_from_pointer(
      entries.buffer as ArrayBuffer,
      entries.byteOffset + entry + POINTER_AT,
      span,
    );
    for (; row <= last; written += lengthOf(row++)) {
      const start = distance(first, row);
      bytes.set(run.subarray(start, start + lengthOf(row)), written);
    }
  }
  return bytes;
}
