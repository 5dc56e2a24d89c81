import { badArgument, FileError } from "../../contract/errors.js";
import type { FieldSet } from "../field-set.js";
import { newPart, type Format, type Part, type ReadOptions } from "../format.js";
import { SAMPLE_RECORDS, TextSample } from "../inference/text-sample.js";
import { SAMPLE_FILES, TypedSample } from "../relation/typed-sample.js";
import { FramedRecords } from "../text/framed.js";
import { BATCH_BYTES, type TextBatch, type TextSpan } from "../text/text-batch.js";
import { DatumReader } from "./datum.js";
import { AvroPartReader, type DatumReaders } from "./part-reader.js";
import { parseSchema, SchemaError } from "./schema.js";

/** Avro's object container files. Records go on as JSON, and carry their types in their layout. */
export const AVRO_FORMAT: Format = {
  check({ schema }) {
    try {
      if (schema !== undefined) void new DatumReader(parseSchema(schema));
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      throw badArgument({ target: "source.formatSettings.schema", message: error.message });
    }
  },

  canSplit: async ({ settings }) => !settings.compressionFormat,

  async sample(inputs, _, options) {
    const [values, readers]: [TextSample, DatumReaders] = [new TextSample([]), new Map()];
    const parts = inputs.slice(0, SAMPLE_FILES).map((input) => newPart(input));
    const few = { ...options, maxRecords: SAMPLE_RECORDS };
    for await (const batch of readAvro(parts, values.fieldSet, few, readers)) values.add(batch);
    const types = new TypedSample();
    for (const { fields } of readers.values()) for (const field of fields) types.add(field);
    return types.withValues(await values.conclude(options.engine));
  },

  read: readAvro,
};

async function* readAvro(
  parts: Part[],
  fields: FieldSet,
  options: ReadOptions,
  readers: DatumReaders = new Map(),
): AsyncGenerator<TextBatch> {
  let wanted = options.maxRecords ?? Infinity;
  let framed = new FramedRecords(fields, wanted);
  const spans: Omit<TextSpan, "layout">[] = [];
  try {
    for (const [index, part] of parts.entries()) {
      const reader = new AvroPartReader(part, index);
      try {
        await reader.open(readers);
        while (!(await reader.fill(framed, spans, options.batchBytes ?? BATCH_BYTES))) {
          yield framed.finish(spans.splice(0));
          if ((wanted -= framed.batch.count) === 0) return;
          framed.batch.memory.release();
          framed = new FramedRecords(fields, wanted);
        }
      } catch (error) {
        if (!(error instanceof FileError)) throw error;
        part.report.error = error;
      } finally {
        await reader.close();
      }
    }
    if (spans.length > 0) yield framed.finish(spans);
  } finally {
    framed.batch.memory.release();
  }
}
