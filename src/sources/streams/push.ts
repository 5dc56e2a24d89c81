import type { ConnectionOf } from "../../catalog/connections.js";
import { connectRedis } from "../../catalog/stores.js";
import {
  awaitEntry,
  BEGINNING,
  countEventsAfter,
  eventsIn,
  takeEntries,
  trimEntries,
  type BacklogEntry,
  type Place,
} from "./backlog.js";
import type { Chunk, Positions, StreamSource } from "./stream.js";

const READ_BYTES = 8 * 1024 * 1024;

/** Pushed events, as a topic of one partition that has the connection's name. All that wait are read, always. */
export const PUSH: StreamSource<ConnectionOf<"push_streaming">> = {
  family: "push",
  exclusive: true,

  async open({ redis, settings }, { id: connectionId, name }) {
    const waiter = connectRedis(settings).on("error", () => {});
    let place = BEGINNING;

    const placeOf = (positions: Positions): Place => {
      const position = positions.get(name);
      return position ? { id: position.id, offset: position.offsets[0]! } : BEGINNING;
    };
    const toChunk = ({ id, first, body }: BacklogEntry): Chunk => {
      const timestamp = parseInt(id);
      const all = eventsIn(body).map((value, index) => ({ offset: first + index, timestamp, value }));
      const messages = id === place.id ? all.slice(place.offset - first) : all;
      place = { id, offset: first + all.length };
      return { topic: name, id, partition: 0, messages, next: place.offset };
    };
    const take = async (): Promise<Chunk[]> => (await takeEntries(redis, connectionId, place, READ_BYTES)).map(toChunk);

    return {
      async start(saved) {
        place = placeOf(saved);
        return [];
      },

      async read(waitMs) {
        const chunks = await take();
        if (chunks.length > 0 || waitMs <= 0) return chunks;
        await awaitEntry(waiter, connectionId, place, waitMs);
        return take();
      },

      async lag(positions) {
        const at = placeOf(positions);
        return [{ topic: name, partition: 0, offset: at.offset, lag: await countEventsAfter(redis, connectionId, at) }];
      },

      release: (positions) => trimEntries(redis, connectionId, placeOf(positions)),
      close: () => waiter.disconnect(),
    };
  },
};
