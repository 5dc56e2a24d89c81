import { expect, test } from "vitest";
import { markFields } from "../../dashboard/src/rejects/marks.js";

const CSV = { format: "csv" };

test.each([
  ["a property, not its name inside another", '{"a":{"n":1},"n": "x","b":"n"}', { fieldName: "n" }, {}, ['"n": "x"']],
  ["the last of two with one name", '{"n":1,"n":[2,{}]}', { fieldName: "n" }, {}, ['"n":[2,{}]']],
  ["a name written with escapes", String.raw`{"\u006e":1}`, { fieldName: "n" }, {}, [String.raw`"\u006e":1`]],
  ["nothing for a missing field", '{"a":1}', { fieldName: "n" }, {}, []],
  ["nothing in a record that did not parse", '{"n":', { stage: "parse", fieldName: "n" }, {}, []],
  ["a cell after a quoted delimiter", '"x,""y",5" nail,x', { fieldIndex: 1, value: '5" nail' }, CSV, ['5" nail']],
  ["a quoted cell", '1;"a""b";3', { fieldIndex: 1, value: 'a"b' }, { ...CSV, delimiter: ";" }, ['"a""b"']],
  ["nothing where the cell does not hold the value", "1;2,3;x", { fieldIndex: 1, value: "2,3" }, CSV, []],
])("a reject's record marks %s", (_, raw, error, format, marked) => {
  const errors = [{ stage: "transform", code: "InvalidValue", message: "", ...error }];
  const pieces = markFields(raw, [...errors, ...errors] as any, format as any);
  expect(pieces.map(({ text }) => text).join("")).toBe(raw);
  expect(pieces.filter(({ isMarked }) => isMarked).map(({ text }) => text)).toEqual(marked);
});
