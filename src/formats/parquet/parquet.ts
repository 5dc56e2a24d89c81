import { FieldSet } from "../field-set.js";
import { newPart, type Format, type Input, type ReadOptions, type Sample } from "../format.js";
import { SAMPLE_RECORDS } from "../inference/text-sample.js";
import { seekable } from "../local-file.js";
import { TypedSample } from "../relation/typed-sample.js";
import { readFooter } from "./footer.js";
import { ParquetReader, type ParquetOpener } from "./reader.js";

/** The types are the files' own, so more files only add the odd field, which would be found late anyway. */
const SAMPLE_FILES = 100;

export const PARQUET_FORMAT: Format = {
  async canSplit(input) {
    return !input.settings.compressionFormat && (await readFooter(input)).groups.length > 1;
  },

  sample: (inputs, _, options) => sampleParquet(inputs, options, ({ input }) => seekable(input, options)),

  read: (parts, fields, options) =>
    new ParquetReader(parts, fields, options, ({ input }) => seekable(input, options)).batches(),
};

export async function sampleParquet(inputs: Input[], options: ReadOptions, open: ParquetOpener): Promise<Sample> {
  const sample = new TypedSample();
  const parts = inputs.slice(0, SAMPLE_FILES).map((input) => newPart(input));
  const reader = new ParquetReader(parts, new FieldSet([]), { ...options, maxRecords: SAMPLE_RECORDS }, open);
  for await (const batch of reader.batches()) await sample.addBatch(batch);
  return sample.conclude();
}
