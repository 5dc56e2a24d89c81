import { listValue, LIST, VARCHAR } from "@duckdb/node-api";
import { tmpdir } from "node:os";
import { afterAll } from "vitest";
import { Engine } from "../../src/engine/engine.js";
import type { Expression } from "../../src/sql/expression.js";
import { asText } from "../../src/sql/values/writing.js";

export const engine = new Engine({ spillFolder: tmpdir(), threads: 1 });
afterAll(() => engine.close());

/** What an expression over the text column `x` gives for each input: its value as text, or the failure that counts. */
export async function evaluate({ sql, type, failures }: Expression, inputs: (string | null)[] = [null]) {
  const cases = failures.map(({ when }, i) => `WHEN ${when} THEN ${i}`).join(" ");
  const shown = failures.map(({ when, value }) => `WHEN ${when} THEN ${value}`).join(" ");
  const query = `SELECT ${asText(sql, type)}, CASE WHEN false THEN 0 ${cases} END, CASE WHEN false THEN '' ${shown} END, typeof(${sql})
    FROM (SELECT unnest($1) AS x)`;
  const reader = await engine.withConnection((c) => c.runAndReadAll(query, [listValue(inputs)], [LIST(VARCHAR)]));
  return reader.getRows().map(([value, index, offender, engineType]) => {
    const failure = index === null ? undefined : failures[index as number];
    return {
      value: value as string | null,
      engineType,
      failed: failure !== undefined,
      outcome: (value ?? failure?.code ?? null) as string | null,
      message: failure?.message.replace("{value}", `'${offender}'`),
    };
  });
}
