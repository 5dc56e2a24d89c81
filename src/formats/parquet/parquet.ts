import type { Format } from "../format.js";
import { seekable } from "../local-file.js";
import { readFooter } from "./footer.js";
import { inRange, ParquetReader, type ParquetOpener } from "./reader.js";
import { sampleParquet } from "./sample.js";

const openParquet: ParquetOpener = async (part, options) => {
  const { input, release } = await seekable(part.input, options);
  try {
    const { schema, groups } = await readFooter(input);
    return { input, schema, groups: inRange(groups, part), release };
  } catch (error) {
    await release();
    throw error;
  }
};

export const PARQUET_FORMAT: Format = {
  canSplit: async (input) => !input.settings.compressionFormat && (await readFooter(input)).groups.length > 1,

  sample: (inputs, _, options) => sampleParquet(inputs, options, openParquet),

  read: (parts, fields, options) => new ParquetReader(parts, fields, options, openParquet).batches(),
};
