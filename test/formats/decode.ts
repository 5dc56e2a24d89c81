import { readerOf } from "../../src/formats/byte-readers.js";
import { FieldSet } from "../../src/formats/field-set.js";
import { newPart } from "../../src/formats/format.js";
import { readText } from "../../src/formats/text/text-format.js";

function valueAt(vector: any, row: number) {
  if (vector.kind === "string") return vector.dictionary.text(vector.ids[row]);
  return vector.kind === "double" ? vector.doubles[row] : vector.longs[row];
}

/** Reads a text input as the pipeline would, and gives each record's fields, or its flaw. */
export async function decode(content: string | Uint8Array, settings: object, options: any = {}) {
  const bytes = Buffer.from(content);
  const part = newPart({
    name: "input",
    size: bytes.length,
    settings,
    open: (start) => readerOf([bytes.subarray(start)]),
  });
  const fields = new FieldSet(options.fields ?? [], [], () => undefined);
  const records: any[] = [];
  for await (const batch of readText([part], fields, options)) {
    const locate = await batch.locate();
    for (let record = 0; record < batch.count; record++) {
      const values = batch.columns.flatMap(({ vector, field }) =>
        vector.isNull(record) ? [] : [[batch.fields[field]!.name, valueAt(vector, record)]],
      );
      const { raw, lineNumber, byteOffset, recordNumber } = locate(record);
      const flaw = batch.flaws.get(record)?.[0]?.code;
      records.push({
        values: Object.fromEntries(values),
        flaw,
        raw: Buffer.from(raw),
        lineNumber,
        byteOffset,
        recordNumber,
      });
    }
  }
  return { records, error: part.report.error?.message };
}
