import type { Stores } from "../../catalog/stores.js";
import { emptyTally, sumTallies, type Tally } from "../../contract/tally.js";
import type { FieldSet } from "../../formats/field-set.js";
import type { MessageReader } from "../../formats/messages/reader.js";
import type { StagedFile } from "../../rejects/files.js";
import type { Chunk } from "../../sources/streams/stream.js";
import { totalRows, type DataFile } from "../../tables/change.js";
import type { TableRef } from "../../tables/paths.js";
import { FileStager } from "../../tables/stager.js";
import type { CauseCount } from "../pipeline/causes.js";
import { Pipeline, totalOf, type Conditions } from "../pipeline/pipeline.js";
import { outputsFor, type Transform } from "../pipeline/transform.js";
import type { Stop } from "../pipeline/verdicts.js";
import { batchesOf, countMessages, firstMessages } from "./batches.js";

/** How a run turns messages into rows. `fields` grows as it finds more. */
export interface Loading {
  reader: MessageReader;
  transform: Transform;
  fields: FieldSet;
}

/** What came of some messages. Every file that it names is in storage. */
export interface Staged {
  /** What was dealt with: all, or up to and including the message that stopped the job. */
  chunks: Chunk[];
  tally: Tally;
  files: DataFile[];
  rejects: StagedFile[];
  causes: CauseCount[];
  /** The columns that have a value in some row. */
  filled: string[];
  stop?: Stop;
}

/** Chunks that hold no messages only move positions. */
export function nothingStaged(chunks: Chunk[]): Staged {
  return { chunks, tally: emptyTally(), files: [], rejects: [], causes: [], filled: [] };
}

export async function stageChunks(
  stores: Stores,
  table: TableRef,
  { reader, transform, fields }: Loading,
  conditions: Conditions,
  chunks: Chunk[],
): Promise<Staged> {
  const pipeline = new Pipeline(stores, transform, conditions);
  const stager = new FileStager(stores.storage, table);
  const staged = nothingStaged(chunks);
  for await (const { batch, messages } of batchesOf(chunks, reader, fields)) {
    const outcome = await pipeline.load(batch, stager);
    staged.tally = sumTallies([staged.tally, totalOf(outcome)]);
    staged.files.push(...outcome.files);
    if (outcome.rejects) staged.rejects.push(outcome.rejects);
    const columns = outputsFor(transform, batch.fields).map(({ column }) => column.name);
    staged.filled.push(...columns.filter((name) => !outcome.empty.includes(name)));
    if (!outcome.stop) continue;
    const { part } = outcome.tallies.at(-1)!;
    const reached = countMessages(chunks.slice(0, part)) + chunks[part]!.messages.indexOf(messages[outcome.end - 1]!);
    [staged.stop, staged.chunks] = [outcome.stop, firstMessages(chunks, reached + 1)];
    break;
  }
  await stager.published();
  const tally = { ...withMessageCounts(staged.tally, staged.chunks), numRowsPersisted: totalRows(staged.files) };
  return { ...staged, tally, causes: pipeline.causes.counts };
}

/** Adds what the pipeline does not see. The count of records read is taken from the messages, so a commit checks it. */
export function withMessageCounts<T extends Omit<Tally, "filteredBy"> & Partial<Tally>>(tally: T, chunks: Chunk[]): T {
  let [tombstone, bytes] = [0, 0];
  for (const { messages } of chunks) {
    for (const { value } of messages) {
      if (value === null) tombstone++;
      else bytes += value.length;
    }
  }
  return {
    ...tally,
    numRowsRead: countMessages(chunks),
    numRowsSkippedByFilter: tally.numRowsSkippedByFilter + tombstone,
    numBytesProcessed: bytes,
    filteredBy: { ...tally.filteredBy, ...(tombstone > 0 && { tombstone }) },
  };
}
