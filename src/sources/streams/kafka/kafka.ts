import { setTimeout as sleep } from "node:timers/promises";
import { Outage } from "../../../contract/errors.js";
import { groupBy } from "../../../contract/grouping.js";
import type { Schemas } from "../../../contract/schemas.js";
import {
  advance,
  OffsetsLost,
  type Chunk,
  type Positions,
  type StartingPoint,
  type Stream,
  type StreamSource,
} from "../stream.js";
import type { KafkaConnection } from "./client.js";
import { Cluster, leaderOf, nameOf, type Partition } from "./cluster.js";
import { fetchFrom, type Fetched } from "./fetch.js";
import { findLosses, isRemade, movesTo } from "./losses.js";

/** How often new partitions and topics are looked for. */
const SURVEY_EVERY_MS = 3000;

export const KAFKA: StreamSource<KafkaConnection> = {
  family: "kafka",
  open: async (_, connection) => new KafkaStream(await Cluster.open(connection)),
};

export async function testKafka(connection: KafkaConnection): Promise<void> {
  const cluster = await Cluster.open(connection);
  try {
    const partitions = await cluster.partitions();
    if (partitions.length === 0) throw new Outage(`No topic matches the pattern "${connection.topicName}".`);
    // Only this reaches the brokers at the addresses that they advertise.
    await cluster.offsets(partitions, "latest");
  } finally {
    cluster.close();
  }
}

/** Every partition of a connection's topics, read committed. */
class KafkaStream implements Stream {
  /** How far messages have been handed out, which is ahead of what is committed. */
  #positions: Positions = new Map();
  #partitions: Partition[] = [];
  #surveyedAt = 0;
  #ends: Map<string, number> | undefined;
  /** By broker. A fetch outlives the read that began it, so a quiet broker does not hold up a busy one. */
  #fetches = new Map<string, Promise<{ broker: string; fetched: Fetched[] }>>();
  #turn = 0;

  constructor(readonly cluster: Cluster) {}

  start(saved: Positions, from: StartingPoint): Promise<Chunk[]> {
    this.#positions = saved;
    return this.#survey(from);
  }

  async read(waitMs: number): Promise<Chunk[]> {
    const added = Date.now() - this.#surveyedAt > SURVEY_EVERY_MS ? await this.#survey("earliest") : [];
    if (added.length > 0) return added;
    try {
      return await this.#fetch(waitMs);
    } catch {
      // Leaders move and brokers drop idle links, so one failure is no outage yet.
      this.#fetches.clear();
      await this.#requireNoLoss();
      return [...(await this.#survey("earliest")), ...(await this.#fetch(waitMs))];
    }
  }

  async lag(positions: Positions): Promise<Schemas["PartitionPosition"][]> {
    const partitions = this.#ends ? this.#partitions : await this.cluster.partitions();
    const ends = this.#ends ?? (await this.cluster.offsets(partitions, "latest"));
    return partitions.flatMap(({ topic, partition }) => {
      const offset = positions.get(topic)?.offsets[partition] ?? undefined;
      if (offset === undefined) return [];
      return [{ topic, partition, offset, lag: Math.max(0, (ends.get(nameOf({ topic, partition })) ?? 0) - offset) }];
    });
  }

  skipLost(saved: Positions): ReturnType<typeof findLosses> {
    return findLosses(this.cluster, saved);
  }

  async rewind(from: StartingPoint): Promise<Chunk[]> {
    const partitions = await this.cluster.partitions();
    return movesTo(partitions, await this.cluster.offsets(partitions, from));
  }

  close(): void {
    this.cluster.close();
  }

  /** Learns the partitions, and gives a start to each that has none. One that joins those being read starts at its first. */
  async #survey(from: StartingPoint): Promise<Chunk[]> {
    const partitions = await this.cluster.partitions();
    if (partitions.some((each) => isRemade(each, this.#positions))) await this.#requireNoLoss();
    const fresh = partitions.filter((each) => this.#offsetOf(each) === undefined);
    const offsets = await this.cluster.offsets(fresh, fresh.length === partitions.length ? from : "earliest");
    const starts = movesTo(fresh, offsets, this.#positions);
    this.#ends ??= await this.cluster.offsets(partitions, "latest");
    [this.#partitions, this.#surveyedAt] = [partitions, Date.now()];
    this.#positions = advance(this.#positions, starts);
    return starts;
  }

  async #requireNoLoss(): Promise<void> {
    const { losses } = await findLosses(this.cluster, this.#positions);
    if (losses.length > 0) throw new OffsetsLost(losses.join(" "));
  }

  async #fetch(waitMs: number): Promise<Chunk[]> {
    if (this.#partitions.length === 0) return sleep(waitMs, []);
    const begun = this.#beginFetches(waitMs);
    do {
      const { broker, fetched } = await Promise.race(this.#fetches.values());
      this.#fetches.delete(broker);
      const chunks = this.#accept(fetched);
      if (chunks.length > 0) return chunks;
    } while (begun.some((broker) => this.#fetches.has(broker)));
    return [];
  }

  #beginFetches(waitMs: number): string[] {
    const free = [...groupBy(this.#partitions, leaderOf)].filter(([broker]) => !this.#fetches.has(broker));
    this.#turn++;
    for (const [broker, led] of free) {
      // A broker fills its answer in the order asked, so the partitions take turns at coming first.
      const first = this.#turn % led.length;
      const wanted = [...led.slice(first), ...led.slice(0, first)].map((each) => ({
        ...each,
        from: this.#offsetOf(each)!,
      }));
      const fetch = fetchFrom(this.cluster, wanted, waitMs).then((fetched) => ({ broker, fetched }));
      fetch.catch(() => {});
      this.#fetches.set(broker, fetch);
    }
    return free.map(([broker]) => broker);
  }

  #accept(fetched: Fetched[]): Chunk[] {
    for (const each of fetched) this.#ends!.set(nameOf(each), each.end);
    // After a change of leader, two brokers may both answer for one offset.
    const chunks = fetched
      .filter((each) => each.from === this.#offsetOf(each) && each.next > each.from)
      .map(({ topic, partition, messages, next }) => ({
        topic,
        id: this.#positions.get(topic)!.id,
        partition,
        messages,
        next,
      }));
    this.#positions = advance(this.#positions, chunks);
    return chunks;
  }

  #offsetOf({ topic, partition }: Partition): number | undefined {
    return this.#positions.get(topic)?.offsets[partition] ?? undefined;
  }
}
