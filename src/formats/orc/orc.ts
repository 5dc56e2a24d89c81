import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { badArgument, FileError } from "../../contract/errors.js";
import { asDiskOutage, onDisk } from "../../storage/disk.js";
import type { Format, Input, Part, ReadOptions } from "../format.js";
import { lendFile, seekable } from "../local-file.js";
import { readFooter } from "../parquet/footer.js";
import { inRange, ParquetReader, type OpenedParquet } from "../parquet/reader.js";
import { sampleParquet } from "../parquet/sample.js";
import { hasChdb, NO_CHDB, runClickHouse } from "./clickhouse.js";
import { excerptOf } from "./excerpt.js";
import { quote, structureOf, type Structure } from "./structure.js";
import { readTail, type Stripe, type Tail } from "./tail.js";

const SETTINGS = `max_threads = 1, allow_experimental_nullable_tuple_type = 1, input_format_orc_allow_missing_columns = 0,
  output_format_parquet_compression_method = 'none', output_format_parquet_string_as_string = 1,
  output_format_parquet_row_group_size = 100000, output_format_parquet_max_dictionary_size = 65536,
  output_format_parquet_write_page_index = 0, output_format_parquet_write_bloom_filter = 0,
  output_format_parquet_write_checksums = 0, engine_file_truncate_on_insert = 1`;

/** ClickHouse turns the stripes of each part into a Parquet file, and that is what is read. */
export const ORC_FORMAT: Format = {
  check() {
    if (!hasChdb()) throw badArgument({ target: "source.formatSettings.format", message: NO_CHDB });
  },

  canSplit: async (input) => !input.settings.compressionFormat && (await readTail(input)).stripes.length > 1,

  sample: (inputs, _, options) => sampleParquet(inputs, options, asParquet),

  read: (parts, fields, options) => new ParquetReader(parts, fields, options, asParquet).batches(),
};

async function asParquet(part: Part, options: ReadOptions): Promise<OpenedParquet> {
  // Not a file error, which a job may skip: the file is sound.
  if (!hasChdb()) throw badArgument({ message: NO_CHDB });
  const { input, release } = await seekable(part.input, options);
  const folder = options.scratchPath();
  const removeAll = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    const tail = await readTail(input);
    const stripes = firstOf(inRange(tail.stripes, part), options.maxRecords ?? Infinity);
    const [source, target] = [join(folder, "stripes"), join(folder, "rows")];
    await onDisk(() => mkdir(folder).then(() => writeFile(source, excerptOf(input, tail, stripes))));
    const meanings = await convert(source, target, tail, input, options.maxRecords);
    await rm(source);
    const converted = (await lendFile(input, target)).input;
    const footer = await readFooter(converted, meanings);
    const total = (each: { rows: number }[]): number => each.reduce((sum, { rows }) => sum + rows, 0);
    if (total(footer.groups) !== Math.min(total(stripes), options.maxRecords ?? Infinity))
      throw new FileError("The ORC file is damaged: it does not hold as many rows as its footer says.");
    const schema = { ...footer.schema, wrapsCollections: true };
    return { input: converted, schema, groups: footer.groups, release: removeAll };
  } catch (error) {
    await removeAll();
    throw error;
  } finally {
    await release();
  }
}

function firstOf(stripes: Stripe[], records: number): Stripe[] {
  return stripes.filter(({ rows }) => (records -= rows) + rows > 0);
}

/** Nanoseconds reach only from 1677 to 2262. A file with other times is read in microseconds, as a table holds them. */
async function convert(
  source: string,
  target: string,
  { types }: Tail,
  { settings }: Input,
  maxRecords: number | undefined,
): Promise<Structure["meanings"]> {
  let failure: string | undefined;
  for (const timeDigits of [9, 6]) {
    const { columns, meanings } = structureOf(types, settings.binaryAsString ?? false, timeDigits);
    const from = `file(${quote(source, "'")}, ORC, ${quote(columns, "'")})`;
    const limit = maxRecords === undefined ? "" : `LIMIT ${maxRecords}`;
    const into = `INTO OUTFILE ${quote(target, "'")} TRUNCATE FORMAT Parquet`;
    failure = await runClickHouse(`SELECT * FROM ${from} ${limit} ${into} SETTINGS ${SETTINGS}`);
    if (failure === undefined) return meanings;
    if (!failure.includes("out of range for DateTime64")) break;
  }
  if (failure!.includes("No space left")) throw asDiskOutage({ code: "ENOSPC" });
  // What follows the first clause is the local path, or a record's value.
  const cause = failure!.replace(/^Code: \d+\. [\w:]+ /, "").replace(/[:\n].*/s, "");
  throw new FileError(`The ORC file is damaged, or cannot be read (${cause}).`);
}
