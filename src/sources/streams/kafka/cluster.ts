import { promisify } from "node:util";
import { runInNewContext } from "node:vm";
import type * as Kafka from "@platformatic/kafka";
import { badArgument, Outage } from "../../../contract/errors.js";
import { groupBy } from "../../../contract/grouping.js";
import { didYouMean } from "../../../contract/suggestions.js";
import type { StartingPoint } from "../stream.js";
import { clientOptions, kafkaOutage, loadKafka, type KafkaConnection, type Library } from "./client.js";

export const READ_COMMITTED = 1;
const TIMESTAMPS = { earliest: -2n, latest: -1n };
const PATTERN_TIMEOUT_MS = 1000;

/** One partition, as the cluster last described it. */
export interface Partition {
  topic: string;
  /** Empty where the brokers are too old to give topics ids. */
  topicId: string;
  partition: number;
  leader: Kafka.Broker;
}

export const nameOf = ({ topic, partition }: Pick<Partition, "topic" | "partition">): string => `${topic}:${partition}`;

export const leaderOf = ({ leader }: Partition): string => `${leader.host}:${leader.port}`;

/** Those of these topics that the connection reads. As in Kafka's own client, a pattern must match the whole name. */
export function subscribed({ topicName, topicNameIsPattern }: KafkaConnection, names: string[]): string[] {
  if (!topicNameIsPattern) return names.filter((name) => name === topicName);
  const scope = { names, pattern: new RegExp(`^(?:${topicName})$`) };
  try {
    return runInNewContext("names.filter((name) => pattern.test(name))", scope, { timeout: PATTERN_TIMEOUT_MS });
  } catch {
    throw badArgument({ target: "topicName", message: "The pattern takes too long to match. Make it simpler." });
  }
}

/**
 * Single requests to a cluster, which throw `Outage` if they fail. There is no consumer group: the table holds the
 * offsets, and one worker reads every partition.
 */
export class Cluster {
  #client: Kafka.Base;

  static async open(connection: KafkaConnection): Promise<Cluster> {
    return new Cluster(await loadKafka(), connection);
  }

  constructor(
    readonly kafka: Library,
    readonly connection: KafkaConnection,
  ) {
    this.#client = new kafka.Base(clientOptions(connection));
  }

  /** Lends `use` a link to this broker, or to any, and the latest version of a request that both sides know. */
  async call<Answer, T = Answer>(
    name: string,
    broker: Kafka.Broker | undefined,
    use: (api: Kafka.API<unknown[], Answer>, link: Kafka.Connection) => Promise<T>,
  ): Promise<T> {
    const { kafka } = this;
    const client = this.#client;
    try {
      const api = await promisify<Kafka.API<unknown[], Answer> | undefined>((done) =>
        client[kafka.kGetApi](name, done),
      )();
      const link = await promisify<Kafka.Connection | undefined>((done) =>
        broker ? client[kafka.kGetConnection](broker, done) : client[kafka.kGetBootstrapConnection](done),
      )();
      return await use(api!, link!);
    } catch (error) {
      throw kafkaOutage(this.connection, error);
    }
  }

  /** Every partition of the connection's topics. */
  async partitions(): Promise<Partition[]> {
    const { name, topicName, topicNameIsPattern } = this.connection;
    const { brokers, topics } = await this.#metadata(topicNameIsPattern ? null : [topicName]);
    const names = new Set(subscribed(this.connection, namesOf(topics)));
    if (!topicNameIsPattern && (names.size === 0 || topics[0]!.partitions.length === 0)) {
      const hint = didYouMean(
        topicName,
        namesOf((await this.#metadata(null)).topics).filter((each) => each !== topicName),
      );
      throw new Outage(`The topic "${topicName}" does not exist, or the connection "${name}" may not read it.${hint}`);
    }
    return topics
      .filter((topic) => names.has(topic.name!))
      .flatMap(({ name: topic, topicId, partitions }) =>
        partitions.map(({ partitionIndex: partition, leaderId }) => {
          const leader = brokers.find(({ nodeId }) => nodeId === leaderId);
          if (!leader) throw new Outage(`Partition ${partition} of the topic "${topic}" has no leader.`);
          return { topic: topic!, topicId: /[1-9a-f]/.test(topicId ?? "") ? topicId : "", partition, leader };
        }),
      )
      .sort((a, b) => a.topic.localeCompare(b.topic, "en") || a.partition - b.partition);
  }

  /** By `nameOf`, each partition's first offset, or the one after its last committed message. */
  async offsets(partitions: Partition[], point: StartingPoint): Promise<Map<string, number>> {
    const answers = [...groupBy(partitions, leaderOf).values()].map((led) => {
      const topics = [...groupBy(led, ({ topic }) => topic)].map(([name, own]) => ({
        name,
        partitions: own.map(({ partition }) => ({
          partitionIndex: partition,
          currentLeaderEpoch: -1,
          timestamp: TIMESTAMPS[point],
        })),
      }));
      return this.call<Kafka.listOffsetsV9.ListOffsetsResponse>("ListOffsets", led[0]!.leader, (api, link) =>
        api.async(link, -1, READ_COMMITTED, topics),
      );
    });
    const topics = (await Promise.all(answers)).flatMap((answer) => answer.topics);
    return new Map(
      topics.flatMap(({ name: topic, partitions: found }) =>
        found.map(({ partitionIndex: partition, offset }) => [nameOf({ topic, partition }), Number(offset)] as const),
      ),
    );
  }

  close(): void {
    this.#client.close(() => {});
  }

  /** An answer in which some topic has an error is still an answer. */
  #metadata(topics: string[] | null): Promise<Kafka.metadataV12.MetadataResponse> {
    return this.call<Kafka.metadataV12.MetadataResponse>("Metadata", undefined, (api, link) =>
      api
        .async(link, topics, false, false)
        .catch((error: Kafka.ResponseError) => error.response ?? Promise.reject(error)),
    );
  }
}

function namesOf(topics: Kafka.metadataV12.MetadataResponseTopic[]): string[] {
  return topics.flatMap(({ name, isInternal }) => (name && !isInternal ? [name] : []));
}
