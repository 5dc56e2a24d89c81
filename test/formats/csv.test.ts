import { parse } from "csv-parse/sync";
import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decode } from "./decode.js";

const AS_WRITTEN = { format: "csv", skipHeaderRows: 0, hasHeader: true, trim: false, trailingDelimiters: 0 };
const cell = fc.string({ unit: fc.constantFrom(...'ab1 ,;|"\n\t€𝄞', "\r\n"), maxLength: 6 });
const sizes = fc.record({ readBytes: fc.integer({ min: 1, max: 60 }), batchBytes: fc.integer({ min: 1, max: 200 }) });
const file = fc
  .record({
    rows: fc.array(fc.array(fc.tuple(cell, fc.boolean()), { minLength: 2, maxLength: 4 }), { maxLength: 8 }),
    delimiter: fc.constantFrom(",", ";", "\t", "||", "€"),
    lineEnds: fc.array(fc.constantFrom("\n", "\r\n"), { minLength: 1, maxLength: 3 }),
    ended: fc.boolean(),
  })
  .map(({ rows, delimiter, lineEnds, ended }) => {
    const write = ([text, quoted]: [string, boolean]) =>
      quoted || /^"|[\r\n]/.test(text) || text.includes(delimiter[0]!) ? `"${text.replaceAll('"', '""')}"` : text;
    const lines = [["x", "y", "z"], ...rows.map((row) => ["r", ...row.slice(1).map(write)])].map((cells) =>
      cells.join(delimiter),
    );
    const content = lines
      .map((line, index) => line + (ended || index < lines.length - 1 ? lineEnds[index % lineEnds.length] : ""))
      .join("");
    return { content, delimiter };
  });

test("records read as csv-parse reads them, wherever reads and batches end", () =>
  fc.assert(
    fc.asyncProperty(file, sizes, async ({ content, delimiter }, options) => {
      const settings = { delimiter, record_delimiter: ["\r\n", "\n"], relax_column_count: true, relax_quotes: true };
      const cast = (value: string, { quoting }: any) => (value === "" && !quoting ? undefined : value);
      const [, ...expected]: any[] = parse(content, { ...settings, cast });
      const { records } = await decode(content, { ...AS_WRITTEN, delimiter }, options);
      expect(records.map(({ flaw, values }) => flaw ?? [values.x, values.y, values.z])).toEqual(
        expected.map((cells) => (cells.length === 3 ? cells : "WrongFieldCount")),
      );
      for (const { raw, byteOffset, lineNumber } of records) {
        const bytes = Buffer.from(content);
        expect(bytes.subarray(byteOffset, byteOffset + raw.length)).toEqual(raw);
        expect(bytes.subarray(0, byteOffset).toString().split("\n").length).toBe(lineNumber);
      }
    }),
    { seed: 1, numRuns: 500 },
  ));

test("any bytes at all give the same records however they arrive, and every line that has content is in one", () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: fc.constantFrom(...'a,""\n\n'), maxLength: 40 }),
      sizes,
      async (body, options) => {
        const [whole, pieces] = [
          await decode(`x,y\n${body}`, { format: "csv" }),
          await decode(`x,y\n${body}`, { format: "csv" }, options),
        ];
        expect(pieces).toEqual(whole);
        expect(
          whole.records
            .map(({ raw }) => raw)
            .join("")
            .replace(/[,\n]/g, ""),
        ).toBe(body.replace(/[,\n]/g, ""));
      },
    ),
    { seed: 2, numRuns: 500 },
  ));

test("line ends may be mixed, and a character may arrive a byte at a time", async () => {
  const { records } = await decode("id,cur\r\n1,€\n2,x\r\n", { format: "csv" }, { readBytes: 1 });
  expect(records.map(({ values }) => values)).toEqual([
    { id: "1", cur: "€" },
    { id: "2", cur: "x" },
  ]);
});

test.each(["windows-1252", "utf-16le", "utf-16be", "shift_jis"])(
  "a record in %s keeps its own bytes and position",
  async (encoding) => {
    const word = encoding === "shift_jis" ? "表示" : "café €";
    const lines = ["id,name", `1,${word}`, `2,${word},${word}`, `3,"${word}\n${word}"`];
    const content = iconv.encode(lines.join("\r\n"), encoding, { addBOM: encoding.startsWith("utf") });
    const { records } = await decode(content, { format: "csv", encoding }, { readBytes: 3, batchBytes: 9 });
    expect(records.map(({ values, flaw }) => flaw ?? values.name)).toEqual([
      word,
      "WrongFieldCount",
      `${word}\n${word}`,
    ]);
    records.forEach(({ raw, byteOffset }, index) => {
      expect(raw).toEqual(iconv.encode(lines[index + 1]!, encoding));
      expect(content.indexOf(raw)).toBe(byteOffset);
    });
  },
);

test("a byte that the stated encoding lacks rejects its record, and is kept", async () => {
  const { records } = await decode(Buffer.from("id,name\n1,a\xaab\n2,tea\n", "latin1"), {
    format: "csv",
    encoding: "windows-1253",
  });
  expect(records.map(({ flaw, raw }) => [flaw, raw.toString("latin1")])).toEqual([
    ["InvalidEncoding", "1,a\xaab"],
    [undefined, "2,tea"],
  ]);
});
