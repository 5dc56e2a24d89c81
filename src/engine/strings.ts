import { createRequire } from "node:module";
import type { DuckDBConnection, DuckDBDataChunk } from "@duckdb/node-api";
import type * as Bindings from "@duckdb/node-bindings";

// DuckDB's C API lays out a string as 16 bytes: its length, then the string itself if it is short, or else a prefix and a pointer.
const ENTRY_BYTES = 16;
const INLINE_BYTES = 12;
const POINTER_AT = 8;

/** Less than a page, so whatever lies between two strings this close can be read. */
const MOST_GAP = 1024;

/** Loaded late, as DuckDB itself is. */
let bindings: typeof Bindings | undefined;

/**
 * The bytes of each value of a column that is text or binary, and never null. The Node API makes a native call for each
 * value, which costs more than computing it did. Neighbours mostly lie side by side, so each run of them is one call here.
 */
export function stringsOf({ chunk, rowCount }: DuckDBDataChunk, column: number): Uint8Array[] {
  bindings ??= createRequire(import.meta.url)("@duckdb/node-bindings") as typeof Bindings;
  const vector = bindings.data_chunk_get_vector(chunk, column);
  const { buffer } = new Uint8Array(bindings.vector_get_data(vector, rowCount * ENTRY_BYTES));
  const words = new Uint32Array(buffer);
  const lengthOf = (row: number): number => words[row * 4]!;
  const distance = (from: number, to: number): number =>
    (words[to * 4 + 3]! - words[from * 4 + 3]!) * 2 ** 32 + words[to * 4 + 2]! - words[from * 4 + 2]!;
  const followsOn = (row: number): boolean => {
    const gap = lengthOf(row) > INLINE_BYTES ? distance(row - 1, row) - lengthOf(row - 1) : -1;
    return gap >= 0 && gap < MOST_GAP;
  };

  const strings: Uint8Array[] = [];
  for (let first = 0, end = 1; first < rowCount; first = end++) {
    if (lengthOf(first) <= INLINE_BYTES) {
      strings.push(new Uint8Array(buffer, first * ENTRY_BYTES + 4, lengthOf(first)));
      continue;
    }
    while (end < rowCount && followsOn(end)) end++;
    const span = distance(first, end - 1) + lengthOf(end - 1);
    const run = new Uint8Array(bindings.get_data_from_pointer(buffer, first * ENTRY_BYTES + POINTER_AT, span)).buffer;
    for (let row = first; row < end; row++) strings.push(new Uint8Array(run, distance(first, row), lengthOf(row)));
  }
  return strings;
}

/** Likewise, for the first column of a query. */
export async function readStrings(connection: DuckDBConnection, sql: string): Promise<Uint8Array[]> {
  const chunks: Uint8Array[][] = [];
  for await (const chunk of await connection.run(sql)) chunks.push(stringsOf(chunk, 0));
  return chunks.flat();
}
