import { expect, test } from "vitest";
import { linesOf } from "../../src/client/lines.js";

test("only a line feed ends a line, wherever the reply's pieces end", async () => {
  const expected = ['["a\u2028b"]', '["é\u2029"]'];
  const bytes = [...Buffer.from(`${expected.join("\n")}\n`)];
  const found: string[] = [];
  for await (const lines of linesOf(ReadableStream.from(bytes.map((byte) => Uint8Array.of(byte)))))
    found.push(...lines);
  expect(found).toEqual(expected);
});

test("a reader that leaves early hangs up", async () => {
  let hasHungUp = false;
  const endless = new ReadableStream({
    pull: (controller) => controller.enqueue(Buffer.from("[1]\n")),
    cancel: () => void (hasHungUp = true),
  });
  for await (const _ of linesOf(endless)) break;
  expect(hasHungUp).toBe(true);
});
