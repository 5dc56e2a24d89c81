import type { TextVector } from "../../engine/columns/vectors.js";
import type { Engine } from "../../engine/engine.js";
import { convert } from "../../sql/conversions.js";
import { plain } from "../../sql/expression.js";
import { FieldSet } from "../field-set.js";
import type { Sample } from "../format.js";
import type { FieldColumn } from "../text/field-column.js";
import type { TextBatch } from "../text/text-batch.js";
import { JSON_ESCAPED, JSON_NESTED, JSON_STRING, MISSING } from "../text/tokens.js";
import { CANDIDATES, Evidence, type Candidate } from "./evidence.js";

export const SAMPLE_RECORDS = 10_000;

/** Infers fields and their types from batches that were read with `fieldSet`, which takes every field as a string. */
export class TextSample {
  readonly fieldSet: FieldSet;
  #evidence = new Map<string, Evidence>();
  #records = 0;

  constructor(known: string[]) {
    this.fieldSet = new FieldSet(
      known.map((name) => ({ name, type: "string" })),
      [],
      () => undefined,
      true,
    );
  }

  add(batch: TextBatch): void {
    this.#records += batch.count - batch.flaws.size;
    for (const column of batch.columns) {
      if (!column.kinds.some((count, kind) => kind !== MISSING && count > 0)) continue;
      const { name } = batch.fields[column.field]!;
      if (!this.#evidence.has(name)) this.#evidence.set(name, new Evidence());
      weigh(this.#evidence.get(name)!, column, batch);
    }
  }

  async conclude(engine: Engine): Promise<Sample> {
    await settleDoubts(engine, [...this.#evidence.values()]);
    const nullMarkers = findNullMarkers([...this.#evidence.values()]);
    const fields = [...this.fieldSet.seen].flatMap((name) => {
      const evidence = this.#evidence.get(name);
      return evidence ? [{ name, ...evidence.conclude() }] : [];
    });
    return { records: this.#records, fields, nullMarkers };
  }
}

/** The markers that stand among numbers, times or booleans, or alone in a field. A single one is a slip, not a habit. */
function findNullMarkers(all: Evidence[]): string[] {
  const found = all.flatMap((evidence) => {
    if (evidence.markers.size === 0) return [];
    const { type, times, filled } = evidence.conclude([...evidence.markers.keys()]);
    return [...evidence.markers].filter(([marker]) => type !== "string" || times || filled === 0 || marker === "\\N");
  });
  return found.reduce((sum, [, count]) => sum + count, 0) > 1 ? [...new Set(found.map(([marker]) => marker))] : [];
}

function weigh(evidence: Evidence, { vector, kinds }: FieldColumn, batch: TextBatch): void {
  const { ids, dictionary } = vector as TextVector;
  evidence.quoted += kinds[JSON_STRING]! + kinds[JSON_ESCAPED]!;
  evidence.nested += kinds[JSON_NESTED]!;
  for (const { from, to, layout } of batch.spans) {
    const counts = new Map<number, number>();
    for (const id of ids.subarray(from, to)) if (id >= 0) counts.set(id, (counts.get(id) ?? 0) + 1);
    const { entries, offsets } = dictionary;
    for (const [id, count] of counts) evidence.add(entries, offsets[id]! + 4, offsets[id + 1]!, count, layout);
  }
}

async function settleDoubts(engine: Engine, all: Evidence[]): Promise<void> {
  const texts = [...new Set(all.flatMap(({ doubts }) => [...doubts.keys()]))];
  if (texts.length === 0) return;
  const text = plain("text", "string");
  const cases = CANDIDATES.map((type) => `WHEN ${convert(text, type).sql} IS NOT NULL THEN '${type}'`);
  const sql = `SELECT CASE ${cases.join(" ")} END FROM (SELECT unnest($1::VARCHAR[]) AS text)`;
  const answers = await engine.runOften(sql, texts);
  const fits = new Map(
    answers.getRows().map(([type], index) => [texts[index], (type ?? undefined) as Candidate | undefined]),
  );
  for (const evidence of all) for (const doubt of evidence.doubts.keys()) evidence.settle(doubt, fits.get(doubt));
}
