import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decode } from "./decode.js";

// Long files of like records, which the decoders take many lines at a time, with an odd line here and there.

const fields = [
  { name: "n", type: "long" },
  { name: "price", type: "double" },
  { name: "a_rather_long_name", type: "string" },
  { name: "s", type: "string" },
];
const NAMES = fields.map(({ name }) => name);

const whole = fc.oneof(fc.integer({ min: -99, max: 999 }), fc.integer()).map(String);
const decimal = fc.oneof(whole, fc.stringMatching(/^-?(0|[1-9]\d{0,5})\.\d{1,6}$/));
const word = fc.oneof(
  fc.constantFrom("", "a", "ab", "12", "twelve bytes", "thirteen byte"),
  fc.stringMatching(/^[a-cé]{0,15}$/),
);
const orNull = <T>(value: fc.Arbitrary<T>) => fc.option(value, { freq: 8 });
const row = fc.tuple(orNull(whole), orNull(decimal), orNull(word), orNull(word));
const many = <T>(line: fc.Arbitrary<T>) => fc.array(line, { minLength: 130, maxLength: 400 });
const lineEnd = fc.constantFrom("\n", "\r\n");
const sizes = fc.constantFrom({}, { readBytes: 700, batchBytes: 9000 });

function valuesOf([n, price, ...texts]: (string | null | undefined)[]) {
  const values = [n ? BigInt(n) : null, price ? Number(price) : null, ...texts];
  return Object.fromEntries(values.flatMap((value, index) => (value == null ? [] : [[NAMES[index], value]])));
}

test("JSON lines read as JSON.parse reads each", () => {
  const members = fc.tuple(row, fc.shuffledSubarray([0, 1, 2, 3], { minLength: 2 }), fc.nat(3));
  const line = fc.tuple(members, fc.nat(150)).map(([[cells, order, style], fault]) => {
    const chosen = style === 0 ? order : [0, 1, 2, 3];
    const pairs = chosen.map((at) => `"${NAMES[at]}":${at < 2 ? cells[at] : JSON.stringify(cells[at])}`);
    const sound = `{${pairs.join(style === 1 ? ", " : ",")}}`;
    const faulty = [sound.slice(0, -1), `${sound}}`, sound.replace(",", "{"), sound.replace("{", ","), sound + sound];
    const text = faulty[fault] ?? (fault === 9 ? `${sound} ` : sound);
    return {
      text,
      read: faulty[fault] ? "MalformedRecord" : valuesOf(cells.map((cell, at) => (chosen.includes(at) ? cell : null))),
    };
  });
  return fc.assert(
    fc.asyncProperty(many(line), lineEnd, sizes, async (lines, end, options) => {
      const content = ["{}", ...lines.map(({ text }) => text)].join(end);
      const { records } = await decode(content, { format: "nd-json" }, { ...options, fields });
      expect(
        records.slice(1).map(({ raw, flaw, values, lineNumber }) => [String(raw), flaw ?? values, lineNumber]),
      ).toEqual(lines.map(({ text, read }, index) => [text, read, index + 2]));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("CSV lines read as csv-parse reads each", () => {
  const line = fc.tuple(row, fc.nat(40), fc.nat(150)).map(([cells, quoted, fault]) => {
    const written = cells.map((cell, at) =>
      cell !== null && quoted < 16 && (quoted >> at) & 1 ? `"${cell}"` : (cell ?? ""),
    );
    const sound = written.join(",");
    return [`${sound},x`, "1,2,x", ",,,", "", '1,2,"a""b","c,d"'][fault] ?? sound;
  });
  const cast = (value: string, { quoting }: any) => (value === "" && !quoting ? null : value);
  const settings = { format: "csv", hasHeader: true, skipHeaderRows: 0, trim: false, trailingDelimiters: 0 };
  return fc.assert(
    fc.asyncProperty(many(line), lineEnd, sizes, async (lines, end, options) => {
      const { records } = await decode([NAMES.join(), ...lines].join(end), settings, { ...options, fields });
      const expected = lines.flatMap((text, index) => {
        if (/^,*$/.test(text)) return [];
        const [cells]: any[] = parse(text, { cast });
        return [[text, cells.length === 4 ? valuesOf(cells) : "WrongFieldCount", index + 2]];
      });
      expect(records.map(({ raw, flaw, values, lineNumber }) => [String(raw), flaw ?? values, lineNumber])).toEqual(
        expected,
      );
    }),
    { seed: 2, numRuns: 40 },
  );
});

test("a column keeps every text as it goes from a few values to all different ones", async () => {
  const texts = Array.from(
    { length: 20_000 },
    (_, at) => "x".repeat(at % 7 === 0 ? at % 200 : 1) + (at < 1000 ? at % 5 : at),
  );
  const content = texts.map((s) => JSON.stringify({ s })).join("\n");
  const { records } = await decode(content, { format: "nd-json" }, { fields });
  expect(records.map(({ values }) => values.s)).toEqual(texts);
});
