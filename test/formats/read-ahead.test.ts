import { expect, test } from "vitest";
import { FileError } from "../../src/contract/errors.js";
import { readerOf, readRange } from "../../src/formats/byte-readers.js";
import { readingAhead } from "../../src/formats/read-ahead.js";

test("small inputs are fetched early and once, and one that fails spoils no other", async () => {
  const opened: number[] = [];
  const inputs = readingAhead(
    Array.from({ length: 40 }, (_, index) => ({
      name: `${index}.csv`,
      size: 2,
      settings: {},
      open(start: number) {
        opened.push(index);
        if (index === 3) throw new FileError("It is gone.");
        return readerOf([Buffer.of(index, index).subarray(start)]);
      },
    })),
  );
  const read = (index: number) => readRange(inputs[index]!, 1, 2).then(([byte]) => byte, String);

  expect(await read(0)).toBe(0);
  expect(opened).toHaveLength(17);
  for (let index = 1; index < 40; index++)
    expect(await read(index)).toBe(index === 3 ? "FileError: It is gone." : index);
  expect(opened.toSorted((a, b) => a - b)).toEqual([...inputs.keys()]);
});
