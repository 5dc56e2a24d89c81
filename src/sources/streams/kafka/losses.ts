import { groupBy } from "../../../contract/grouping.js";
import type { Chunk, Positions } from "../stream.js";
import { nameOf, type Cluster, type Partition } from "./cluster.js";

const MOST_LOSSES_NAMED = 10;

/** Chunks that put these partitions at these offsets. A topic keeps the id that it was saved with, if it is given one. */
export function movesTo(partitions: Partition[], offsets: Map<string, number>, saved?: Positions): Chunk[] {
  return partitions.map((each) => ({
    topic: each.topic,
    id: saved?.get(each.topic)?.id ?? each.topicId,
    partition: each.partition,
    messages: [],
    next: offsets.get(nameOf(each))!,
  }));
}

export function isRemade({ topic, topicId }: Partition, positions: Positions): boolean {
  const id = positions.get(topic)?.id ?? "";
  return id !== "" && topicId !== "" && id !== topicId;
}

/** Says which partitions no longer have the records that come next, and where each would have to go on. */
export async function findLosses(
  cluster: Cluster,
  positions: Positions,
): Promise<{ moves: Chunk[]; losses: string[] }> {
  const partitions = await cluster.partitions();
  const earliest = await cluster.offsets(partitions, "earliest");
  const latest = await cluster.offsets(partitions, "latest");
  const [moves, losses]: [Chunk[], string[]] = [[], []];
  for (const [topic, own] of groupBy(partitions, (each) => each.topic)) {
    if (isRemade(own[0]!, positions)) {
      losses.push(
        `The topic "${topic}" was deleted and made again, or is on another cluster, so its saved offsets mean nothing.`,
      );
      moves.push(...movesTo(own, earliest));
      continue;
    }
    for (const each of own) {
      const next = positions.get(topic)?.offsets[each.partition] ?? undefined;
      const [first, end] = [earliest.get(nameOf(each))!, latest.get(nameOf(each))!];
      if (next === undefined || (next >= first && next <= end)) continue;
      const where = `partition ${each.partition} of "${topic}"`;
      losses.push(
        next < first
          ? `Kafka has deleted offsets ${next} to ${first - 1} of ${where}, which were not read yet.`
          : `The table has read ${where} up to offset ${next}, but it now ends at ${end}: it has lost records.`,
      );
      moves.push(...movesTo([each], earliest, positions));
    }
  }
  const more = losses.splice(MOST_LOSSES_NAMED).length;
  return { moves, losses: more > 0 ? [...losses, `So it is with ${more} more.`] : losses };
}
