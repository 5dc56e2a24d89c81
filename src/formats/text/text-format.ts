import { FileError } from "../../contract/errors.js";
import type { FieldSet } from "../field-set.js";
import { newPart, type Format, type Input, type Part, type ReadOptions } from "../format.js";
import { needsDecoding } from "./encoding.js";
import { SAMPLE_RECORDS, TextSample } from "../inference/text-sample.js";
import { PartReader } from "./part-reader.js";
import { TextBatch } from "./text-batch.js";
import { openText } from "./text-file.js";

/** JSON and CSV. Each input's own settings say which it is. */
export const TEXT_FORMAT: Format = {
  async canSplit(input: Input) {
    if (input.settings.compressionFormat || needsDecoding(input.settings.encoding)) return false;
    const { text, opening } = await openText(input);
    await text.close();
    return opening.splittable;
  },

  async guessSettings(input) {
    if (input.settings.format === "nd-json") return input.settings;
    const { text, opening } = await openText(input);
    await text.close();
    // The header and the line end are each file's own: they are no settings of the job.
    const { lineEnd: _lineEnd, columns, ...guessed } = opening.layout;
    return { ...guessed, ...(guessed.hasHeader === false && { columns }), ...input.settings };
  },

  async sample(inputs, known, options) {
    const sample = new TextSample(known);
    const parts = inputs.map((input) => newPart(input));
    for await (const batch of readText(parts, sample.fieldSet, { ...options, maxRecords: SAMPLE_RECORDS })) {
      sample.add(batch);
    }
    return sample.conclude(options.engine);
  },

  read: readText,
};

export async function* readText(parts: Part[], fields: FieldSet, options: ReadOptions): AsyncGenerator<TextBatch> {
  let wanted = options.maxRecords ?? Infinity;
  let batch = new TextBatch(fields, wanted);
  try {
    for (const [index, part] of parts.entries()) {
      let reader: PartReader | undefined;
      try {
        for (let done = false; !done;) {
          try {
            reader ??= await PartReader.open(part, index, options);
            done = await reader.fill(batch);
          } catch (error) {
            if (!(error instanceof FileError)) throw error;
            part.report.error = error;
            done = true;
          }
          if (!batch.full) continue;
          yield batch;
          wanted -= batch.count;
          if (wanted === 0) return;
          batch.memory.release();
          batch = new TextBatch(fields, Math.min(wanted, batch.declined?.capacity ?? wanted));
        }
      } finally {
        await reader?.file.text.close();
      }
    }
    if (batch.spans.length > 0) yield batch;
  } finally {
    batch.memory.release();
  }
}
