import type { FieldSet } from "../../formats/field-set.js";
import type { Message } from "../../formats/messages/message.js";
import type { MessageReader } from "../../formats/messages/reader.js";
import { FramedRecords } from "../../formats/text/framed.js";
import type { TextBatch, TextSpan } from "../../formats/text/text-batch.js";
import type { Origin } from "../../rejects/origin.js";
import type { Chunk } from "../../sources/streams/stream.js";

/** Records for the pipeline, and by record the message that it is. A span's `part` is the index of its chunk. */
export interface MessageBatch {
  batch: TextBatch;
  messages: Message[];
}

export function countMessages(chunks: Chunk[]): number {
  return chunks.reduce((sum, { messages }) => sum + messages.length, 0);
}

/** The chunks up to and including their `count`th message. */
export function firstMessages(chunks: Chunk[], count: number): Chunk[] {
  const first: Chunk[] = [];
  for (const chunk of chunks) {
    const { messages } = chunk;
    if (messages.length >= count)
      return [...first, { ...chunk, messages: messages.slice(0, count), next: messages[count - 1]!.offset + 1 }];
    first.push(chunk);
    count -= messages.length;
  }
  return first;
}

/** Decodes every message but the tombstones. Each batch is valid until the next is asked for. */
export async function* batchesOf(
  chunks: Chunk[],
  reader: MessageReader,
  fields: FieldSet,
): AsyncGenerator<MessageBatch> {
  await reader.learn(() => chunks.flatMap(({ messages }) => messages));
  const total = countMessages(chunks);
  for (const cursor = { part: 0, index: 0 }; cursor.part < chunks.length && total > 0;) {
    const framed = new FramedRecords(fields, total);
    try {
      const filled = fill(framed, reader, chunks, cursor);
      if (filled.messages.length > 0) yield filled;
    } finally {
      framed.batch.memory.release();
    }
  }
}

/** Adds messages from `cursor` on, and moves it, until the batch is full. */
function fill(
  framed: FramedRecords,
  reader: MessageReader,
  chunks: Chunk[],
  cursor: { part: number; index: number },
): MessageBatch {
  const { batch } = framed;
  const taken: Message[] = [];
  const spans: Omit<TextSpan, "layout">[] = [];
  while (cursor.part < chunks.length && !batch.full) {
    const { topic, partition, messages } = chunks[cursor.part]!;
    const from = batch.count;
    let { index } = cursor;
    for (; index < messages.length && !batch.full; index++) {
      const message = messages[index]!;
      if (message.value === null) continue;
      taken.push(message);
      reader.add(framed, message);
    }
    const locate = (record: number): Origin => ({
      sourceName: topic,
      partition,
      offset: taken[record]!.offset,
      ...reader.content(taken[record]!, batch.fieldSet),
    });
    if (batch.count > from) spans.push({ part: cursor.part, from, to: batch.count, byteOffset: 0, bytes: 0, locate });
    [cursor.part, cursor.index] = index < messages.length ? [cursor.part, index] : [cursor.part + 1, 0];
  }
  return { batch: framed.finish(spans), messages: taken };
}
