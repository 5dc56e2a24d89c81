import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decode } from "../formats/decode.js";

const read = async (content: string, settings = {}) =>
  (await decode(content, { format: "csv", ...settings })).records.map(({ flaw, values }) => flaw ?? values);

test.each([
  ["a header narrower than its records", "a,b\n1,2,3\n4,5,6\n", ["WrongFieldCount", "WrongFieldCount"]],
  ["a header above names with commas", "name\nSmith,Ann\nJones,Bo\n", ["WrongFieldCount", "WrongFieldCount"]],
  ["a header with blank names", "id,,\n1,2,3\n", [{ id: "1", column_2: "2", column_3: "3" }]],
  ["a header of years", "land,2023,2024\nNO,5,6\n", [{ land: "NO", 2023: "5", 2024: "6" }]],
  ["a header of dates", "land,2024-01-01\nNO,5\n", [{ land: "NO", "2024-01-01": "5" }]],
  ["a header in angle brackets", "<TICKER>,<OPEN>\nA,1\n", [{ "<TICKER>": "A", "<OPEN>": "1" }]],
  ["a header that starts like ORC", "ORCID,n\nx,1\n", [{ ORCID: "x", n: "1" }]],
  ["a header that is a comment", "#id,n\n1,2\n", [{ "#id": "1", n: "2" }]],
  ["comments above the header", "# a, b, c, d\n# more\nid,n\n1,2\n", [{ id: "1", n: "2" }]],
  ["a title above words", "Staff list\nname,city\nAnn,Oslo\n", [{ name: "Ann", city: "Oslo" }]],
  ["a title with a comma above semicolons", "Sales, March\n\na;b\n1;2\n", [{ a: "1", b: "2" }]],
  ["a comma in a name between semicolons", "item;price, EUR\nx;1,5\n", [{ item: "x", "price, EUR": "1,5" }]],
  ["semicolons inside a field", "id,tags\n1,a;b\n", [{ id: "1", tags: "a;b" }]],
  ["one field with a semicolon", "note\na;b\nc\nd\n", [{ note: "a;b" }, { note: "c" }, { note: "d" }]],
  [
    "spaces around one value",
    "id,note\n1, x \n2,y\n",
    [
      { id: "1", note: " x " },
      { id: "2", note: "y" },
    ],
  ],
  ["spaces inside quotes", 'id, note\n1, " x "\n', [{ id: "1", note: " x " }]],
  ["a delimiter after the records alone", "a,b\n1,2,\n3,,\n", [{ a: "1", b: "2" }, { a: "3" }]],
  [
    "a last field that is empty at first, with no header",
    `${"1,\n".repeat(40)}2,x\n`,
    [...Array(40).fill({ column_1: "1" }), { column_1: "2", column_2: "x" }],
  ],
  ["a delimiter after the header alone", "a,b,\n1,2\n", [{ a: "1", b: "2" }]],
  [
    "a value or a gap where lines end in a delimiter",
    "a,b\n1,2,\n1,2,\n1,2,\n1,2,3\n4,\n",
    [...Array(3).fill({ a: "1", b: "2" }), "WrongFieldCount", "WrongFieldCount"],
  ],
])("%s is read as it was meant", async (_, content, expected) => {
  expect(await read(content)).toEqual(expected);
});

test("stated columns take the place of a header only if it repeats them, or is stated too", async () => {
  const columns = ["a", "b"];
  expect(await read("A,B\n1,2\n", { columns })).toEqual([{ a: "1", b: "2" }]);
  expect(await read("x,y\n1,2\n", { columns })).toHaveLength(2);
  expect(await read("x,y\n1,2\n", { columns, hasHeader: true })).toEqual([{ a: "1", b: "2" }]);
});

test("a table reads the same in every way that it can be saved", () => {
  const record = fc.tuple(fc.integer(), fc.constantFrom("bolt", "a,b", "a;b", 'a "b"', "a|b\tc", "x\ny"), fc.nat(99));
  const manner = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    lineEnd: fc.constantFrom("\n", "\r\n"),
    pad: fc.constantFrom("", " "),
    trailing: fc.nat(2),
    title: fc.constantFrom([], ["Report"], ["Report, final", ""], ["# made today", "# by hand"]),
  });
  return fc.assert(
    fc.asyncProperty(fc.array(record, { minLength: 2, maxLength: 40 }), manner, async (records, saved) => {
      const { delimiter, lineEnd, pad, trailing, title } = saved;
      const write = (cell: string) =>
        cell.includes(delimiter) || /["\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
      const lineOf = (cells: unknown[]) =>
        cells
          .map(String)
          .map(write)
          .join(delimiter + pad) + delimiter.repeat(trailing);
      const lines = [...title.map(write), ...[["id", "name", "n"], ...records].map(lineOf)];
      expect(await read(lines.join(lineEnd))).toEqual(
        records.map(([id, name, n]) => ({ id: `${id}`, name, n: `${n}` })),
      );
    }),
    { seed: 3, numRuns: 500 },
  );
});

test.each([
  ["an Excel 97 workbook", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"],
  ["an OpenDocument workbook", "PK\x03\x04\x14\0mimetypeapplication/vnd.oasis.opendocument.spreadsheet"],
  ["a PDF", "%PDF-1.7\n"],
  ["an HTML page", "\xef\xbb\xbf\n<!DOCTYPE html>\n<html>"],
  ["an HTML page", "<table><tr><td>1</td></tr></table>"],
  ["XML", '<?xml version="1.0"?>\n<orders/>'],
  ["XML", "<orders>\n  <order/>\n</orders>"],
  ["Parquet", "PAR1\x15\x04"],
  ["ORC", "ORC\x11\0\0"],
  ["Avro", "Obj\x01\x04"],
  ["compressed with gzip", gzipSync("a,b\n").toString("latin1")],
  ["compressed with zip", "PK\x03\x04\x14\0orders.csv"],
  ["compressed with zstd", "\x28\xb5\x2f\xfd\0"],
  ["in UTF-16", "\xff\xfea\0,\0b\0"],
  ["in UTF-16LE", "i\0d\0,\0n\0"],
  ["JSON", '{"a":1}\n{"a":2}\n'],
  ["not text", String.fromCharCode(...Array(256).keys())],
])("a file that is %s is refused by name", async (name, content) => {
  const { records, error } = await decode(Buffer.from(content, "latin1"), { format: "csv" });
  expect([records, error]).toEqual([[], expect.stringContaining(`The file is ${name}`)]);
});
