import { LIST, listValue, VARCHAR } from "@duckdb/node-api";
import type { TextVector } from "../../engine/columns/vectors.js";
import type { Engine } from "../../engine/engine.js";
import { convert } from "../../sql/conversions.js";
import { plain } from "../../sql/expression.js";
import { FieldSet } from "../field-set.js";
import type { FormatSettings, Sample } from "../format.js";
import type { FieldColumn } from "../text/field-column.js";
import type { Layout } from "../text/layout.js";
import type { TextBatch } from "../text/text-batch.js";
import { JSON_ESCAPED, JSON_NESTED, JSON_STRING, MISSING } from "../text/tokens.js";
import { CANDIDATES, Evidence, type Candidate } from "./evidence.js";

export const SAMPLE_RECORDS = 10_000;

/** Infers fields and their types from batches that were read with `fieldSet`, which takes every field as a string. */
export class TextSample {
  readonly fieldSet: FieldSet;
  #evidence = new Map<string, Evidence>();
  #records = 0;
  #layout: Layout | undefined;
  #wrapper: string | undefined;

  constructor(known: string[]) {
    this.fieldSet = new FieldSet(
      known.map((name) => ({ name, type: "string" })),
      [],
      () => undefined,
    );
  }

  add(batch: TextBatch): void {
    this.#records += batch.count - batch.flaws.size;
    this.#layout ??= batch.spans[0]?.layout;
    for (const column of batch.columns) {
      if (!column.kinds.some((count, kind) => kind !== MISSING && count > 0)) continue;
      const { name } = batch.fields[column.field]!;
      if (!this.#evidence.has(name)) this.#evidence.set(name, new Evidence());
      weigh(this.#evidence.get(name)!, column, batch);
      const { ids, dictionary } = column.vector as TextVector;
      if (batch.count === 1 && column.kinds[JSON_NESTED] && /^\[\s*\{/.test(dictionary.text(ids[0]!)))
        this.#wrapper ??= name;
    }
  }

  async conclude(engine: Engine, settings: FormatSettings): Promise<Sample> {
    await settleDoubts(engine, [...this.#evidence.values()]);
    const fields = [...this.fieldSet.seen].flatMap((name) => {
      const evidence = this.#evidence.get(name);
      return evidence ? [{ name, type: evidence.conclude(), filled: evidence.filled }] : [];
    });
    // The header and the line end are each file's own: they are no settings of the job.
    const { lineEnd: _lineEnd, columns: _columns, hasHeader: _hasHeader, ...guessed } = this.#layout ?? {};
    const wrapper = this.#records === 1 ? this.#wrapper : undefined;
    return { records: this.#records, fields, settings: { ...guessed, ...settings }, wrapper };
  }
}

function weigh(evidence: Evidence, { vector, kinds }: FieldColumn, batch: TextBatch): void {
  const { ids, dictionary } = vector as TextVector;
  evidence.quoted += kinds[JSON_STRING]! + kinds[JSON_ESCAPED]!;
  evidence.nested += kinds[JSON_NESTED]!;
  for (const { from, to, layout } of batch.spans) {
    const counts = new Map<number, number>();
    for (const id of ids.subarray(from, to)) if (id >= 0) counts.set(id, (counts.get(id) ?? 0) + 1);
    const { entries, offsets } = dictionary;
    for (const [id, count] of counts)
      evidence.add(entries, offsets[id]! + 4, offsets[id + 1]!, count, layout.decimalSeparator ?? ".");
  }
}

async function settleDoubts(engine: Engine, all: Evidence[]): Promise<void> {
  const texts = [...new Set(all.flatMap(({ doubts }) => [...doubts.keys()]))];
  if (texts.length === 0) return;
  const text = plain("text", "string");
  const cases = CANDIDATES.map((type) => `WHEN ${convert(text, type).sql} IS NOT NULL THEN '${type}'`);
  const sql = `SELECT CASE ${cases.join(" ")} END FROM (SELECT unnest($1) AS text)`;
  const answers = await engine.withConnection((connection) =>
    connection.runAndReadAll(sql, [listValue(texts)], [LIST(VARCHAR)]),
  );
  const fits = new Map(
    answers.getRows().map(([type], index) => [texts[index], (type ?? undefined) as Candidate | undefined]),
  );
  for (const evidence of all) for (const doubt of evidence.doubts.keys()) evidence.settle(doubt, fits.get(doubt));
}
