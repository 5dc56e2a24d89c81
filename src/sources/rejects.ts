import { badArgument } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import type { RecordBatch } from "../formats/batch.js";
import type { FieldSet } from "../formats/field-set.js";
import type { Format, FormatSettings, Part, ReadOptions } from "../formats/format.js";
import { layoutReader } from "../formats/kept-records.js";
import { keptMessages, type KeptMessage } from "../formats/messages/kept.js";
import { toUtf8 } from "../formats/text/encoding.js";
import { FramedRecords } from "../formats/text/framed.js";
import type { Layout } from "../formats/text/layout.js";
import type { TextSpan } from "../formats/text/text-batch.js";
import { TOO_LARGE } from "../formats/text/tokens.js";
import { rejectFiles, type RejectFile } from "../rejects/files.js";
import { readKeptRecords, type KeptRecords } from "../rejects/kept.js";
import type { Origin } from "../rejects/origin.js";
import type { RejectFilter, RejectScope } from "../rejects/scan.js";
import { supersededBelow } from "../rejects/superseding.js";
import type { TableAddress } from "../tables/paths.js";
import { readSnapshot } from "../tables/read.js";
import { schemaFinder } from "./registry.js";
import type { BatchSource, PinnedInput, SourceContext } from "./source.js";

/** Records shrink about this much in a reject file. */
const EXPANSION = 4;

/** Which of a job's open rejects to read, and what to read in place of some. */
export interface RejectSelection {
  filter: RejectFilter;
  /** By reject number. */
  corrections: Record<number, string>;
}

interface Ref extends RejectSelection {
  table: TableAddress;
  jobId: string;
  file: RejectFile;
}

/** The source of a replay: another job's open rejects, an input for each reject file. */
export const REJECTS: BatchSource<Schemas["RejectsSource"], Ref> = {
  async accept() {
    throw badArgument({ target: "source.type", message: "To load a job's rejects, post to its /replay." });
  },

  open() {
    throw new TypeError("Rejects are not read as bytes.");
  },

  format: (context): Format => ({
    canSplit: async () => false,
    // Rejects are no fair sample of a source. Their table's columns, or else their text, decide their types.
    sample: async () => ({ records: 0, fields: [] }),
    read: (parts, fields, options) => readRejects(context, parts, fields, options),
  }),
};

/** `settings` are laid over those with which each record was first read. */
export function pinRejects(
  { table, snapshot, jobId }: RejectScope,
  selection: RejectSelection,
  settings: FormatSettings,
): PinnedInput<Ref>[] {
  const { filter, corrections } = selection;
  return rejectFiles(snapshot, jobId).flatMap((file) => {
    const holds = (number: number): boolean => number >= file.from && number < file.to;
    const numbers = filter.numbers?.filter(holds);
    if (file.to <= supersededBelow(snapshot, file.ownerId) || numbers?.length === 0) return [];
    const own = Object.fromEntries(Object.entries(corrections).filter(([number]) => holds(Number(number))));
    const ref = { table, jobId, file, filter: { ...filter, numbers }, corrections: own };
    const { compressionFormat: _, ...overrides } = settings;
    return [{ name: `rejects ${file.from} to ${file.to - 1}`, size: file.size * EXPANSION, settings: overrides, ref }];
  });
}

async function* readRejects(
  context: SourceContext,
  parts: Part[],
  fields: FieldSet,
  options: ReadOptions,
): AsyncGenerator<RecordBatch> {
  const { stores } = context;
  let wanted = options.maxRecords ?? Infinity;
  let batch = new ReplayBatch(fields, wanted);
  try {
    for (const [index, { input, report }] of parts.entries()) {
      const { table, jobId, file, filter, corrections } = (input as unknown as PinnedInput<Ref>).ref;
      const layoutOf = layoutReader(input.settings);
      const messagesOf = keptMessages(layoutOf, schemaFinder(context));
      const scope = { table, jobId, snapshot: await readSnapshot(stores, table) };
      for (const kept of await readKeptRecords(stores, scope, file, { ...filter, states: ["open"] })) {
        const messages = await messagesOf(kept, corrections);
        for (let row = 0; row < kept.count; row++) {
          if (batch.add(index, kept, row, layoutOf, corrections, messages[row])) continue;
          yield batch.finish();
          wanted -= batch.framed.batch.count;
          if (wanted === 0) return;
          batch.framed.batch.memory.release();
          batch = new ReplayBatch(fields, wanted);
        }
      }
      report.storedBytes = input.size;
    }
    yield batch.finish();
  } finally {
    batch.framed.batch.memory.release();
  }
}

/** Kept records on their way into the pipeline again, each under its reject's number and with its first position. */
class ReplayBatch {
  readonly framed: FramedRecords;
  #numbers: Float64Array;
  #spans: Omit<TextSpan, "layout">[] = [];
  #sources: KeptRecords[] = [];
  #rows: number[] = [];
  #corrected = new Map<number, Pick<Origin, "raw" | "layout">>();
  #messages = new Map<number, KeptMessage>();

  constructor(fields: FieldSet, maxRecords: number) {
    this.framed = new FramedRecords(fields, maxRecords);
    const { memory, capacity } = this.framed.batch;
    this.#numbers = new Float64Array(memory.buffer(capacity * 8));
  }

  /** Gives false once the batch is full. */
  add(
    part: number,
    kept: KeptRecords,
    row: number,
    layoutOf: (text: string) => Layout,
    corrections: Ref["corrections"],
    sent: KeptMessage | undefined,
  ): boolean {
    const { batch } = this.framed;
    const record = batch.count;
    const { raw, layout: layoutText } = kept.content(row);
    const layout = layoutOf(layoutText);
    const correction = corrections[(this.#numbers[record] = kept.number(row))];
    if (sent) {
      this.#messages.set(record, sent);
      sent.reader.add(this.framed, sent.message);
    } else if (correction !== undefined) {
      this.#corrected.set(record, {
        raw: Buffer.from(correction),
        layout: JSON.stringify({ ...layout, encoding: undefined }),
      });
      this.framed.add(Buffer.from(correction), layout);
    } else if (kept.isCut(row)) this.framed.addFlawed(TOO_LARGE);
    else this.framed.add(toUtf8(raw, layout.encoding), layout);

    this.#sources.push(kept);
    this.#rows.push(row);
    if (this.#spans.at(-1)?.part !== part) {
      this.#spans.push({
        part,
        from: record,
        to: record,
        byteOffset: 0,
        bytes: 0,
        locate: (each) => this.#locate(each, layoutOf),
      });
    }
    const span = this.#spans.at(-1)!;
    span.to++;
    span.bytes += raw.length;
    return !batch.full;
  }

  finish(): RecordBatch {
    const batch = this.framed.finish(this.#spans);
    return Object.assign(batch, { rejectNumbers: this.#numbers.subarray(0, batch.count) });
  }

  #locate(record: number, layoutOf: (text: string) => Layout): Origin {
    const [kept, row] = [this.#sources[record]!, this.#rows[record]!];
    const sent = this.#messages.get(record);
    if (sent) return { ...kept.position(row), ...sent.reader.content(sent.message, this.framed.batch.fieldSet) };
    const content = kept.content(row);
    return {
      ...kept.position(row),
      ...content,
      layout: JSON.stringify(layoutOf(content.layout)),
      ...this.#corrected.get(record),
    };
  }
}
