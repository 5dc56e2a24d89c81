import { expect, test } from "vitest";
import { dialectOf } from "../../src/formats/csv/head-rows.js";
import { guessRecordStart } from "../../src/formats/csv/record-start.js";

test.each(["\n", "\r\n"])(
  "from any byte of a CSV file whose cells span lines (%j), the guess starts a record",
  (end) => {
    const kinds = [
      '1,"one\ntwo\nthree",x',
      '2,"say ""hi""\nand ""bye""","a\nb"',
      "3,plain,",
      '4,"",y',
      '"5\n5",z,"""q"',
    ];
    const records = [...kinds, ...kinds, ...kinds].map((record) => record + end);
    const starts = records.map((_, index) => records.slice(0, index).join("").length);
    const text = Buffer.from(records.join(""));
    for (let from = 0; from < starts[10]!; from++) {
      const guess = from + guessRecordStart(text.subarray(from), dialectOf({}));
      expect(guess, `from byte ${from}`).toBe(starts.find((start) => start > from));
    }
  },
);

test("with no quote in sight the guess is the next line, and with no line end there is none", () => {
  expect(guessRecordStart(Buffer.from("b,c\nd,e\n"), dialectOf({}))).toBe(4);
  expect(guessRecordStart(Buffer.from('b",c'), dialectOf({}))).toBe(0);
});
