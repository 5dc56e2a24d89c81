import fc from "fast-check";
import { expect, test } from "vitest";
import type { ValueType } from "../../src/contract/values.js";
import { engineType } from "../../src/engine/types.js";
import { convert } from "../../src/sql/conversions.js";
import { plain } from "../../src/sql/expression.js";
import { evaluate } from "./evaluate.js";

const through = (...types: ValueType[]) => types.reduce(convert, plain("x", "string"));
const outcomes = async (inputs: (string | null)[], ...types: ValueType[]) =>
  (await evaluate(through(...types), inputs)).map(({ outcome }) => outcome);

const BAD = "InvalidValue";
const BIG = "OutOfRange";

// prettier-ignore
const CASES: [ValueType[], Record<string, string | null>][] = [
  [["long"], { "12": "12", " +12 ": "12", "12.0": "12", "1e3": "1000", "-9223372036854775808": "-9223372036854775808", "": null, "0e999999999999": "0",
    "55.11": BAD, "12abc": BAD, "0x10": BAD, "1_000": BAD, true: BAD, " ": BAD, "1e-400": BAD, "9223372036854775808": BIG, "1e999": BIG }],
  [["double"], { "0.1": "0.1", ".5e1": "5.0", NaN: BAD, inf: BAD, "+-1": BAD, "1_0": BAD, "1e400": BIG, "": null }],
  [["float"], { "1.00000017881393432617187499": "1.0000001", "1e39": BIG }],
  [["decimal(4,2)"], { "12.5": "12.50", "1.230": "1.23", "1250e-2": "12.50", "1.234": BIG, "100": BIG, abc: BAD }],
  [["decimal(2,2)"], { "-0.5": "-0.50", "1": BIG }],
  [["boolean"], { TRUE: "true", False: "false", "1": "true", "0": "false", yes: BAD, t: BAD, "": null }],
  [["timestamp"], { "2025-01-02": "2025-01-02T00:00:00.000Z", "2025-01-02 03:04:05+02:00": "2025-01-02T01:04:05.000Z", "2025-01-02T03-0130": "2025-01-02T04:30:00.000Z",
    "2025-01-02t03:04:05,5z": "2025-01-02T03:04:05.500Z", "2025-01-02T03:04:05.1234569Z": "2025-01-02T03:04:05.123456Z", "2025-02-30": BAD, "2019-08-22T:30:42Z": BAD,
    epoch: BAD, infinity: BAD, "2025-01-02 03:04:05+25:00": BAD, "0000-12-31": BIG, "9999-12-31T23:30:00-01:00": BIG }],
  [["json"], { '{"a": 1.10}': '{"a": 1.10}', '"nan,]"': '"nan,]"', NaN: BAD, "[1,]": BAD, "{": BAD, "": null }],
  [["json", "string"], { '"a\\nb"': "a\nb", "1.10": "1.10", "[1, 2]": "[1, 2]", null: null }],
  [["stringArray"], { '["a", 1.10, null, {"b":1e3,"c":"2.50"}]': '["a","1.10",null,"{\\"b\\":1e3,\\"c\\":\\"2.50\\"}"]', a: '["a"]', "[]": "[]", '["a"': BAD, "": null }],
  [["longArray"], { '[1, "2", null, 9007199254740993.0]': "[1,2,null,9007199254740993]", "7": "[7]", "[1.5]": BAD, "[[1]]": BAD, "[1e30]": BIG }],
  [["doubleArray", "longArray"], { "[1, 2]": "[1,2]", "[2.7]": BAD, "[]": "[]" }],
  [["double", "long"], { "2": "2", "2.7": BAD, "9223372036854775808": BIG }],
  [["double", "float"], { "0.1": "0.1", "1e39": BIG }],
  [["double", "decimal(4,2)"], { "0.1": "0.10", "0.125": BIG }],
  [["long", "double"], { "9007199254740993": "9007199254740992.0" }],
  [["long", "boolean"], { "1": "true", "0": "false", "2": BAD }],
  [["long", "timestamp"], { "-1": "1969-12-31T23:59:59.999Z", "1667337655000000": BIG }],
  [["timestamp", "long"], { "1969-12-31T23:59:59.9996": "-1", "1970-01-01T00:00:00.0006": "0" }],
  [["decimal(4,2)", "decimal(3,1)"], { "1.5": "1.5", "1.55": BIG }],
  [["boolean", "long"], { true: BAD }],
];

test.each(CASES)("text through %j converts as documented", async (types, cases) => {
  const inputs = Object.keys(cases);
  const results = await outcomes(inputs, ...types);
  expect(Object.fromEntries(inputs.map((input, i) => [input, results[i]]))).toEqual(cases);
});

