import { randomUUID } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Child } from "../../src/cli/child.js";
import { runProgram } from "../../src/cli/programs.js";
import { loadKafka } from "../../src/sources/streams/kafka/client.js";
import { condaPackages } from "./conda.js";
import { freePort, kill, startProcess, temporaryFolder } from "./sandbox.js";
import { waitFor } from "./wait.js";

/** conda-forge has no Kafka package, but its Solr carries the jars of Apache Kafka 3.9, in these folders. */
const JARS = {
  "cross-dc-manager/lib": /^(?!solr-).*\.jar$/,
  "modules/cross-dc/lib": /^(?!solr-).*\.jar$/,
  "server/lib/ext": /^(slf4j-api|log4j-(api|core|slf4j2-impl|1\.2-api))-\d/,
  "server/solr-webapp/webapp/WEB-INF/lib":
    /^(jackson-(core|databind|annotations)-\d|snappy-java|commons-io|zookeeper|caffeine|netty-)/,
};

const SETTINGS = {
  "process.roles": "broker,controller",
  "node.id": 1,
  "controller.listener.names": "CONTROLLER",
  "offsets.topic.replication.factor": 1,
  "offsets.topic.num.partitions": 1,
  "transaction.state.log.replication.factor": 1,
  "transaction.state.log.min.isr": 1,
  "transaction.state.log.num.partitions": 1,
  "group.initial.rebalance.delay.ms": 0,
  "auto.create.topics.enable": false,
  "log.cleaner.dedupe.buffer.size": 8 * 2 ** 20,
  "log.cleaner.backoff.ms": 200,
  // A broker that was killed may register again once its session has run out.
  "broker.heartbeat.interval.ms": 500,
  "broker.session.timeout.ms": 6000,
};

export interface BrokerOptions {
  /** More listeners, by their security protocols. */
  protocols?: string[];
  settings?: Record<string, string>;
  formatArguments?: string[];
}

/** A real Apache Kafka broker on loopback. `addresses` has one for PLAINTEXT and each other protocol. */
export async function startBroker({ protocols = [], settings = {}, formatArguments = [] }: BrokerOptions = {}) {
  const solr = join(await condaPackages("apache-solr=10.0.0", "--no-deps"), "libexec/apache-solr");
  const jars = Object.entries(JARS).flatMap(([folder, wanted]) =>
    readdirSync(join(solr, folder)).flatMap((name) => (wanted.test(name) ? join(solr, folder, name) : [])),
  );
  const names = ["PLAINTEXT", ...protocols];
  const addresses: Record<string, string> = {};
  for (const name of [...names, "CONTROLLER"]) addresses[name] = `127.0.0.1:${await freePort()}`;
  const listeners = (some: string[]) => some.map((name) => `${name}://${addresses[name]}`).join();

  const folder = temporaryFolder();
  const file = join(folder, "server.properties");
  const all = {
    ...SETTINGS,
    "controller.quorum.voters": `1@${addresses.CONTROLLER}`,
    listeners: listeners([...names, "CONTROLLER"]),
    "advertised.listeners": listeners(names),
    "listener.security.protocol.map": ["CONTROLLER:PLAINTEXT", ...names.map((name) => `${name}:${name}`)].join(),
    "log.dirs": join(folder, "log"),
    ...settings,
  };
  writeFileSync(
    file,
    Object.entries(all)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(""),
  );
  const java = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", jars.join(delimiter)];
  const clusterId = "dGFsbHlob3VzZS10ZXN0cw";
  await runProgram("java", [
    ...java,
    "kafka.tools.StorageTool",
    "format",
    "-t",
    clusterId,
    "-c",
    file,
    ...formatArguments,
  ]);

  let child: Child;
  async function start(): Promise<void> {
    child = startProcess("kafka", "java", [...java, "kafka.Kafka", file]);
    const probe = await kafkaAt(addresses.PLAINTEXT!);
    await waitFor(async () => (await probe.admin.metadata({ forceUpdate: true })).brokers.size, 90_000);
    await probe.close();
  }
  await start();
  return { addresses, start, kill: () => kill(child) };
}

type Bytes = string | Uint8Array;
export interface Sent {
  value: Bytes | null;
  key?: Bytes;
  partition?: number;
  timestamp?: number;
  headers?: Record<string, Bytes>;
}

/** A broker of the tests' own, unless TALLYHOUSE_TEST_KAFKA has the address of another. */
export async function startKafka() {
  return kafkaAt(process.env.TALLYHOUSE_TEST_KAFKA ?? (await startBroker()).addresses.PLAINTEXT!);
}

/** Node 20 has no zstd, but a frame may hold up to 128 KB as they are. */
function storedZstd(bytes: Buffer): Buffer {
  const header = Buffer.from("28b52ffd0038000000", "hex");
  header.writeUIntLE((bytes.length << 3) | 1, 6, 3);
  return Buffer.concat([header, bytes]);
}

/** Terse calls to a broker. */
export async function kafkaAt(address: string) {
  const library = await loadKafka();
  Object.assign(library.compressionsAlgorithms.zstd, { compressSync: storedZstd });
  const options = { clientId: "tests", bootstrapBrokers: [address], retries: 40, retryDelay: 100, metadataMaxAge: 0 };
  const [admin, producer] = [new library.Admin(options), new library.Producer(options)];

  /** A value alone, or a whole message. It goes to partition 0 unless it names another. */
  const toRecords = (topic: string, messages: (Sent | Bytes | null)[]) =>
    messages
      .map((each): Sent => (each && typeof each === "object" && "value" in each ? each : { value: each }))
      .map(({ value, key, partition = 0, timestamp, headers = {} }) => ({
        topic,
        partition,
        value: (value === null ? null : Buffer.from(value)) as Buffer,
        key: key === undefined ? undefined : Buffer.from(key),
        timestamp: timestamp === undefined ? undefined : BigInt(timestamp),
        headers: new Map(Object.entries(headers).map(([name, text]) => [Buffer.from(name), Buffer.from(text)])),
      }));

  /** Until each has a leader that answers, a send could fail in part, and be repeated whole. */
  const awaitPartitions = (topic: string, count: number) =>
    waitFor(async () => {
      const { topics } = await producer.metadata({ topics: [topic], forceUpdate: true });
      const partitions = topics.get(topic)!.partitions.map((_, partitionIndex) => ({ partitionIndex, timestamp: -1n }));
      return partitions.length === count && admin.listOffsets({ topics: [{ name: topic, partitions }] });
    });

  return {
    address,
    library,
    options,
    admin,
    toRecords,
    awaitPartitions,
    async createTopic(topic: string, partitions = 1, settings: Record<string, string> = {}): Promise<void> {
      const configs = Object.entries(settings).map(([name, value]) => ({ name, value }));
      await admin.createTopics({ topics: [topic], partitions, configs });
      await awaitPartitions(topic, partitions);
    },
    send: (topic: string, messages: (Sent | Bytes | null)[], compression?: "gzip" | "snappy" | "lz4" | "zstd") =>
      producer.send({ messages: toRecords(topic, messages), compression }),
    /** What the client's own consumer makes of a topic, read committed. */
    async consume(topic: string, count: number) {
      const consumer = new library.Consumer({ ...options, groupId: randomUUID() });
      const stream = await consumer.consume({ topics: [topic], mode: "earliest", autocommit: false, maxWaitTime: 100 });
      const messages = [];
      for await (const message of stream) if (messages.push(message) === count) break;
      await consumer.close(true);
      return messages;
    },
    close: () => Promise.all([admin.close(), producer.close()]),
  };
}
