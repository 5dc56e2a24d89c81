import { Dictionary } from "../engine/columns/dictionary.js";
import type { Memory } from "../engine/columns/memory.js";
import { NumberVector, selectRows, TextVector, type NumberKind } from "../engine/columns/vectors.js";
import type { NamedVector } from "../engine/parquet/writer.js";
import type { FileStager } from "../tables/stager.js";
import { REJECTS_FOLDER, type StagedFile } from "./files.js";
import type { Cause, Reject } from "./reject.js";

/** A page of rejects reads whole row groups, so they are small. */
export const ROW_GROUP_ROWS = 8192;

/** Writes rejects, which come in order and have `errorCount` errors between them, as one reject file. */
export async function stageRejects(
  stager: FileStager,
  memory: Memory,
  rejects: Iterable<Reject>,
  errorCount: number,
): Promise<StagedFile> {
  const columns = new RejectColumns(memory, errorCount);
  const range = { count: 0, warnings: 0, from: 0, to: 0 };
  for (const reject of rejects) {
    columns.add(reject);
    if (range.count++ === 0) range.from = reject.number;
    if (reject.warning) range.warnings++;
    range.to = reject.number + 1;
  }
  const rows = selectRows(memory, errorCount);
  const { path, size } = await stager.stage(columns.named, rows, {
    folder: REJECTS_FOLDER,
    rowGroupRows: ROW_GROUP_ROWS,
  });
  return { path, size, ...range };
}

/** Writes the numbers of rejects, which come in order, as one closure file. */
export async function stageClosures(
  stager: FileStager,
  memory: Memory,
  numbers: ArrayLike<number>,
): Promise<StagedFile> {
  const count = numbers.length;
  const vector = new NumberVector("long", memory, count);
  for (let row = 0; row < count; row++) vector.setInteger(row, numbers[row]!);
  const { path, size } = await stager.stage([{ name: "number", vector }], selectRows(memory, count), {
    folder: REJECTS_FOLDER,
  });
  return { path, size, count, from: numbers[0]!, to: numbers[count - 1]! + 1 };
}

/** The stored format of a reject file. The record's content stands only in the row of its first error. */
class RejectColumns {
  readonly named: NamedVector[] = [];
  #row = 0;
  #causes = new Map<Cause, { ids: number[]; fieldIndex: number | undefined }>();
  #numbers;
  #labels;
  #texts;

  constructor(memory: Memory, rows: number) {
    const number = (name: string, kind: NumberKind = "long"): NumberVector =>
      this.#name(name, new NumberVector(kind, memory, rows));
    const text = (name: string): TextVector => this.#name(name, new TextVector("string", memory, rows));
    this.#numbers = {
      number: number("number"),
      errorIndex: number("error_index"),
      warning: number("warning", "boolean"),
      createdAt: number("created_at", "timestamp"),
      fieldIndex: number("field_index"),
      recordNumber: number("record_number"),
      lineNumber: number("line_number"),
      byteOffset: number("byte_offset"),
      partition: number("partition_id"),
      offset: number("message_offset"),
    };
    this.#numbers.createdAt.fill(BigInt(Date.now()) * 1000n, rows);
    this.#labels = ["stage", "code", "message", "column_name", "field_name"].map(text);
    this.#texts = {
      value: text("value"),
      sourceName: text("source_name"),
      layout: text("layout"),
      envelope: text("envelope"),
      row: text("row_json"),
      raw: this.#name("raw", new TextVector("binary", memory, rows, new Dictionary(memory, "never"))),
    };
  }

  add({ number, warning, origin, errors, row: rowJson }: Reject): void {
    const numbers = this.#numbers;
    const texts = this.#texts;
    for (let index = 0; index < errors.length; index++) {
      const { cause, value } = errors[index]!;
      const row = this.#row++;
      const first = index === 0;
      numbers.number.setInteger(row, number);
      numbers.errorIndex.setInteger(row, index);
      numbers.warning.setInteger(row, warning ? 1 : 0);
      setOptional(numbers.recordNumber, row, origin.recordNumber);
      setOptional(numbers.lineNumber, row, origin.lineNumber);
      setOptional(numbers.byteOffset, row, origin.byteOffset);
      setOptional(numbers.partition, row, origin.partition);
      setOptional(numbers.offset, row, origin.offset);
      const { ids, fieldIndex } = this.#causes.get(cause) ?? this.#learn(cause);
      for (let label = 0; label < ids.length; label++) this.#labels[label]!.ids[row] = ids[label]!;
      setOptional(numbers.fieldIndex, row, fieldIndex);
      texts.value.setText(row, value);
      texts.sourceName.setText(row, origin.sourceName);
      texts.layout.setText(row, origin.layout);
      texts.envelope.setText(row, first ? origin.envelope : undefined);
      texts.row.setText(row, first ? rowJson : undefined);
      texts.raw.ids[row] = first ? texts.raw.dictionary.addValue(origin.raw) : -1;
    }
  }

  #learn(cause: Cause): { ids: number[]; fieldIndex: number | undefined } {
    const labels = [cause.stage, cause.code, cause.message, cause.columnName, cause.fieldName];
    const ids = labels.map((label, index) =>
      label === undefined ? -1 : this.#labels[index]!.dictionary.addValue(label),
    );
    const known = { ids, fieldIndex: cause.fieldIndex };
    this.#causes.set(cause, known);
    return known;
  }

  #name<T extends NamedVector["vector"]>(name: string, vector: T): T {
    this.named.push({ name, vector });
    return vector;
  }
}

function setOptional(vector: NumberVector, row: number, value: number | undefined): void {
  if (value === undefined) vector.valid[row] = 0;
  else vector.setInteger(row, value);
}
