import type * as Kafka from "@platformatic/kafka";
import { causesOf, clientOptions, kafkaOutage, loadKafka, type KafkaConnection } from "./client.js";

/** Well below the megabyte that a broker takes by default. */
const REQUEST_BYTES = 512 * 1024;
const BROKERS_DEFAULT = -1;

export interface Outgoing {
  key?: Uint8Array;
  value: Uint8Array;
  headers: [name: string, value: string][];
}

/** Resolves once every in-sync replica has the messages. It makes the topic if it is absent. Throws `Outage`. */
export async function produce(
  connection: KafkaConnection,
  topic: string,
  messages: Outgoing[],
  signal: AbortSignal,
): Promise<void> {
  const kafka = await loadKafka();
  // A topic that was just made takes a moment to be known everywhere.
  const options = { ...clientOptions(connection), retries: 3, retryDelay: 200 };
  const [admin, producer] = [new kafka.Admin(options), new kafka.Producer(options)];
  try {
    await producer.metadata({ topics: [topic] }).catch(async (error: Error) => {
      if (!error.message.startsWith("Unknown topic")) throw error;
      await makeTopic(admin, topic);
    });
    for (const group of inRequests(messages)) {
      signal.throwIfAborted();
      await producer.send({ acks: kafka.ProduceAcks.ALL, messages: group.map((message) => toRecord(topic, message)) });
    }
  } catch (error) {
    throw kafkaOutage(connection, error);
  } finally {
    await Promise.allSettled([admin.close(), producer.close()]);
  }
}

async function makeTopic(admin: Kafka.Admin, topic: string): Promise<void> {
  await admin
    .createTopics({ topics: [topic], partitions: BROKERS_DEFAULT, replicas: BROKERS_DEFAULT })
    .catch((error: unknown) => {
      if (!causesOf(error).some(({ apiId }) => apiId === "TOPIC_ALREADY_EXISTS")) throw error;
    });
}

function* inRequests(messages: Outgoing[]): Generator<Outgoing[]> {
  let [from, bytes] = [0, 0];
  for (const [index, { key, value, headers }] of messages.entries()) {
    const size = (key?.length ?? 0) + value.length + Buffer.byteLength(headers.join());
    if (index > from && bytes + size > REQUEST_BYTES) {
      yield messages.slice(from, index);
      [from, bytes] = [index, 0];
    }
    bytes += size;
  }
  yield messages.slice(from);
}

function toRecord(topic: string, { key, value, headers }: Outgoing): Kafka.MessageToProduce {
  // As buffers, the names of headers may repeat.
  const named = headers.map(([name, text]) => [Buffer.from(name), Buffer.from(text)] as const);
  return { topic, key: key && Buffer.from(key), value: Buffer.from(value), headers: new Map(named) };
}
