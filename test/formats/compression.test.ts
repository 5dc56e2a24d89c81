import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FileError } from "../../src/contract/errors.js";
import { chunksOf, readerOf } from "../../src/formats/byte-readers.js";
import { decompressed } from "../../src/formats/compression/compressions.js";
import { COMPRESSORS } from "../support/files.js";

const lines = (count: number) =>
  Buffer.from(Array.from({ length: count }, (_, index) => `{"k":${(index * 7919) % 1_000_003}}\n`).join(""));
const [SMALL, LARGE] = [lines(50), lines(200_000)];

describe.each([
  ["bz2", "bz2"],
  ["xz", "xz"],
  ["zstd", "zst"],
  ["sz", "sz"],
] as const)("%s", async (compressionFormat, extension) => {
  const compress = COMPRESSORS[extension]!;
  const [small, large] = [await compress(SMALL), await compress(LARGE)];

  async function read(stored: Buffer, pieceBytes = 100_000) {
    const pieces = Array.from({ length: Math.ceil(stored.length / pieceBytes) }, (_, index) =>
      stored.subarray(index * pieceBytes, (index + 1) * pieceBytes),
    );
    const input = { name: "input", size: stored.length, settings: { compressionFormat }, open: () => readerOf(pieces) };
    const chunks: Buffer[] = [];
    try {
      for await (const chunk of chunksOf(decompressed(input, input.open()))) chunks.push(chunk);
      return { content: Buffer.concat(chunks) };
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      return { content: Buffer.concat(chunks), error: error.message };
    }
  }

  test("joined streams give everything, however their bytes arrive", async () => {
    expect(await read(Buffer.concat([small, small]), 1)).toEqual({ content: Buffer.concat([SMALL, SMALL]) });
    const { content, error } = await read(Buffer.concat([large, await compress(Buffer.alloc(0)), small]));
    expect([content.equals(Buffer.concat([LARGE, SMALL])), error]).toEqual([true, undefined]);
  });

  test("zeros between streams hide nothing", async () => {
    const { content, error } = await read(Buffer.concat([small, Buffer.alloc(512), small]));
    expect(error !== undefined || content.length === SMALL.length * 2).toBe(true);
  });

  test("a cut file gives what lies before the fault, then an error", async () => {
    const { content, error } = await read(large.subarray(0, Math.floor(large.length * 0.8)));
    expect(error).toMatch(/cut short/);
    expect(content.length).toBeGreaterThan(LARGE.length / 4);
    expect(content.equals(LARGE.subarray(0, content.length))).toBe(true);
  });

  test("a cut anywhere is an error", async () => {
    // Snappy has no end mark, so its first chunk alone is a whole file.
    for (let length = 11; length < small.length; length++)
      expect((await read(small.subarray(0, length))).error).toMatch(/cut short/);
  });

  test("a changed bit gives an error, or changes nothing", () =>
    fc.assert(
      fc.asyncProperty(fc.nat(small.length * 8 - 1), async (bit) => {
        const changed = Buffer.from(small);
        changed[bit >> 3]! ^= 1 << (bit & 7);
        const { content, error } = await read(changed);
        // In Snappy, one bit marks a chunk as one to skip.
        const skips = compressionFormat === "sz" && bit === 87;
        expect(error !== undefined || skips || content.equals(SMALL)).toBe(true);
      }),
      { seed: 1, numRuns: 200 },
    ));

  test("other content is named, and so is other content after a stream", async () => {
    expect((await read(await COMPRESSORS.gz!(SMALL))).error).toMatch(/is not compressed with .* gzip/);
    expect((await read(Buffer.concat([small, SMALL]))).error).toBeDefined();
  });
});