const TYPES: ValueType[] = ["string", "long", "double", "float", "boolean", "timestamp", "json", "decimal(38,9)"];
TYPES.push("decimal(38,38)", "stringArray", "longArray", "doubleArray", "floatArray");

test.each(TYPES)("%s converts to every type without throwing, and loses no value without a failure", async (from) => {
  const inputs = ["1", "0", "-0.5", "1e30", "1e300", "-9223372036854775808", "true", "9999-12-31", "[1,2.5]", '"a"'];
  for (const to of TYPES) {
    for (const result of await evaluate(through(from, to), inputs)) {
      expect(result.failed, `${from} to ${to}`).toBe(result.value === null);
      expect(result.engineType).toBe(engineType(to));
    }
  }
});

const digits = (maxLength: number) => fc.string({ unit: fc.constantFrom(..."0000123456789"), maxLength });
const numberLike = fc.oneof(
  fc.string({ unit: fc.constantFrom(..."0123456789+-.eE_x "), minLength: 1, maxLength: 6 }),
  fc
    .tuple(
      fc.constantFrom("", "-", "+"),
      digits(22),
      fc.option(digits(12)),
      fc.option(fc.integer({ min: -45, max: 45 }), { freq: 2 }),
    )
    .map(
      ([sign, whole, fraction, power]) =>
        `${sign}${whole || "0"}${fraction === null ? "" : `.${fraction}`}${power === null ? "" : `e${power}`}`,
    ),
);
const numbers = fc.sample(numberLike, { seed: 1, numRuns: 6000 });

/** The number that `text` spells, times ten to the `scale`, by integer arithmetic alone. */
function scaled(text: string, scale: number) {
  const match = /^ *([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:[eE]([+-]?\d+))? *$/.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction, power = "0"] = match;
  const shift = Number(power) - fraction.length + scale;
  const [all, unit] = [BigInt(sign + whole + fraction), 10n ** BigInt(Math.abs(shift))];
  return shift >= 0 ? { value: all * unit, exact: true } : { value: all / unit, exact: all % unit === 0n };
}

test("a long is read exactly or not at all", async () => {
  const results = await outcomes(numbers, "long");
  numbers.forEach((text, i) => {
    const number = scaled(text, 0);
    if (number?.exact && BigInt.asIntN(64, number.value) === number.value)
      expect(results[i], text).toBe(`${number.value}`);
    else expect(results[i], text).toBe(number && Math.abs(Number(text)) >= 2 ** 63 ? BIG : BAD);
  });
});

test.each([
  [38, 9],
  [18, 0],
  [9, 4],
  [4, 4],
  [38, 38],
])("a decimal(%i,%i) is read exactly or not at all", async (precision, scale) => {
  const results = await outcomes(numbers, `decimal(${precision},${scale})`);
  const limit = 10n ** BigInt(precision);
  numbers.forEach((text, i) => {
    const number = scaled(text, scale);
    if (number?.exact && number.value < limit && number.value > -limit)
      expect(scaled(results[i]!, scale), text).toEqual(number);
    else expect(results[i], text).toBe(number ? BIG : BAD);
  });
});

test("a double is read as JavaScript reads it", async () => {
  const results = await outcomes(numbers, "double");
  numbers.forEach((text, i) => {
    if (!scaled(text, 0)) expect(results[i], text).toBe(BAD);
    else if (!Number.isFinite(Number(text))) expect(results[i], text).toBe(BIG);
    else expect(Number(results[i]), text).toBe(Number(text));
  });
});

test("a timestamp with any offset is the instant that JavaScript reads", async () => {
  const date = fc.date({ min: new Date("0001-01-03"), max: new Date("9999-12-29"), noInvalidDate: true });
  const offset = fc.constantFrom("Z", "+00:00", "-08:00", "+05:45", "+23:59");
  const texts = fc
    .sample(fc.tuple(date, offset), { seed: 2, numRuns: 2000 })
    .map(([d, o]) => d.toISOString().replace("Z", o));
  expect(await outcomes(texts, "timestamp")).toEqual(texts.map((text) => new Date(text).toISOString()));
});

test("text is JSON exactly where JSON.parse takes it", async () => {
  const unit = fc.constantFrom(
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    '"a"',
    '"',
    "1",
    "-",
    "0",
    ".5",
    " ",
    "NaN",
    "Infinity",
    "null",
    "\\",
    "/**/",
    "\t",
  );
  const texts = fc.sample(fc.string({ unit, minLength: 1, maxLength: 5 }), { seed: 3, numRuns: 6000 });
  const expected = texts.map((text) => {
    try {
      JSON.parse(text);
      return text;
    } catch {
      return BAD;
    }
  });
  expect(await outcomes(texts, "json")).toEqual(expected);
});
