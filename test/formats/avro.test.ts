import fc from "fast-check";
import { expect, test } from "vitest";
import { DatumReader } from "../../src/formats/avro/datum.js";
import { parseSchema } from "../../src/formats/avro/schema.js";
import { avroRecord, avroType } from "../support/files.js";

const SCHEMA = avroRecord({
  l: "long",
  d: "double",
  f: "float",
  s: ["null", "string"],
  t: { type: "long", logicalType: "timestamp-millis" },
  a: { type: "array", items: { type: "map", values: "boolean" } },
});
const [reader, writer] = [new DatumReader(parseSchema(SCHEMA)), avroType(SCHEMA)];
const finite = { noNaN: true, noDefaultInfinity: true };
const records = fc.record({
  l: fc.oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(-(2n ** 54n), 2n ** 54n), fc.bigInt(-999n, 999n)),
  d: fc.oneof(
    fc.double(finite),
    fc.maxSafeInteger().map((n) => n / 1000),
    fc.integer().map((n) => n / 100),
  ),
  f: fc.oneof(
    fc.float(finite),
    fc.integer({ min: -1e6, max: 1e6 }).map((n) => Math.fround(n / 100)),
  ),
  s: fc.option(fc.string({ unit: "binary" })),
  t: fc.date({ noInvalidDate: true }).map(Number),
  a: fc.array(fc.dictionary(fc.stringMatching(/^[a-z"]*$/), fc.boolean(), { noNullPrototype: true })),
});

test("whatever avsc writes is read exactly", () => {
  const exact = fc.property(records, (record) => {
    const text = new TextDecoder().decode(reader.decode(writer.toBuffer(record)) as Uint8Array);
    const { f, t, ...rest } = JSON.parse(text);
    const l = BigInt(/^\{"l":(-?\d+)/.exec(text)![1]!);
    expect({ ...rest, l, f: Math.fround(f), t: Date.parse(t) }).toEqual({ ...record });
  });
  fc.assert(exact, { seed: 1, numRuns: 1000 });
});

test("a datum that is cut or too long is malformed, and any bytes give JSON or a flaw", () => {
  const safe = fc.property(records, fc.nat(), fc.uint8Array(), (record, cut, noise) => {
    const datum = writer.toBuffer(record);
    for (const broken of [datum.subarray(0, cut % datum.length), Buffer.concat([datum, Buffer.of(0)])])
      expect(reader.decode(broken)).toMatchObject({ code: "MalformedRecord" });
    const read = reader.decode(Buffer.concat([datum.subarray(0, cut % datum.length), noise]));
    if (read instanceof Uint8Array) JSON.parse(new TextDecoder().decode(read));
  });
  fc.assert(safe, { seed: 1, numRuns: 500 });
});

test("a record may hold itself, to a depth", () => {
  const list = new DatumReader(parseSchema(avroRecord({ next: ["null", "Row"] })));
  expect(Buffer.from(list.decode(Buffer.of(2, 0)) as Uint8Array).toString()).toBe('{"next":{"next":null}}');
  expect(list.decode(Buffer.alloc(100_000, 2))).toMatchObject({ message: expect.stringMatching(/nests/) });
});
