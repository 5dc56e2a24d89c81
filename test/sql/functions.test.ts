import fc from "fast-check";
import { expect, test } from "vitest";
import { RequestError } from "../../src/contract/errors.js";
import type { Field, ValueType } from "../../src/contract/values.js";
import { engineType } from "../../src/engine/types.js";
import { compileQuery, withScans } from "../../src/sql/compile-query.js";
import { compileExpression } from "../../src/sql/compile.js";
import { EXAMPLE_ROWS } from "../../src/sql/functions/aggregates.js";
import { functionReference } from "../../src/sql/functions/reference.js";
import { FAMILIES } from "../../src/sql/functions/table.js";
import { asJson } from "../../src/sql/values/writing.js";
import { engine } from "./evaluate.js";

const DEFINITIONS = Object.values(FAMILIES).flat();

// A column of each type, with an ordinary value, an extreme one and a null.
const COLUMNS: [string, ValueType, string, string][] = [
  ["__time", "timestamp", "'2025-03-09 02:30:00'", "'9999-12-31 23:59:59.999999'"],
  ["s", "string", "'12'", "''"],
  ["n", "long", "2", "'-9223372036854775808'"],
  ["d", "double", "0", "'nan'"],
  ["f", "float", "0.1", "'inf'"],
  ["m", "decimal(38,9)", "1.5", `'${"9".repeat(29)}'`],
  ["b", "boolean", "true", "false"],
  ["j", "json", `'{"a":[1.0]}'`, `'"\\ud800"'`],
  ["sa", "stringArray", "['a', NULL]", "[]"],
  ["la", "longArray", "[1]", "[9223372036854775807]"],
];
const columns: Field[] = COLUMNS.map(([name, type]) => ({ name, type }));
const row = (pick: (column: (typeof COLUMNS)[number]) => string) =>
  `(${COLUMNS.map((c) => `CAST(${pick(c)} AS ${engineType(c[1])})`)})`;
const ROWS = `(SELECT * FROM (VALUES ${row((c) => c[2])}, ${row((c) => c[3])}, ${row(() => "NULL")}) AS t(${columns.map((c) => c.name)}))`;

const run = (sql: string) => engine.withConnection((connection) => connection.runAndReadAll(sql));

async function query(text: string) {
  const { sql, scans, columns: outputs } = await compileQuery(text, { table: async () => ({ columns, source: ROWS }) });
  const reader = await run(
    `SELECT c0, ${asJson("c0", outputs[0].type)} FROM (${withScans(
      sql,
      scans,
      scans.map((scan) => scan.source),
    )})`,
  );
  expect(String(reader.columnType(0)), text).toBe(engineType(outputs[0].type));
  return reader.getRows().map(([, json]) => json ?? "null");
}

test.each(DEFINITIONS)("$name does what its example shows", async (definition) => {
  const [sql, json] = definition.example;
  expect(await query(`SELECT ${sql}${"gather" in definition ? ` FROM ${EXAMPLE_ROWS}` : ""}`)).toEqual([json]);
});

test("the reference page is up to date", async () => {
  await expect(functionReference()).toMatchFileSnapshot("../../docs/functions.md");
});

const LITERALS = [
  "NULL",
  "TRUE",
  "0",
  "-1",
  "2",
  "0.5",
  "1e300",
  "9223372036854775807",
  "''",
  "'a'",
  "'1'",
  "'''\0'",
  "TIMESTAMP '0001-01-01'",
  "ARRAY[]",
];
const WRITTEN = [
  "'P1M'",
  "'PT5H'",
  "'day'",
  "'$.a[0]'",
  "'yyyy-MM-dd'",
  "'Asia/Tokyo'",
  "'(a)|b'",
  "'%s %d'",
  "'2025/P1Y'",
  "'[a'",
];
const TYPES = [
  "BIGINT",
  "FLOAT",
  "VARCHAR",
  "BOOLEAN",
  "DATE",
  "DOUBLE ARRAY",
  "TYPE('DECIMAL(3,3)')",
  "TYPE('COMPLEX<json>')",
];
const OPERATORS = ["+", "-", "*", "/", "||", "=", "<", "AND", "OR", "LIKE", "IS DISTINCT FROM"];

