import { readRange } from "../byte-readers.js";
import type { Input } from "../format.js";
import { Message } from "./messages.js";
import { LIST, MAP } from "./structure.js";
import { decompress, unlessDamaged, type Stripe, type Tail } from "./tail.js";

// The numbers in this file are the field numbers and enum values of orc_proto.proto.

const PRESENT = 0;
/** The most rows that one stored byte can stand for: a run of 130 bytes of bits in two, compressed a thousandfold. */
const MOST_ROWS_PER_BYTE = 520_000;

/**
 * ClickHouse reads a null list or map as an empty one, so which rows have one is read here. Gives a byte for each row,
 * 0 for a null, by the index of each field that has any.
 */
export async function findNulls(input: Input, tail: Tail, stripes: Stripe[]): Promise<Map<number, Buffer>> {
  const { types, postscript } = tail;
  const columns = types[0]?.numbers(2) ?? [];
  const found = new Map<number, Buffer>();
  if (!columns.some((column) => isCollection(types[column]))) return found;
  const content = async (start: number, end: number): Promise<Buffer> => {
    const stored = await readRange(input, start, end);
    return unlessDamaged(() => decompress(stored, postscript.number(2)));
  };
  const total = Math.min(
    stripes.reduce((sum, { rows }) => sum + rows, 0),
    input.size * MOST_ROWS_PER_BYTE,
  );
  let first = 0;
  for (const { start, end, rows, information } of stripes) {
    const footer = await content(end - information.number(4), end);
    let at = start;
    for (const stream of await unlessDamaged(() => new Message(footer).messages(1))) {
      const [from, field] = [at, columns.indexOf(stream.number(2))];
      at = Math.min(end, at + stream.number(3));
      if (stream.number(1) !== PRESENT || !isCollection(types[columns[field] ?? -1]) || at === from) continue;
      const runs = await content(from, at);
      await unlessDamaged(() => {
        if (!found.has(field)) found.set(field, Buffer.alloc(total, 1));
        readBits(runs, found.get(field)!.subarray(first, first + rows));
      });
    }
    first += rows;
  }
  return found;
}

function isCollection(type: Message | undefined): boolean {
  return type?.number(1) === LIST || type?.number(1) === MAP;
}

/** Bits, packed into bytes that come as runs of one byte or as lists of several. */
function readBits(runs: Buffer, bits: Buffer): void {
  for (let [at, row] = [0, 0]; row < bits.length;) {
    const header = runs.readInt8(at++);
    for (let left = header < 0 ? -header : header + 3; left > 0; left--) {
      const byte = runs.readUInt8(header < 0 || left === 1 ? at++ : at);
      for (let shift = 7; shift >= 0; shift--) bits[row++] = (byte >> shift) & 1;
    }
  }
}
