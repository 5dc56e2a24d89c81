import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { Memory } from "../../src/engine/columns/memory.js";
import { NumberVector, selectRows, TextVector } from "../../src/engine/columns/vectors.js";
import { Engine } from "../../src/engine/engine.js";
import { writeParquet } from "../../src/engine/parquet/writer.js";
import { parquetScan } from "../../src/engine/quoting.js";
import { temporaryFolder } from "../support/sandbox.js";

const folder = temporaryFolder();
const engine = new Engine({ spillFolder: folder });
afterAll(() => engine.close());

const shapes = fc.record({
  count: fc.oneof(fc.integer({ min: 1, max: 1300 }), fc.constantFrom(16_385, 40_000)),
  base: fc.oneof(
    fc.constantFrom(0n, -(2n ** 63n), 2n ** 63n - 2n ** 20n),
    fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
  ),
  bits: fc.integer({ min: 0, max: 40 }),
  distinct: fc.constantFrom(1, 2, 300, 100_000),
  nullEvery: fc.constantFrom(1, 2, 97, Infinity),
  skipEvery: fc.constantFrom(3, 1000, Infinity),
  compressed: fc.boolean(),
  rowGroupRows: fc.constantFrom(undefined, 1000),
});

test("DuckDB reads back every chosen row, and the ranges are true", () => {
  let files = 0;
  return fc.assert(
    fc.asyncProperty(shapes, async ({ count, base, bits, distinct, nullEvery, skipEvery, ...options }) => {
      const memory = new Memory();
      const numbers = (["long", "double", "float", "boolean"] as const).map(
        (kind) => new NumberVector(kind, memory, count),
      );
      const text = new TextVector("string", memory, count);
      const rows = Array.from({ length: count }, (_, row) => {
        const noise = Math.floor(((Math.imul(row, 0x9e3779b1) >>> 0) / 2 ** 32) * 2 ** bits);
        const values = [
          BigInt.asIntN(64, base + BigInt(noise)),
          noise / 7,
          Math.fround(noise / 7),
          noise % 3 === 0,
          "é".repeat((row % distinct) % 200) + (row % distinct),
        ] as const;
        [numbers[0]!.longs[row], numbers[1]!.doubles[row], numbers[2]!.doubles[row], numbers[3]!.longs[row]] = [
          values[0],
          values[1],
          values[2],
          BigInt(values[3]),
        ];
        const isNull = (row + 1) % nullEvery === 0;
        for (const { valid } of numbers) valid[row] = Number(!isNull);
        text.setText(row, isNull ? undefined : values[4]);
        return values.map((value) => (isNull ? null : value));
      });
      const chosen = selectRows(memory, count).filter((row) => (row + 1) % skipEvery !== 0);
      const path = join(folder, `${files++}.parquet`);
      const written = await writeParquet(
        path,
        [...numbers, text].map((vector) => ({ name: vector.kind, vector })),
        chosen,
        options,
      );

      const expected = [...chosen].map((row) => rows[row]!);
      const read = await engine.withConnection((connection) => connection.runAndReadAll(`FROM ${parquetScan([path])}`));
      expect(read.getRows().join("\n")).toBe(expected.join("\n"));
      const longs = expected.flatMap(([long]) => (long === null ? [] : [long as bigint])).sort((a, b) => Number(a - b));
      const range = longs.length > 0 ? { min: longs[0], max: longs.at(-1) } : undefined;
      expect(written.columns[0]).toEqual({ nullCount: expected.length - longs.length, range });
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a file holds no trace of the rows that were left out", async () => {
  const memory = new Memory();
  const text = new TextVector("string", memory, 100);
  for (let row = 0; row < 100; row++) text.setText(row, row === 50 ? "left out" : "kept");
  const path = join(folder, "trace.parquet");
  await writeParquet(
    path,
    [{ name: "text", vector: text }],
    selectRows(memory, 100).filter((row) => row !== 50),
    { compressed: false },
  );
  const content = readFileSync(path);
  expect([content.includes("kept"), content.includes("left out")]).toEqual([true, false]);
});