const { value: expressions } = fc.letrec<{ value: string }>((tie) => {
  const value = tie("value");
  const argument = (kind: string) =>
    kind === "text literal"
      ? fc.constantFrom(...WRITTEN)
      : kind === "integer literal"
        ? fc.constantFrom("-2", "1", "16")
        : value;
  const call = fc
    .constantFrom(...DEFINITIONS)
    .chain(({ name, parameters }) =>
      fc
        .tuple(fc.nat(1), ...Object.values(parameters).map(argument))
        .map(([cut, ...args]) => `${name}(${args.slice(0, args.length - (args.length > 1 ? cut : 0))})`),
    );
  return {
    value: fc.oneof(
      { maxDepth: 2, depthSize: "medium" },
      fc.constantFrom(...columns.flatMap(({ name }) => [name, name]), ...LITERALS),
      { arbitrary: call, weight: 5 },
      fc.tuple(value, fc.constantFrom(...OPERATORS), value).map((parts) => `(${parts.join(" ")})`),
      fc.tuple(value, fc.constantFrom(...TYPES)).map(([x, type]) => `CAST(${x} AS ${type})`),
      fc.tuple(value, value, value).map(([a, b, c]) => `CASE ${a} WHEN ${b} THEN ${c} WHEN ${c} THEN ${a} END`),
    ),
  };
});

const RUNS = { seed: 7, numRuns: 900 };

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof RequestError)) throw error;
}

test("an expression is refused, or runs with its stated type and throws only if it said it might", async () => {
  const scope = {
    names: [],
    resolve: (name: string) => ({ sql: name, type: columns.find((column) => column.name === name)!.type }),
  };
  const problems: string[] = [];
  let ran = 0;
  for (const text of fc.sample(expressions, RUNS)) {
    const compiled = await (async () => compileExpression(text, scope))().catch(unlessRefused);
    if (!compiled) continue;
    const { sql, type, failures, mayThrow } = compiled;
    const list = [sql, ...failures.flatMap(({ when, value }) => [when, value])].map((part) =>
      mayThrow ? `TRY(${part})` : part,
    );
    const outcome = await run(`SELECT ${list} FROM ${ROWS}`).then(
      (reader) => String(reader.columnType(0)),
      (error) => error.message.split("\n")[0],
    );
    if (outcome !== engineType(type)) problems.push(`${text}: ${outcome}`);
    ran++;
  }
  expect(problems).toEqual([]);
  expect(ran).toBeGreaterThan(RUNS.numRuns / 4);
});

test("a query is refused, or runs, or overflows", async () => {
  const shapes = [
    (a: string, b: string) => `SELECT ${a} FROM t ORDER BY ${b}`,
    (a: string, b: string) => `SELECT ${a}, MAX(${b}) FROM t GROUP BY 1`,
    (a: string, b: string) => `SELECT ${a} FROM t UNION ALL SELECT DISTINCT ${b} FROM t`,
    (a: string, b: string) => `SELECT NULLIF(${a}, (SELECT MIN(${b}) FROM t)) FROM t`,
    (a: string, b: string) => `SELECT u FROM t, UNNEST(ARRAY[${a}]) AS x(u) WHERE s IN (SELECT ${b} FROM t)`,
    (a: string, b: string) => `SELECT ${a.slice(0, b.length)} ${b.slice(a.length)} FROM t`,
  ];
  const problems: string[] = [];
  for (const [shape, a, b] of fc.sample(fc.tuple(fc.constantFrom(...shapes), expressions, expressions), RUNS)) {
    await query(shape(a, b))
      .catch(unlessRefused)
      .catch(({ message }) => {
        if (!/\b(Out of Range|Conversion) Error/.test(message))
          problems.push(`${shape(a, b)}: ${message.split("\n")[0]}`);
      });
  }
  expect(problems).toEqual([]);
});
