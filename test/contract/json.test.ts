import fc from "fast-check";
import { expect, test } from "vitest";
import { formatsOfName } from "../../src/contract/file-names.js";
import { parseJson, parseTrustedJson, stringifyJson } from "../../src/contract/json.js";
import { validateJson } from "../../src/contract/validation.js";

const seeded = { seed: 4180, numRuns: 1000 };
const attempt = (read: () => unknown) => {
  try {
    return JSON.stringify(read());
  } catch {
    return "refused";
  }
};

test("whole or damaged, JSON is read or refused as JSON.parse would", () => {
  const junk = fc.constantFrom(
    "",
    ",",
    '"',
    "\\",
    "}",
    "]",
    "0",
    "-",
    ".",
    "e",
    "/",
    " ",
    "\n",
    "\v",
    "\u00a0",
    "\ufeff",
  );
  fc.assert(
    fc.property(fc.json({ stringUnit: "binary" }), fc.nat(), fc.nat(1), junk, (json, place, cut, inserted) => {
      const at = place % (json.length + 1);
      const text = json.slice(0, at) + inserted + json.slice(at + cut);
      expect(attempt(() => JSON.parse(stringifyJson(parseJson(text))))).toBe(attempt(() => JSON.parse(text)));
    }),
    seeded,
  );
});

test("long numbers and odd names come back as they were written", () => {
  const text = '{"__proto__":{"isLosslessNumber":true},"a":[-9223372036854775807,1234567890.12345678901234567890123]}';
  expect(stringifyJson(parseTrustedJson(text))).toBe(text);
  expect(parseJson("9007199254740993")).toBe(9007199254740993n);
});

test("a SQL parameter too long for a double arrives as its exact text", () => {
  const text =
    '{"query":"?","parameters":[{"type":"BIGINT","value":9007199254740993},{"type":"ARRAY","value":[1,null]}]}';
  expect(validateJson("QueryRequest", text).parameters!.map(({ value }) => value)).toEqual([
    "9007199254740993",
    [1, null],
  ]);
});

test("null, empty intervals, an empty flattenSpec and read-only properties all mean absent", () => {
  const source = { type: "inline", data: "", formatSettings: { flattenSpec: {} } };
  const spec = { type: "batch", target: { tableName: "t", intervals: [] }, source, mappings: null, other: null };
  expect(validateJson("JobSpec", JSON.stringify(spec))).toStrictEqual({
    type: "batch",
    target: { tableName: "t" },
    source: { ...source, formatSettings: {} },
  });
  expect(validateJson("TableSpec", '{"name":"t","totalRows":7}')).toStrictEqual({ name: "t" });
});

test.each([
  ["a.b.JSONL.zst", "nd-json", "zstd"],
  ["csv.gz", undefined, "gz"],
  ["a.csv.bak", undefined, undefined],
])("the name %s suggests %s and %s", (name, dataFormat, compressionFormat) => {
  expect(formatsOfName(name)).toEqual({ dataFormat, compressionFormat });
});
