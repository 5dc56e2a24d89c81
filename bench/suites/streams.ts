import assert from "node:assert";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { startKafka } from "../../test/support/kafka.js";
import { startService, type Service } from "../../test/support/service.js";
import { plainHttp } from "../plain-http.js";
import { elapsedMs, median, milliseconds, percentile, type Benchmark, type Report, type RunOptions } from "./suite.js";

type Kafka = Awaited<ReturnType<typeof startKafka>>;

const PARTITIONS = 4;
const MESSAGE_BYTES = 200;
const SENT_AT_ONCE = 2000;
const PUSHES = 40;

export const STREAMS: Benchmark[] = [
  { name: "stream/kafka", run: compareWithConsumer },
  { name: "stream/push", run: timePushes },
];

function message(id: number): string {
  const at = new Date(1_735_689_600_000 + id * 37).toISOString();
  const order = { id, user_id: (id * 7919) % 100_000, at, quantity: id % 9, price: (id % 10_000) / 100 + 0.01 };
  const start = JSON.stringify({ ...order, price: Number(order.price.toFixed(2)), country: `C${id % 40}`, note: "" });
  return `${start.slice(0, -2)}${`note ${id % 5000} `.padEnd(MESSAGE_BYTES - start.length, "x")}"}`;
}

async function postStream(service: Service, connectionName: string, tableName: string): Promise<string> {
  const source = { type: "connection", connectionName };
  return (
    await service.post("/jobs", { type: "streaming", target: { tableName }, createTableIfNotExists: true, source })
  ).id;
}

async function compareWithConsumer({ records = 2_000_000, runs }: RunOptions): Promise<Report> {
  const [service, kafka] = await Promise.all([startService(), startKafka()]);
  const topic = `orders-${randomUUID()}`;
  await kafka.createTopic(topic, PARTITIONS);
  for (let from = 0; from < records; from += SENT_AT_ONCE) {
    const partition = (from / SENT_AT_ONCE) % PARTITIONS;
    const length = Math.min(SENT_AT_ONCE, records - from);
    await kafka.send(
      topic,
      Array.from({ length }, (_, index) => ({ partition, value: message(from + index) })),
    );
  }
  await service.post("/connections", {
    name: "orders",
    type: "kafka",
    bootstrapServers: kafka.address,
    topicName: topic,
  });

  const readers = [
    { name: "Tallyhouse, into committed rows", read: (run: number) => loadAll(service, `orders_${run}`, records) },
    { name: "The client's `consume()`, only counting", read: () => countAll(kafka, topic, records) },
  ].map((reader) => ({ ...reader, times: [] as number[] }));
  // The first round only warms up.
  for (let run = 0; run <= runs; run++) {
    for (const { name, read, times } of readers) {
      const time = await read(run);
      if (run > 0) times.push(time);
      console.error(`  run ${run}: ${name} ${milliseconds(time)}`);
    }
  }
  await kafka.close();
  return {
    title: `A backlog of ${records} JSON messages of ${MESSAGE_BYTES} bytes in ${PARTITIONS} partitions, everything inferred`,
    rows: readers.map(({ name, times }) => ({
      Reader: name,
      "Messages a second": ((records * 1000) / median(times)).toFixed(0),
      "Time over ours": (median(times) / median(readers[0]!.times)).toFixed(2),
    })),
  };
}

async function loadAll(service: Service, table: string, records: number): Promise<number> {
  const call = plainHttp(service);
  let id = "";
  const time = await elapsedMs(async () => {
    id = await postStream(service, "orders", table);
    while (JSON.parse(await call(`/jobs/${id}`)).totals.numRowsRead < records) await sleep(50);
  });
  await service.post(`/jobs/${id}/status`, { desiredExecutionStatus: "canceled" });
  assert.deepEqual(await service.query(`SELECT COUNT(*) AS n, SUM(id) AS total FROM ${table}`), [
    { n: records, total: (records * (records - 1)) / 2 },
  ]);
  return time;
}

async function countAll({ library, options }: Kafka, topic: string, records: number): Promise<number> {
  const consumer = new library.Consumer({ ...options, metadataMaxAge: 5000, groupId: randomUUID() });
  // Joining a group is no part of reading.
  consumer.topics.trackAll(topic);
  await consumer.joinGroup({});
  const time = await elapsedMs(async () => {
    let count = 0;
    const messages = await consumer.consume({ topics: [topic], mode: "earliest", autocommit: false, maxWaitTime: 100 });
    await new Promise<void>((resolve, reject) =>
      messages.on("data", () => ++count === records && resolve()).on("error", reject),
    );
  });
  await consumer.close(true);
  return time;
}

async function timePushes({ runs }: RunOptions): Promise<Report> {
  const service = await startService();
  const call = plainHttp(service);
  await service.post("/connections", { name: "events", type: "push_streaming" });
  await service.post("/events/events", { id: 0 });
  await service.waitForJob(await postStream(service, "events", "events"), "idle");

  let id = 0;
  async function timeOne(): Promise<number> {
    // Pushes that followed each commit at once would all meet the stream at the same point of its round.
    await sleep(Math.random() * 1000);
    const query = `SELECT id FROM events WHERE id = ${++id}`;
    return elapsedMs(async () => {
      await call("/events/events", { id });
      while (JSON.parse(await call("/query/sql", { query })).length === 0) await sleep(10);
    });
  }
  const rows = [];
  for (const others of [0, 100]) {
    const sent: Promise<unknown>[] = [];
    const traffic =
      others > 0 ? setInterval(() => sent.push(call("/events/events", { id: 0 })), 1000 / others) : undefined;
    const times = [];
    while (times.length < (PUSHES * runs) / 3) times.push(await timeOne());
    clearInterval(traffic);
    await Promise.all(sent);
    rows.push({
      "Other requests a second": String(others),
      Median: milliseconds(median(times)),
      p95: milliseconds(percentile(times, 0.95)),
    });
  }
  return { title: "From sending an event until a query has returned it", rows };
}
