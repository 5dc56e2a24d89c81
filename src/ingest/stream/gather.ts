import type { Chunk, Stream } from "../../sources/streams/stream.js";
import { countMessages } from "./batches.js";

/** A stream that has had nothing for this long is idle. */
const IDLE_MS = 1000;

/** Each commit costs a file and a log entry for good, so a stream that keeps up makes at most one in this time. */
const COMMIT_EVERY_MS = 500;
const ENOUGH_BYTES = 24 * 1024 * 1024;
const ENOUGH_MESSAGES = 200_000;

/** What to commit next, again and again: nothing, where the stream is idle. It reads on while the caller is busy. */
export async function* gather(stream: Stream, signal: AbortSignal): AsyncGenerator<Chunk[], never> {
  for (let next = collect(stream, 0); ;) {
    const chunks = await next;
    signal.throwIfAborted();
    next = collect(stream, chunks.length > 0 ? performance.now() + COMMIT_EVERY_MS : 0);
    // Its failure is reported once these chunks have been dealt with.
    next.catch(() => {});
    yield chunks;
  }
}

async function collect(stream: Stream, due: number): Promise<Chunk[]> {
  let chunks = await stream.read(IDLE_MS);
  let bytes = bytesOf(chunks);
  while (
    chunks.length > 0 &&
    performance.now() < due &&
    bytes < ENOUGH_BYTES &&
    countMessages(chunks) < ENOUGH_MESSAGES
  ) {
    // What has been read is committed first: the source may no longer have it. The next read meets the failure again.
    const more = await stream.read(due - performance.now()).catch(() => undefined);
    if (!more) break;
    chunks = chunks.concat(more);
    bytes += bytesOf(more);
  }
  return chunks;
}

function bytesOf(chunks: Chunk[]): number {
  let bytes = 0;
  for (const { messages } of chunks) for (const { value } of messages) bytes += value?.length ?? 0;
  return bytes;
}
