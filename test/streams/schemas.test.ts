import avro from "avsc";
import protobuf from "protobufjs";
import { afterAll, test, expect } from "vitest";
import { startKafka } from "../support/kafka.js";
import { framed, startRegistry } from "../support/registry.js";
import { startService } from "../support/service.js";
import { streamSpec, topicMaker } from "./streams.js";

const [service, kafka] = await Promise.all([startService(), startKafka()]);
afterAll(kafka.close);
const newTopic = topicMaker(service, kafka);

/** A topic with a registry of its own. */
async function withRegistry(format: string) {
  const [topic, registry] = await Promise.all([newTopic(), startRegistry()]);
  const connectionName = `${topic.name}_registry`;
  const secrets = { type: "basic", username: "ann", password: "secret" };
  await service.post("/connections", {
    name: connectionName,
    type: "confluent_schema_registry",
    urls: [registry.url],
    secrets,
  });
  const formatSettings = { format, parseSchemaProvider: { type: "connection", connectionName } };
  const tested = () => service.request("POST", `/connections/${connectionName}/test`);
  return { ...topic, registry, formatSettings, tested };
}

const record = (name: string, fields: Record<string, unknown>) => ({
  type: "record",
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});
const encode = (schema: any, value: unknown) => avro.Type.forSchema(schema).toBuffer(value);
const SIMPLE = record("Simple", { v: "long" });

test.concurrent("Avro values load exactly, with their schema's types, as the schema evolves", async () => {
  const { send, start, registry, formatSettings } = await withRegistry("avro_stream");
  const money = record("Money", { cents: "long" });
  const fields = {
    id: "long",
    at: { type: "long", logicalType: "timestamp-millis" },
    ratio: "double",
    count: ["null", "int"],
  };
  registry.add(9, { schema: JSON.stringify(money) }, "shop/money");
  registry.add(1, { schema: JSON.stringify(record("Order", fields)) });
  registry.add(2, {
    schema: JSON.stringify(record("Order", { ...fields, price: "Money" })),
    references: [{ name: "Money", subject: "shop/money", version: 1 }],
  });
  const { id: _, ...rest } = fields;
  // 9007199254740993, which avsc cannot write.
  const id = Buffer.from("8280808080808020", "hex");
  await send(framed(1, id, encode(record("Rest", rest), { at: 1000, ratio: 1, count: null })));
  const stream = await start({ source: { formatSettings } });
  await stream.read(1);
  const later = { id: 2, at: 2000, ratio: NaN, count: 3, price: { cents: 5 } };
  await send(framed(2, encode(record("Order", { ...fields, price: money }), later)), framed(1, id), "{}");
  await stream.read(4);

  expect(await stream.select('__time, id, ratio, "count", price')).toEqual([
    { __time: "1970-01-01T00:00:01.000Z", id: 9007199254740993n, ratio: 1, count: null, price: null },
    { __time: "1970-01-01T00:00:02.000Z", id: 2, ratio: "NaN", count: 3, price: '{"cents":5}' },
  ]);
  expect(await stream.rejects()).toMatchObject([
    { raw: framed(1, id).toString("base64"), errors: [{ code: "MalformedRecord" }] },
    { raw: "{}", errors: [{ message: expect.stringContaining("schema id") }] },
  ]);
});

test.concurrent("a registry that fails in any way blocks the job, rejects nothing and moves no offset", async () => {
  const { send, start, registry, formatSettings, tested } = await withRegistry("avro_stream");
  registry.add(1, { schema: JSON.stringify(SIMPLE) });
  registry.fault = 503;
  expect((await tested()).body.error.message).toContain("answered 503");
  await send(framed(1, encode(SIMPLE, { v: 1 })));
  const stream = await start({ source: { formatSettings } });
  for (const fault of [503, 401, 404, "silence"] as const) {
    registry.fault = fault;
    const reason = fault === "silence" ? "did not answer in time" : `answered ${fault}`;
    const job = await stream.until(({ statusMessage }) => statusMessage?.includes(reason));
    expect(job).toMatchObject({ phase: "blocked", health: { status: "warn" }, totals: { numRowsRead: 0 } });
  }
  expect(await stream.partitions()).toMatchObject([{ offset: 0, lag: 1 }]);
  registry.fault = undefined;
  expect((await tested()).status).toBe(200);
  expect(await stream.read(1)).toMatchObject({ health: { status: "ok" }, totals: { numRowsPersisted: 1 } });
  registry.close();
});

