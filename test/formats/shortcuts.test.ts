import { LIST, listValue, VARCHAR } from "@duckdb/node-api";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { Memory } from "../../src/engine/columns/memory.js";
import { NumberVector } from "../../src/engine/columns/vectors.js";
import { Engine } from "../../src/engine/engine.js";
import { plainBoolean, plainDouble, plainLong, plainTimestamp } from "../../src/formats/text/shortcuts.js";
import { convert } from "../../src/sql/conversions.js";
import { plain } from "../../src/sql/expression.js";
import { temporaryFolder } from "../support/sandbox.js";

const engine = new Engine({ spillFolder: temporaryFolder() });
afterAll(() => engine.close());

const numbers = fc.oneof(
  fc.stringMatching(/^-?\d{1,20}$/),
  fc.stringMatching(/^-?\d{0,18}\.\d{0,25}$/),
  fc.stringMatching(/^-?\d{1,3}(\.\d{1,18})?[eE][-+]?\d{1,3}$/),
  fc.bigInt({ min: -900_000_000n, max: 900_000_000n }).map((near) => String((near < 0n ? -1n : 1n) * 2n ** 63n - near)),
  fc.double().map(String),
  fc.constantFrom("16777217", "16777217.0000000001", "1.00000005960464477539062501", "-0", "-0.0", "1e-400", "3.5e38"),
);
const times = fc.oneof(
  fc.stringMatching(
    /^(0001|1600|1900|1969|2000|2024|9999|\d{4})-[01]\d-[0-3]\d([T ][0-2]\d:[0-6]\d:[0-6]\d(\.\d{0,10})?(Z|[-+][01]\d:[0-6]\d)?)?$/,
  ),
  fc
    .date({ noInvalidDate: true, min: new Date("0001-01-01"), max: new Date("9999-12-31") })
    .map((date) => date.toISOString()),
);
const damage = (texts: fc.Arbitrary<string>) =>
  fc.oneof(
    texts,
    texts,
    fc
      .tuple(texts, fc.nat(30), fc.constantFrom(..."-+.:/ _eTZ0"))
      .map(([text, at, mark]) => text.slice(0, at) + mark + text.slice(at + 1)),
  );

test.each([
  ["long", numbers, (bytes: any, end: any, vector: any) => plainLong(bytes.bytes, 0, end, vector, 0)],
  ["double", numbers, (bytes: any, end: any, vector: any) => plainDouble(bytes.bytes, 0, end, vector, 0, 0x2e)],
  ["float", numbers, (bytes: any, end: any, vector: any) => plainDouble(bytes.bytes, 0, end, vector, 0, 0x2e)],
  ["timestamp", times, (bytes: any, end: any, vector: any) => plainTimestamp(bytes.view, 0, end, vector, 0)],
  [
    "boolean",
    fc.mixedCase(fc.constantFrom("true", "false", "0", "1", "2", "truer")),
    (bytes: any, end: any, vector: any) => plainBoolean(bytes.view, 0, end, vector, 0),
  ],
] as const)("a %s that is short-cut has the value that convert gives it", async (type, texts, shortcut) => {
  const memory = new Memory();
  const [bytes, vector] = [memory.bytes(100), new NumberVector(type, memory, 1)];
  const read = {
    long: () => vector.longs[0],
    timestamp: () => vector.longs[0],
    boolean: () => vector.longs[0] === 1n,
    double: () => vector.doubles[0],
    float: () => Math.fround(vector.doubles[0]!),
  }[type];
  const taken = fc
    .sample(damage(texts), { seed: 1, numRuns: 10_000 })
    .flatMap((text) => (text && shortcut(bytes, bytes.bytes.write(text), vector) ? [[text, read()]] : []));
  expect(taken.length).toBeGreaterThan(1000);

  const { sql } = convert(plain("text", "string"), type);
  const select = `SELECT text, ${type === "timestamp" ? `epoch_us(${sql})` : sql} FROM (SELECT unnest($1) AS text)`;
  const judged = await engine.withConnection((connection) =>
    connection.runAndReadAll(select, [listValue(taken.map(([text]) => text as string))], [LIST(VARCHAR)]),
  );
  expect(taken).toEqual(judged.getRows());
});
