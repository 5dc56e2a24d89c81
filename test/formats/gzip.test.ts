import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { decode } from "./decode.js";

const GZIP = { format: "nd-json", compressionFormat: "gz" };
const lines = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, index) => `{"k":${from + index}}\n`).join("");
const keysOf = (records: any[]) => records.map(({ values }) => Number(values.k));
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

test.each([0, 1, 512, 600_000])("every member is read, with %i zeros after each", async (padding) => {
  const members = [lines(0, 10), lines(10, 20)].flatMap((text) => [gzipSync(text), Buffer.alloc(padding)]);
  const { records, error } = await decode(Buffer.concat(members), GZIP);
  expect([keysOf(records), error]).toEqual([upTo(20), undefined]);
});

test.each([100, 150_000])(
  "a file of %i records that is cut short gives whole records, then an error",
  async (count) => {
    const whole = gzipSync(lines(0, count));
    const { records, error } = await decode(whole.subarray(0, Math.floor(whole.length * 0.8)), GZIP);
    expect(error).toMatch(/cut short/);
    expect(records.length).toBeGreaterThan(count / 2);
    expect(keysOf(records)).toEqual(upTo(records.length));
  },
);

test.each([
  ["text", Buffer.from(lines(0, 3))],
  ["a member and then text", Buffer.concat([gzipSync(lines(0, 3)), Buffer.from("more")])],
  ["a wrong checksum", gzipSync(lines(0, 3)).fill(7, 30, 34)],
])("%s is a file error", async (_, content) => {
  expect((await decode(content, GZIP)).error).toMatch(/not gzip, or is damaged/);
});