test.concurrent(
  "a schema that the registry lacks costs only its records, which a replay loads once it is back",
  async () => {
    const { send, start, registry, formatSettings: valueFormat } = await withRegistry("avro_stream");
    registry.add(1, { schema: JSON.stringify(SIMPLE) });
    registry.add(2, { schema: '"string"' });
    const message = (id: number, v: number) => ({
      key: framed(2, encode("string", `k${v}`)),
      value: framed(id, encode(SIMPLE, { v })),
    });
    await send(message(77, 1), message(1, 2));
    const stream = await start({
      source: { formatSettings: { format: "kafka", valueFormat, keyFormat: valueFormat } },
    });
    await stream.read(2);
    expect(await stream.rejects()).toMatchObject([{ offset: 0, errors: [{ code: "UnknownSchema" }] }]);
    expect(await stream.logs()).toContainEqual(
      expect.objectContaining({
        healthStatus: "error",
        code: "CannotProcessRow",
        message: expect.stringContaining("id 77"),
      }),
    );
    expect((await stream.replay()).totals).toMatchObject({ numRowsPersisted: 0, numRowsSkippedByError: 1 });

    registry.add(77, { schema: JSON.stringify(SIMPLE) });
    expect((await stream.replay()).totals.numRowsPersisted).toBe(1);
    await send(message(77, 3));
    await stream.read(3);
    expect(await stream.select('v, "kafka.key" AS k')).toEqual([1, 2, 3].map((v) => ({ v, k: `k${v}` })));
  },
);

test.concurrent("a binary record that a check refuses is shown as JSON, and takes a correction in JSON", async () => {
  const { send, start } = await newTopic();
  await send(encode(SIMPLE, { v: 1 }), encode(SIMPLE, { v: 200 }));
  const formatSettings = { format: "avro_stream", parseSchemaProvider: { type: "inline-avro", schema: SIMPLE } };
  const stream = await start({ source: { formatSettings }, checks: [{ name: "small", expression: '"v" < 100' }] });
  await stream.read(2);
  const [reject] = await stream.rejects();
  expect(reject).toMatchObject({ rawEncoding: "base64", stageRecord: { v: 200 } });
  expect((await service.request("GET", `/jobs/${stream.id}/rejects/download?format=raw`)).status).toBe(400);
  await stream.replay({ corrections: { [reject.id]: '{"v":2}' } });
  expect(await stream.column("v")).toEqual([1, 2]);
});

test.concurrent("Protobuf from a registry loads with its schema's types", async () => {
  const { name, send, start, registry, formatSettings } = await withRegistry("protobuf");
  const schema =
    'syntax = "proto3"; message Hit { int64 user_id = 1; double ratio = 2; repeated string tags = 3; uint64 big = 4; }';
  registry.add(1, { schemaType: "PROTOBUF", schema });
  const type = protobuf.parse(schema).root.lookupType("Hit");
  const hit = (value: object) => framed(1, Buffer.of(0), type.encode(type.fromObject(value)).finish());
  await send(hit({ userId: "9007199254740993", ratio: Infinity, tags: ["a"], big: "18446744073709551615" }), hit({}));
  const stream = await start({ source: { formatSettings } });
  await stream.read(2);
  expect(await stream.select("user_id, ratio, tags, big")).toEqual([
    { user_id: 0, ratio: 0, tags: [], big: 0 },
    { user_id: 9007199254740993n, ratio: "Infinity", tags: ["a"], big: 18446744073709551615n },
  ]);
  const mappings = [{ columnName: "user_id", expression: '"userId" + 1' }];
  const { rows } = await service.post("/jobs/preview", streamSpec(name, { source: { formatSettings }, mappings }));
  expect(rows).toMatchObject([{ user_id: 9007199254740994n }, { user_id: 1 }]);
});

test.concurrent("a schema that is missing or broken is a 400 that says where", async () => {
  const { name } = await newTopic();
  const refusal = async (formatSettings: object) =>
    (await service.request("POST", "/jobs", streamSpec(name, { source: { formatSettings } }))).body.error.message;
  expect(await refusal({ format: "protobuf" })).toMatch(/^source.formatSettings.parseSchemaProvider: Protobuf needs/);
  const inline = {
    format: "avro_stream",
    parseSchemaProvider: { type: "inline-avro", schema: record("R", { v: "lng" }) },
  };
  expect(await refusal({ format: "kafka", valueFormat: inline })).toMatch(/valueFormat.parseSchemaProvider: .*"lng"/);
  const parseSchemaProvider = { type: "connection", connectionName: name };
  expect(await refusal({ format: "avro_stream", parseSchemaProvider })).toContain('not "confluent_schema_registry"');
});
