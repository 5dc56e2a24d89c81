import fc from "fast-check";
import { expect, test } from "vitest";
import { decode } from "./decode.js";

const JSON_FORMAT = { format: "nd-json" };
const text = fc.string({
  unit: fc.oneof(fc.constantFrom(...'"\\/\n\t\0 {}[],:#!'), fc.string({ unit: "binary", minLength: 1, maxLength: 1 })),
  maxLength: 12,
});
const key = fc.oneof(fc.constantFrom("a", "ab", "abc", "abcd", "abcde", "__proto__", ""), text);
const object = fc.dictionary(key, fc.oneof(text, fc.jsonValue({ maxDepth: 3, stringUnit: "binary" })), { maxKeys: 6 });
const sizes = fc.record({ readBytes: fc.integer({ min: 1, max: 200 }), batchBytes: fc.integer({ min: 1, max: 400 }) });

/** The same JSON as other writers spell it: spaced out, or with every character beyond ASCII escaped. */
const spelt = fc.tuple(object, fc.boolean(), fc.boolean()).map(([value, spaced, escaped]) => {
  const json = spaced ? JSON.stringify(value, null, "\t").replaceAll("\n", " ") : JSON.stringify(value);
  return escaped
    ? json.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    : json;
});

const damaged = fc
  .tuple(spelt, fc.nat(), fc.nat(2), fc.constantFrom("", ...'"\\{}[],: 0-.eEtn\x01'))
  .map(([json, at, cut, insert]) => [...json].toSpliced(at % json.length, cut, insert).join(""));

function expectSame(record: any, line: string) {
  let parsed;
  try {
    parsed = JSON.parse(line);
  } catch {}
  if (typeof parsed !== "object" || parsed === null || Array.isArray(parsed))
    return expect(record.flaw).toBe("MalformedRecord");
  const present = Object.entries<any>(parsed).filter(([, value]) => value !== null);
  if (present.some(([, value]) => typeof value === "string" && !value.isWellFormed()))
    return expect(record.flaw).toBe("InvalidEncoding");
  expect(record.flaw).toBeUndefined();
  expect(Object.keys(record.values).sort()).toEqual(present.map(([name]) => name).sort());
  for (const [name, value] of present)
    expect(typeof value === "string" ? record.values[name] : JSON.parse(record.values[name])).toEqual(value);
}

test("each line reads as JSON.parse reads it, wherever reads and batches end", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof(spelt, damaged), { maxLength: 8 }),
      fc.constantFrom("\n", "\r\n"),
      sizes,
      async (rest, lineEnd, options) => {
        const lines = ["{}", ...rest.filter((line) => line.trim() !== "")];
        const content = Buffer.from(lines.join(lineEnd));
        const { records } = await decode(content, JSON_FORMAT, options);
        expect(records.map(({ raw }) => raw.toString())).toEqual(lines);
        records.forEach((record, index) => {
          expectSame(record, lines[index]!);
          expect(record).toMatchObject({ recordNumber: index + 1, lineNumber: index + 1 });
          expect(content.subarray(record.byteOffset, record.byteOffset + record.raw.length)).toEqual(record.raw);
        });
      },
    ),
    { seed: 1, numRuns: 600 },
  ));

test("an array and pretty-printed objects give the records that lines do", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(object, { minLength: 1, maxLength: 5 }),
      fc.nat(2),
      sizes,
      async (rest, style, options) => {
        const objects = [{ first: 1 }, ...rest];
        const pretty = (value: unknown) => JSON.stringify(value, null, 2);
        const content = [JSON.stringify(objects), pretty(objects), objects.map(pretty).join("\n")][style]!;
        const { records, error } = await decode(content, JSON_FORMAT, options);
        expect([records.length, error]).toEqual([objects.length, undefined]);
        records.forEach((record, index) => {
          expectSame(record, JSON.stringify(objects[index]));
          expect(Buffer.from(content).subarray(0, record.byteOffset).toString().split("\n").length).toBe(
            record.lineNumber,
          );
        });
      },
    ),
    { seed: 2, numRuns: 200 },
  ));

const outline = async (content: string) =>
  (await decode(content, JSON_FORMAT)).records.map(({ values, flaw }) => flaw ?? values.k);

test.each([
  ['{"k":\n{"k":2}\n{"k":3}\n'],
  ['{"a":[\n{"k":2}\n{"k":3}\n'],
  ['[{"k":1}\n{"k":2}\n{"k":3}\n'],
  ['[{"k":1}]\n{"k":2}\n{"k":3}\n'],
  ['[2025-01-01] started\n{"k":2}\n{"k":3}\n'],
  ['{\n{"k":2}\n{"k":3}\n'],
])("a broken first line does not make a file a document: %j", async (content) => {
  expect(await outline(content)).toEqual(["MalformedRecord", "2", "3"]);
});

test.each([
  ['[{"k":1},{"k":oops},{"k":3}]'],
  ['[{"k":1},7,{"k":3}]'],
  ['[\n  {\n    "k": 1\n  },\n  {\n    "k": 2\n  ,\n  {\n    "k": 3\n  }\n]'],
  ['[\n  {"k": 1},\n  {"k": "open},\n  {"k": 3}\n]'],
  ['{\n  "k": 1\n}\n{\n  "k": \n{\n  "k": 3\n}\n'],
])("a broken object in a document costs only itself: %j", async (content) => {
  expect(await outline(content)).toEqual(["1", "MalformedRecord", "3"]);
});

test.each([['[{"k":1},\n{"k":2'], ['[{"k":1},\n']])(
  "an array that is cut short is a file error: %j",
  async (content) => {
    const { records, error } = await decode(content, JSON_FORMAT);
    expect(records.map(({ values }) => values.k)).toEqual(["1"]);
    expect(error).toMatch(/cut short/);
  },
);

test("JSON may nest 128 deep and no deeper", async () => {
  const nested = (depth: number) => `{"k":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}\n`;
  const { records } = await decode(nested(128) + nested(129) + nested(100_000), JSON_FORMAT);
  expect(records.map(({ flaw }) => flaw)).toEqual([undefined, "MalformedRecord", "MalformedRecord"]);
});

test.each([17, 40])(
  "a line of %i MB is one reject, and the lines around it keep their positions",
  async (megabytes) => {
    const long = `{"k":"${"x".repeat(megabytes * 2 ** 20)}"}\n`;
    const { records } = await decode(`{"k":1}\n${long}{"k":3}\n`, JSON_FORMAT);
    expect(records.map(({ flaw, lineNumber, byteOffset, raw }) => [flaw, lineNumber, byteOffset, raw.length])).toEqual([
      [undefined, 1, 0, 7],
      ["RecordTooLarge", 2, 8, 2 ** 20],
      [undefined, 3, 8 + long.length, 7],
    ]);
  },
);
