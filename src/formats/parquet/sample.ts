import { onlyIf } from "../../sql/fragments.js";
import { asJson } from "../../sql/values/writing.js";
import { FieldSet } from "../field-set.js";
import { newPart, type Input, type ReadOptions, type Sample } from "../format.js";
import { SAMPLE_RECORDS, TextSample } from "../inference/text-sample.js";
import type { SourceColumn } from "../relation/columns.js";
import { SAMPLE_FILES, TypedSample } from "../relation/typed-sample.js";
import { FramedRecords } from "../text/framed.js";
import type { Layout } from "../text/layout.js";
import { ParquetReader, type ParquetOpener } from "./reader.js";

const JSON_LAYOUT: Layout = { format: "nd-json" };

/** The types are the files' own. Their first records only show which fields hold times. */
export async function sampleParquet(inputs: Input[], options: ReadOptions, open: ParquetOpener): Promise<Sample> {
  const [types, values] = [new TypedSample(), new TextSample([])];
  const parts = inputs.slice(0, SAMPLE_FILES).map((input) => newPart(input));
  const reader = new ParquetReader(parts, new FieldSet([]), { ...options, maxRecords: SAMPLE_RECORDS }, open);
  for await (const batch of reader.batches()) {
    const { columns } = batch.stored;
    const framed = new FramedRecords(values.fieldSet, batch.count);
    try {
      for (const text of await batch.asJson(columns.map(asClue))) if (!framed.batch.full) framed.add(text, JSON_LAYOUT);
      const span = { part: 0, from: 0, to: framed.batch.count, byteOffset: 0, bytes: 0, locate: unlocated };
      values.add(framed.finish([span]));
    } finally {
      framed.batch.memory.release();
    }
  }
  for (const { name, value } of reader.columns) types.add({ name, type: value.type });
  return types.withValues(await values.conclude(options.engine));
}

/** What of a column can show that it holds times. Long or nested values need not be read. */
function asClue({ name, value: { sql, type }, json }: SourceColumn): Pick<SourceColumn, "name" | "json"> {
  if (type === "string") return { name, json: asJson(`left(${sql}, 64)`, type) };
  if (type === "timestamp") return { name, json: onlyIf(`${json} IS NOT NULL`, "'true'") };
  return { name, json: type === "long" || type === "double" ? json : "CAST(NULL AS VARCHAR)" };
}

function unlocated(): never {
  throw new TypeError("A sample has no rejects.");
}
