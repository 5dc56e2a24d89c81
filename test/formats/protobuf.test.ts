import { create, toBinary } from "@bufbuild/protobuf";
import { file_google_protobuf_timestamp, FileDescriptorSetSchema, TimestampSchema } from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import protobuf from "protobufjs";
import { expect, test } from "vitest";
import { FieldSet } from "../../src/formats/field-set.js";
import { codecFor } from "../../src/formats/messages/codecs.js";
import { framed } from "../support/registry.js";

const MONEY = 'syntax = "proto2"; package shop; message Money { required sint64 cents = 1; optional string unit = 2; }';
const ORDER = `
  syntax = "proto3";
  package a.b;
  import "google/protobuf/timestamp.proto";
  import "google/protobuf/wrappers.proto";
  import "google/protobuf/struct.proto";
  import "confluent/meta.proto";
  import "confluent/type/decimal.proto";
  import "money.proto";
  message Order {
    int64 user_id = 1 [(confluent.field_meta) = { doc: "Who" }];
    uint64 big = 2;
    double ratio = 3;
    float weight = 4;
    string name = 5;
    optional string note = 6;
    State state = 7;
    repeated int32 sizes = 8;
    map<string, Line> lines = 9;
    oneof by { string card = 10; bytes token = 11; }
    google.protobuf.Timestamp at = 12;
    google.protobuf.Int64Value count = 13;
    shop.Money price = 14;
    confluent.type.Decimal tax = 15;
    google.protobuf.Struct more = 16;
    enum State { NEW = 0; PAID = 1; }
    message Line { bool gift = 1; }
  }
  message Refund { int32 amount = 1; }`;

const root = new protobuf.Root();
for (const name of ["timestamp", "wrappers", "struct"])
  root.addJSON(protobuf.common.get(`google/protobuf/${name}.proto`)!.nested!);
for (const text of [
  MONEY,
  ORDER,
  'syntax = "proto3"; package confluent.type; message Decimal { bytes value = 1; int32 scale = 3; }',
])
  protobuf.parse(text, root, { keepCase: true });
const encode = (name: string, value: object) =>
  root.lookupType(name).encode(root.lookupType(name).fromObject(value)).finish();

const codec = await codecFor(
  { format: "protobuf", parseSchemaProvider: { type: "connection", connectionName: "r" } },
  async (_, id) => ({
    type: id === 3 ? "AVRO" : "PROTOBUF",
    text: ORDER,
    references: id === 1 ? [{ name: "money.proto", text: MONEY }] : [],
  }),
);
await codec.learn!([1, 2, 3].map((id) => framed(id)));

function decode(payload: Uint8Array, fields?: FieldSet) {
  const result = codec.decode(payload, fields);
  return "text" in result ? new TextDecoder().decode(result.text) : result;
}
const order = (value: object) => framed(1, Buffer.of(0), encode("Order", value));

test("every value of a message is exact, and keeps its type", () => {
  const value = {
    user_id: "-9007199254740993",
    big: "18446744073709551615",
    ratio: 2,
    weight: 0.1,
    name: 'a"€',
    note: "",
    state: "PAID",
    sizes: [1, -2],
    lines: { x: { gift: true } },
    token: "/w==",
    at: { seconds: 1735787045, nanos: 678901000 },
    count: { value: "9007199254740993" },
    price: { cents: -5 },
    tax: { value: "/sg=", scale: 2 },
    more: { fields: { k: { stringValue: "v" } } },
  };
  expect(decode(order(value))).toBe(
    '{"user_id":-9007199254740993,"big":18446744073709551615,"ratio":2.0,"weight":0.1,"name":"a\\"€","note":"","state":"PAID",' +
      '"sizes":[1,-2],"lines":{"x":{"gift":true}},"token":"/w==","at":"2025-01-02T03:04:05.678901Z","count":9007199254740993,' +
      '"price":{"cents":-5},"tax":-3.12,"more":{"k":"v"}}',
  );
});

test("a zero that is not sent is still a zero, and only what can be absent is", () => {
  expect(decode(order({}))).toBe(
    '{"user_id":0,"big":0,"ratio":0.0,"weight":0.0,"name":"","state":"NEW","sizes":[],"lines":{}}',
  );
});

test("a field goes by its JSON name where the job calls it that", () => {
  expect(decode(order({ user_id: 7 }), new FieldSet([{ name: "userId", type: "long" }]))).toContain('"userId":7');
});

test("the indexes choose the message, nested or not", () => {
  expect(decode(framed(1, Buffer.of(2, 2), encode("Refund", { amount: 3 })))).toBe('{"amount":3}');
  expect(decode(framed(1, Buffer.of(4, 0, 0), encode("Order.Line", { gift: true })))).toBe('{"gift":true}');
  expect(decode(framed(1, Buffer.of(2, 8)))).toMatchObject({ code: "MalformedRecord" });
});

test("a cut message, text that is not UTF-8, and a schema that cannot be used each say so", () => {
  expect(decode(order({ name: "abcdef" }).subarray(0, -1))).toMatchObject({ code: "MalformedRecord" });
  expect(decode(framed(1, Buffer.of(0, 0x2a, 1, 0xff)))).toMatchObject({ code: "MalformedRecord" });
  expect(decode(Buffer.from('{"a":1}'))).toMatchObject({ message: expect.stringContaining("zero byte") });
  expect(decode(framed(2))).toMatchObject({ code: "UnknownSchema", message: expect.stringContaining("shop.Money") });
  expect(decode(framed(3))).toMatchObject({ code: "UnknownSchema", message: expect.stringContaining("is AVRO") });
});

test("any bytes give JSON or a flaw", () => {
  const property = fc.property(fc.uint8Array({ maxLength: 12 }), (bytes) => {
    const result = decode(framed(1, Buffer.of(0), bytes));
    expect(typeof result === "string" ? JSON.parse(result) : result.code).toBeTruthy();
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("an inline descriptor needs no framing, and a wrong one is refused with a hint", async () => {
  const set = create(FileDescriptorSetSchema, { file: [file_google_protobuf_timestamp.proto] });
  const descriptor = Buffer.from(toBinary(FileDescriptorSetSchema, set)).toString("base64");
  const open = (protoMessageType: string, text = descriptor) =>
    codecFor(
      { format: "protobuf", parseSchemaProvider: { type: "inline-protobuf", descriptor: text, protoMessageType } },
      async () => undefined,
    );
  const payload = toBinary(TimestampSchema, create(TimestampSchema, { seconds: 1n }));
  expect((await open("Timestamp")).decode(payload)).toMatchObject({ text: Buffer.from('"1970-01-01T00:00:01Z"') });
  await expect(open("google.protobuf.Timestmp")).rejects.toThrow('Did you mean "google.protobuf.Timestamp"?');
  await expect(open("Timestamp", "////")).rejects.toThrow("--include_imports");
});
