import { readerOf, readRange } from "./byte-readers.js";
import type { Input } from "./format.js";

const SMALL_BYTES = 1024 * 1024;
const AHEAD = 16;

/**
 * The same inputs, for a reader that takes them in order. Opening one fetches the small ones that come next, since a
 * store takes longer to answer for a small file than the file takes to load.
 */
export function readingAhead(inputs: Input[]): Input[] {
  const fetched = new Map<number, Promise<Buffer>>();
  let next = 0;

  function moveTo(index: number): void {
    for (const earlier of fetched.keys()) if (earlier < index) fetched.delete(earlier);
    for (next = Math.max(next, index + 1); next <= index + AHEAD && next < inputs.length; next++) {
      const input = inputs[next]!;
      if (input.size === 0 || input.size > SMALL_BYTES || input.entry) continue;
      const content = readRange(input, 0, input.size);
      // A failure is for whoever reads that input.
      content.catch(() => {});
      fetched.set(next, content);
    }
  }

  return inputs.map((input, index) => ({
    ...input,
    open(start) {
      moveTo(index);
      const content = fetched.get(index);
      return content ? readerOf(restOf(content, start)) : input.open(start);
    },
  }));
}

async function* restOf(content: Promise<Buffer>, start: number): AsyncGenerator<Buffer> {
  yield (await content).subarray(start);
}
