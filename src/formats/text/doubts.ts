import { NumberVector } from "../../engine/columns/vectors.js";
import type { Engine } from "../../engine/engine.js";
import { asVectorValue } from "../../engine/types.js";
import { convert } from "../../sql/conversions.js";
import { plain, type Expression } from "../../sql/expression.js";
import type { Flaw } from "../batch.js";
import type { WantedField } from "../field-set.js";
import type { FieldColumn } from "./field-column.js";

/** More distinct texts than this are quicker to hand over with the rest of their records. */
const MOST_SETTLED = 4096;

const ROUNDED =
  "The whole number {value} would be rounded in this field's inferred type, double. Declare it a decimal or a string.";

/** The value of a field, from SQL for a token that is not plain. */
export function convertDoubt(text: string, { type, inferred }: WantedField): Expression {
  const converted = convert(plain(text, "string"), type);
  if (!inferred || type !== "double") return converted;
  const digits = `regexp_extract(${text}, '^\\s*[-+]?0*(\\d{16,})\\s*$', 1)`;
  const rounded = `(${digits} <> '' AND ${digits} <> printf('%.0f', abs(${converted.sql})))`;
  return {
    ...converted,
    sql: `CASE WHEN ${rounded} THEN NULL ELSE ${converted.sql} END`,
    failures: [...converted.failures, { when: rounded, code: "OutOfRange", value: text, message: ROUNDED }],
  };
}

/**
 * Asks `convert` once about each distinct text that the column set aside, and puts the answers in place: a value in the
 * vector, or a flaw on the record. A few odd values then cost a batch neither a query plan nor its direct way to a file.
 */
export async function settleDoubts(
  engine: Engine,
  column: FieldColumn,
  field: WantedField,
  count: number,
): Promise<void> {
  const { doubts, vector } = column;
  if (!doubts || !(vector instanceof NumberVector) || doubts.dictionary.count > MOST_SETTLED) return;
  const texts = Array.from({ length: doubts.dictionary.count }, (_, id) => doubts.dictionary.text(id));
  const { sql, failures } = convertDoubt("text", field);
  const failure = `CASE WHEN value IS NULL THEN CASE ${failures.map(({ when }, index) => `WHEN ${when} THEN ${index}`).join(" ")} END END`;
  const query = `SELECT ${asVectorValue("value", vector.kind)}, ${failure} FROM (SELECT text, ${sql} AS value FROM (SELECT unnest($1::VARCHAR[]) AS text))`;
  const answers = (await engine.runOften(query, texts)).getRows() as [bigint | number | null, number | null][];
  const flaws = answers.map(([, index], id): Flaw | undefined => {
    const failed = failures[index ?? -1];
    return failed && { code: failed.code, message: failed.message, value: texts[id], field: column.field };
  });
  putInPlace(
    column,
    count,
    answers.map(([value]) => value),
    flaws,
  );
  column.doubts = undefined;
}

function putInPlace(
  { doubts, vector, host }: FieldColumn,
  count: number,
  values: (bigint | number | null)[],
  flaws: (Flaw | undefined)[],
): void {
  const { ids } = doubts!;
  for (let row = 0; row < count; row++) {
    const id = ids[row]!;
    if (id < 0) continue;
    (vector as NumberVector).set(row, values[id] ?? null);
    if (flaws[id]) host.addFlaw(row, flaws[id]);
  }
}
