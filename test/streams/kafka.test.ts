import { randomUUID } from "node:crypto";
import { afterAll, describe, expect, test } from "vitest";
import { startKafka } from "../support/kafka.js";
import { startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";
import { range, streamSpec, topicMaker, typed } from "./streams.js";

const [service, kafka] = await Promise.all([startService(), startKafka()]);
afterAll(kafka.close);

const newTopic = topicMaker(service, kafka);

const LONG_V = { source: { inputSchema: typed({ v: "long" }) } };
const values = (numbers: unknown[], partition = 0) => numbers.map((v) => ({ value: JSON.stringify({ v }), partition }));

describe.concurrent("reading", () => {
  test("a tombstone is filtered, an empty value is a reject, and line ends split nothing", async () => {
    const { send, start } = await newTopic();
    await send('{"v":1}', null, "", '{\n"v":2\n}\n');
    const stream = await start();
    await stream.read(4);
    expect(await stream.column("v")).toEqual([1, 2]);
    expect(await stream.rejects()).toMatchObject([{ raw: "", partition: 0, offset: 2 }]);
    expect(await service.metrics(stream.id)).toMatchObject({
      totals: { numRowsRead: 4, numRowsProcessed: 2, numRowsSkippedByError: 1, numRowsSkippedByFilter: 1 },
      filteredBy: { tombstone: 1 },
    });
  });

  test("only committed transactions load, as the client's own consumer has it, and the job goes idle at lag 0", async () => {
    const { name, send, start } = await newTopic();
    const [one, other] = range(2).map(
      () =>
        new kafka.library.Producer({
          ...kafka.options,
          idempotent: true,
          timeout: 60_000,
          transactionalId: randomUUID(),
        }),
    );
    const begin = async (producer: typeof one, ...numbers: number[]) => {
      const transaction = await producer!.beginTransaction();
      await transaction.send({ messages: kafka.toRecords(name, values(numbers)) });
      return transaction;
    };
    const stream = await start();
    const [kept, dropped] = [await begin(one, 1, 2), await begin(other, -1, -2)];
    await send(...values([3]));
    await kept.commit();
    await stream.read(2);
    await dropped.abort();
    await (await begin(other, 4)).commit();
    await (await begin(one, -3)).abort();
    await Promise.all([one!.close(), other!.close()]);

    await waitFor(async () => (await stream.partitions())[0].offset === 11);
    expect((await stream.becomes("idle")).totals.numRowsRead).toBe(4);
    expect(await stream.partitions()).toEqual([{ topic: name, partition: 0, offset: 11, lag: 0 }]);
    expect(await stream.column("v")).toEqual([1, 2, 3, 4]);
    const consumed = (await kafka.consume(name, 4)).map(({ value }) => JSON.parse(String(value)).v);
    expect((await service.post("/jobs/preview", streamSpec(name))).rows.map(({ v }: any) => v)).toEqual(consumed);
  });

  test("the gaps of a compacted log are no loss", async () => {
    const compacted = { "cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0" };
    const { name, send, start } = await newTopic(1, compacted);
    const timestamp = Date.now() - 1000;
    await send(...[..."abbbbbcccc"].map((key, v) => ({ key, value: `{"v":${v}}`, timestamp })));
    // The segment that is being written is never compacted, so this starts another.
    await send({ key: "d", value: null });
    await waitFor(async () => (await service.post("/jobs/preview", streamSpec(name))).rows.length === 3);
    const stream = await start();
    expect(await stream.becomes("idle")).toMatchObject({ health: { status: "ok" }, totals: { numRowsPersisted: 3 } });
    expect(await stream.column("v")).toEqual([0, 5, 9]);
  });

  test("compressed batches load, and a restart in the middle of one repeats nothing", async () => {
    const { name, start } = await newTopic();
    for (const [index, compression] of (["gzip", "snappy", "lz4", "zstd"] as const).entries())
      await kafka.send(name, values([index * 2, "bad", index * 2 + 1]), compression);
    const stream = await start({ ...LONG_V, maxParseExceptions: 1 });
    expect((await stream.becomes("failed")).totals.numRowsRead).toBe(5);
    await stream.set("running");
    expect((await stream.becomes("failed")).totals.numRowsRead).toBe(11);
    await stream.set("running");
    await stream.read(12);
    expect(await stream.column("v")).toEqual(range(8));
  });

  test("a partition that is added is read from its start, even by a job that began at the latest", async () => {
    const { name, send, start } = await newTopic();
    await send(...values([1]));
    const stream = await start({ readFromPoint: "latest" });
    await stream.becomes("idle");
    await kafka.admin.createPartitions({ topics: [{ name, count: 2, assignments: null }] });
    await kafka.awaitPartitions(name, 2);
    await send(...values([2, 3], 1), ...values([4]));
    await stream.read(3);
    expect(await stream.column("v")).toEqual([2, 3, 4]);
  });

  test("a pattern reads every topic that it matches whole, later ones too", async () => {
    const prefix = randomUUID();
    const { start } = await newTopic(1, {}, { topicName: `${prefix}-[ab]`, topicNameIsPattern: true });
    const fill = (suffix: string) =>
      kafka.createTopic(prefix + suffix).then(() => kafka.send(prefix + suffix, values([suffix])));
    await Promise.all([fill("-a"), fill("-ab")]);
    const stream = await start();
    await stream.read(1);
    await fill("-b");
    await stream.read(2);
    expect(await stream.column("v")).toEqual(["-a", "-b"]);
    expect((await stream.partitions()).map(({ topic }) => topic)).toEqual([`${prefix}-a`, `${prefix}-b`]);
  });

  test("a topic that does not exist blocks the job, until its connection is mended", async () => {
    const { name, send, start } = await newTopic();
    await send(...values([1]));
    await service.request("PATCH", `/connections/${name}`, { topicName: `${name}s` });
    expect((await service.request("POST", `/connections/${name}/test`)).body.error.message).toContain(
      `Did you mean "${name}"?`,
    );
    const stream = await start();
    expect((await stream.until(({ phase }) => phase === "blocked")).statusMessage).toContain("does not exist");
    await service.request("PATCH", `/connections/${name}`, { topicName: name });
    expect(await service.post(`/connections/${name}/test`)).toEqual({ status: "ok" });
    expect((await stream.read(1)).health).toEqual({ status: "ok" });
  });
});

describe.concurrent("offsets", () => {
  test("expired offsets fail the job, and a reset moves only their partition", async () => {
    const { name, send, start } = await newTopic(2);
    await send(...values(range(10)), ...values([100], 1));
    const stream = await start();
    await stream.read(11);
    await stream.set("suspended");
    await send(...values(range(20, 10)), ...values([101], 1));
    await waitFor(async () => (await stream.partitions()).map(({ lag }) => lag).join() === "20,1");
    await kafka.admin.deleteRecords({ topics: [{ name, partitions: [{ partition: 0, offset: 25n }] }] });

    for (const _ of range(2)) {
      await stream.set("running");
      const { health } = await stream.becomes("failed");
      expect(health).toMatchObject({
        code: "offset_out_of_range",
        message: expect.stringMatching(/offsets 10 to 24 of partition 0.*\/reset/),
      });
    }
    for (const _ of range(2)) await service.post(`/jobs/${stream.id}/reset`);
    expect((await stream.logged("OffsetsReset"))[0]).toContain("offsets 10 to 24");
    await stream.set("running");
    await stream.becomes("idle");
    expect(await stream.column("v")).toEqual([...range(10), ...range(5, 25), 100, 101]);
  });

  test.each(["suspended", "running"])(
    "a topic that is made again fails a %s job, however much it has grown",
    async (status) => {
      const { name, send, start } = await newTopic(2);
      await send(...values([1, 2]), ...values([3], 1));
      const stream = await start();
      await stream.read(3);
      await stream.set(status);
      await kafka.admin.deleteTopics({ topics: [name] });
      await waitFor(() => kafka.createTopic(name).then(() => true));
      await send(...values([4, 5, 6]));
      if (status === "suspended") await stream.set("running");
      expect((await stream.becomes("failed")).health).toMatchObject({
        code: "offset_out_of_range",
        message: expect.stringContaining("deleted and made again"),
      });
      await service.post(`/jobs/${stream.id}/reset`);
      await stream.set("running");
      await stream.read(6);
      expect(await stream.column("v")).toEqual(range(6, 1));
    },
  );

  test("a reset of a healthy job reads everything again, and supersedes its rejects", async () => {
    const { send, start } = await newTopic();
    await send(...values([1, "bad"]));
    const stream = await start(LONG_V);
    await stream.read(2);
    await service.post(`/jobs/${stream.id}/reset`);
    await stream.read(4);
    expect(await stream.column("v")).toEqual([1, 1]);
    expect(await stream.rejects()).toMatchObject([{ offset: 1, state: "open" }]);
    expect(await stream.rejects({ state: "superseded" })).toHaveLength(1);
    expect(await stream.logged("OffsetsReset")).toEqual([expect.stringContaining("loaded again")]);
  });
});

describe.concurrent("the envelope", () => {
  test("keys, headers and timestamps become columns, in a replay too", async () => {
    const { send, start } = await newTopic();
    const timestamp = Date.parse("2025-01-02T03:04:05.678Z");
    const around = (id: string) => ({ key: `{"id":${id},"other":0}`, timestamp, headers: { env: "prod" } });
    await send({ ...around("9007199254740993"), value: '{"v":1}' }, { ...around("2"), value: '{"v":"two"}' });
    const formatSettings = { format: "kafka", valueFormat: { format: "nd-json" }, keyFormat: { format: "nd-json" } };
    const stream = await start({ source: { ...LONG_V.source, formatSettings }, useSchemaDiscovery: true });
    await stream.read(2);
    const [reject] = await stream.rejects();
    expect(reject).toMatchObject({ raw: '{"v":"two"}', stageRecord: { v: "two", "kafka.header.env": "prod" } });

    await stream.set("canceled");
    await stream.replay({ corrections: { [reject.id]: '{"v":2}' } });
    const shared = { __time: "2025-01-02T03:04:05.678Z", "kafka.timestamp": timestamp, "kafka.header.env": "prod" };
    expect(await stream.select("*", "v")).toEqual([
      { ...shared, v: 1, "kafka.key": 9007199254740993n },
      { ...shared, v: 2, "kafka.key": 2 },
    ]);
  });

  test("a header that is not text rejects its record only if a column reads it", async () => {
    const { name, send } = await newTopic();
    await send({ key: "k", value: "1,a", headers: { trace: Buffer.of(0xff) } });
    const valueFormat = { format: "csv", columns: ["v", "w"] };
    const source = { formatSettings: { format: "kafka", valueFormat, keyColumnName: "key", headerLabelPrefix: "h_" } };
    const preview = (spec: object) => service.post("/jobs/preview", streamSpec(name, { source, ...spec }));
    expect((await preview({})).rejects).toMatchObject([{ errors: [{ code: "InvalidEncoding", value: "h_trace" }] }]);
    const columns = [
      { columnName: "v", expression: '"v"' },
      { columnName: "key", expression: '"key"' },
    ];
    for (const spec of [{ mappings: columns }, { dimensionExclusions: ["h_trace"] }])
      expect((await preview(spec)).rows).toMatchObject([{ v: 1, key: "k" }]);
  });
});

describe.concurrent("an errors topic", () => {
  test("bad orders stop the stream at the eleventh, reach the topic as they were, and load once after a fix", async () => {
    const { name, send, start } = await newTopic();
    const order = (id: number, total: string) => ({ key: `k${id}`, value: `{"id": ${id}, "total": "${total}"}` });
    const specWith = (total: string, more = {}) => ({
      source: { inputSchema: typed({ id: "long", total: "string" }) },
      mappings: [
        { columnName: "id", expression: '"id"' },
        { columnName: "total", expression: `PARSE_LONG(${total})` },
      ],
      ...more,
    });
    const stream = await start(specWith('"total"'));
    await send(...range(5).map((id) => order(id, "10")));
    await stream.read(5);

    await stream.set("suspended");
    const errorHandling = { targets: [{ type: "kafka", connectionName: name, topicName: `${name}_errors` }] };
    expect((await stream.replace(specWith('"total"', { errorHandling }))).status).toBe(200);
    await stream.set("running", { maxParseExceptions: 10 });
    const later = range(40, 5).map((id) => order(id, id % 2 ? "$10" : "10"));
    await send(...later);
    expect((await stream.becomes("failed")).totals).toMatchObject({ numRowsRead: 26, numRowsSkippedByError: 11 });

    const rejects = await stream.rejects();
    await kafka.awaitPartitions(`${name}_errors`, 1);
    const copies = (await kafka.consume(`${name}_errors`, 11)).map(({ key, value, headers }) => ({
      key: String(key),
      value: String(value),
      headers: Object.fromEntries([...headers].map((header) => header.map(String))),
    }));
    expect(copies).toMatchObject(later.filter(({ value }) => value.includes("$")).slice(0, 11));
    expect(copies.map(({ headers }) => headers.reject_id)).toEqual(rejects.map(({ id }) => id));
    expect(copies[0]!.headers).toEqual({
      reject_id: rejects[0].id,
      job_id: stream.id,
      source_name: name,
      partition_id: "0",
      record_number: "",
      record_offset: "5",
      error_index: "0",
      error_code: rejects[0].errors[0].code,
      error_message: rejects[0].errors[0].message,
      field_index: "1",
      column_name: "total",
    });

    await stream.replace(specWith(`REPLACE("total", '$', '')`, { errorHandling }));
    await stream.set("running");
    await stream.read(45);
    expect((await stream.replay()).totals.numRowsPersisted).toBe(11);
    expect(await stream.select("id, total")).toEqual(range(45).map((id) => ({ id, total: 10 })));
  });

  test("a stream may not send rejects to a topic that it reads", async () => {
    const { name } = await newTopic(1, {}, { topicName: "orders.*", topicNameIsPattern: true });
    const errorHandling = { targets: [{ type: "kafka", connectionName: name, topicName: "orders_errors" }] };
    const { body } = await service.request("POST", "/jobs", streamSpec(name, { errorHandling }));
    expect(body.error.target).toBe("errorHandling.targets[0].topicName");
  });
});
