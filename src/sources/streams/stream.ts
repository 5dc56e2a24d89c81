import type { Stores } from "../../catalog/stores.js";
import type { Schemas } from "../../contract/schemas.js";
import type { Message } from "../../formats/messages/message.js";

/** How far a topic has been read. Plain JSON: a table keeps it in the commit that holds the records before it. */
export interface TopicPosition {
  /** What the offsets count in, in the source's own terms. For Kafka it is the topic's id. */
  id: string;
  /** By partition, the next offset to read. */
  offsets: (number | null)[];
}

/** By topic. */
export type Positions = ReadonlyMap<string, TopicPosition>;

/** Consecutive messages of one partition. With none, it only moves the position. */
export interface Chunk {
  topic: string;
  id: string;
  partition: number;
  messages: Message[];
  /** The offset to read after it. Offsets may have gaps, so this need not follow its last message. */
  next: number;
}

export type StartingPoint = NonNullable<Schemas["StreamingJobSpec"]["readFromPoint"]>;

/** An open stream. Every method throws `Outage` if the source is away. */
export interface Stream {
  /** Gives a chunk, with no messages, for each partition that has no saved position. `from` is for a first start. */
  start(saved: Positions, from: StartingPoint): Promise<Chunk[]>;

  /** The next messages, or none after about `waitMs`. Throws `OffsetsLost` rather than skip any. */
  read(waitMs: number): Promise<Chunk[]>;

  /** How far each partition is behind. While the stream is being read, this asks the source nothing new. */
  lag(positions: Positions): Promise<Schemas["PartitionPosition"][]>;

  /** Says that all before these positions is committed. */
  release?(positions: Positions): Promise<void>;

  /** Where a reset would move to: for the partitions whose offsets are lost, or for all. */
  skipLost?(saved: Positions): Promise<{ moves: Chunk[]; losses: string[] }>;
  rewind?(from: StartingPoint): Promise<Chunk[]>;

  /** Ends any `read` that is waiting. */
  close(): void;
}

export interface StreamSource<Connection> {
  /** Sources of one family share positions, by topic. */
  family: string;
  /** Set if reading takes records away, so that only one job at a time may. */
  exclusive?: boolean;
  open(stores: Stores, connection: Connection): Promise<Stream>;
}

/** The source no longer has the records that come next. Only a reset gets past this. */
export class OffsetsLost extends Error {
  override readonly name = "OffsetsLost";
}

/** The positions after these chunks. A topic that they leave alone keeps its object. */
export function advance(positions: Positions, chunks: Omit<Chunk, "messages">[]): Positions {
  const next = new Map(positions);
  for (const { topic, id, partition, next: offset } of chunks) {
    const before = next.get(topic);
    const kept = before?.id === id ? before.offsets : [];
    const offsets = before === positions.get(topic) ? [...kept] : kept;
    while (offsets.length < partition) offsets.push(null);
    offsets[partition] = offset;
    next.set(topic, { id, offsets });
  }
  return next;
}
