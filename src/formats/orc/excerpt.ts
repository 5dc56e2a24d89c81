import { chunksInRange, readRange } from "../byte-readers.js";
import type { Input } from "../format.js";
import { WrappedCollections } from "./collections.js";
import { Message } from "./messages.js";
import { decompress, MAGIC, NONE, unlessDamaged, type Stripe, type Tail } from "./tail.js";

// The numbers in this file are the field numbers of orc_proto.proto.

/** An ORC file of these stripes alone, with its lists and maps wrapped. It claims no statistics and no row index. */
export async function* excerptOf(input: Input, tail: Tail, stripes: Stripe[]): AsyncGenerator<Uint8Array> {
  const codec = tail.postscript.number(2);
  const stored = (bytes: Uint8Array): Uint8Array => (codec === NONE ? bytes : asChunks(bytes));
  const wrapped = new WrappedCollections(tail.types);
  const moved: Uint8Array[] = [];
  let [offset, rows] = [MAGIC.length, 0];
  yield Buffer.from(MAGIC);
  for (const { start, end, rows: count, information } of stripes) {
    const dataEnd = end - information.number(4);
    yield* chunksInRange(input, start, dataEnd);
    const bytes = await readRange(input, dataEnd, end);
    const own = stored(
      await unlessDamaged(async () => wrapped.stripeFooter(new Message(await decompress(bytes, codec)))),
    );
    yield own;
    moved.push(information.with({ 1: [offset], 4: [own.length] }));
    [offset, rows] = [offset + dataEnd - start + own.length, rows + count];
  }
  const types = await unlessDamaged(() => wrapped.types());
  const footer = stored(tail.footer.with({ 2: [offset], 3: moved, 4: types, 5: [], 6: [rows], 7: [], 8: [0] }));
  const postscript = tail.postscript.with({ 1: [footer.length], 5: [0] });
  yield Buffer.concat([footer, postscript, Buffer.of(postscript.length)]);
}

/** In a compressed file, each chunk starts with its length, and a bit that says whether it was left as it is. */
function asChunks(bytes: Uint8Array): Buffer {
  const pieces: Uint8Array[] = [];
  for (let start = 0; start < bytes.length; start += 64) {
    const piece = bytes.subarray(start, start + 64);
    pieces.push(Buffer.of(piece.length * 2 + 1, 0, 0), piece);
  }
  return Buffer.concat(pieces);
}
