import type * as Kafka from "@platformatic/kafka";
import { groupBy } from "../../../contract/grouping.js";
import type { Message } from "../../../formats/messages/message.js";
import { READ_COMMITTED, type Cluster, type Partition } from "./cluster.js";

const FETCH_BYTES = 16 * 1024 * 1024;
const PARTITION_BYTES = 8 * 1024 * 1024;
/** From this version on a fetch names its topics by id, so it cannot read from one that was made again. */
const BY_ID_SINCE = 13;

const LOG_APPEND_TIME = 1 << 3;
const TRANSACTIONAL = 1 << 4;
const CONTROL = 1 << 5;
const ABORT = 0;

export interface Wanted extends Partition {
  from: number;
}

/** What one partition had from `from` on, and the offset at which its committed messages `end`. */
export interface Fetched extends Wanted {
  messages: Message[];
  next: number;
  end: number;
}

/** Reads partitions that have one leader. It answers as soon as there is anything, and after `waitMs` at the latest. */
export function fetchFrom(cluster: Cluster, wanted: Wanted[], waitMs: number): Promise<Fetched[]> {
  return cluster.call<Kafka.fetchV17.FetchResponse, Fetched[]>("Fetch", wanted[0]!.leader, async (api, link) => {
    const byTopic = groupBy(wanted, ({ topic, topicId }) => (api.version >= BY_ID_SINCE ? topicId : topic));
    const topics = [...byTopic].map(([topicId, own]) => ({
      topicId,
      partitions: own.map(({ partition, from }) => ({
        partition,
        fetchOffset: BigInt(from),
        partitionMaxBytes: PARTITION_BYTES,
        currentLeaderEpoch: -1,
        lastFetchedEpoch: -1,
      })),
    }));
    const answer = await api.async(link, Math.ceil(waitMs), 1, FETCH_BYTES, READ_COMMITTED, 0, -1, topics, [], "");
    return answer.responses.flatMap(({ topicId, partitions }) =>
      partitions.map((found) =>
        committedOf(
          byTopic.get(topicId)!.find(({ partition }) => partition === found.partitionIndex)!,
          found,
        ),
      ),
    );
  });
}

function committedOf(wanted: Wanted, found: Kafka.fetchV17.FetchResponsePartition): Fetched {
  const aborted = (found.abortedTransactions ?? []).toSorted((a, b) => Number(b.firstOffset - a.firstOffset));
  const aborting = new Set<bigint>();
  const messages: Message[] = [];
  let next = wanted.from;
  for (const batch of found.records ?? []) {
    const base = Number(batch.firstOffset);
    next = Math.max(next, base + batch.lastOffsetDelta + 1);
    while (aborted.length > 0 && aborted.at(-1)!.firstOffset < next) aborting.add(aborted.pop()!.producerId);
    if (batch.attributes & CONTROL) {
      if (batch.records[0]?.key?.readInt16BE(2) === ABORT) aborting.delete(batch.producerId);
    } else if (!(batch.attributes & TRANSACTIONAL && aborting.has(batch.producerId))) {
      const time = Number(batch.firstTimestamp);
      for (const { offsetDelta, timestampDelta, key, value, headers } of batch.records) {
        const timestamp =
          batch.attributes & LOG_APPEND_TIME ? Number(batch.maxTimestamp) : time + Number(timestampDelta);
        if (base + offsetDelta >= wanted.from)
          messages.push({ offset: base + offsetDelta, timestamp, key, value, headers: headers as Message["headers"] });
      }
    }
  }
  return { ...wanted, messages, next, end: Number(found.lastStableOffset) };
}
