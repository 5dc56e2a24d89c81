import { rmSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterAll, expect, test } from "vitest";
import { openStores } from "../../src/catalog/stores.js";
import { runQuery } from "../../src/query/run.js";
import { commit } from "../../src/tables/commit.js";
import { newDefinition, TIME, type Column } from "../../src/tables/definition.js";
import { tableKey } from "../../src/tables/paths.js";
import { createTable } from "../../src/tables/tables.js";
import { startService } from "../support/service.js";
import { appending, stageSql } from "../tables/fixtures.js";

const service = await startService({ workers: 0 });
const stores = openStores(service.settings);
afterAll(() => stores.close());

async function fill(name: string, types: Record<string, Column["type"]>, ...selects: string[]) {
  const columns = Object.entries(types).map(([name, type]) => ({ name, type, nullable: true }));
  const table = await createTable(stores, "default", newDefinition(name, { columns: [TIME, ...columns] }));
  const names = ["__time", ...Object.keys(types)].map((column) => `"${column}"`).join();
  const staged = selects.map((select) =>
    stageSql(stores, table, `SELECT *, 'j' AS __job_id FROM (${select}) AS t(${names})`, columns),
  );
  const files = (await Promise.all(staged)).flat();
  await commit(stores, table, () => appending("j", files));
  return files.map(({ path }) => join(service.settings.storage, tableKey(table, path)));
}

await fill(
  "orders",
  { id: "long", city: "string", total: "decimal(10,2)", tags: "stringArray" },
  `VALUES (TIMESTAMP '2025-01-01', 1, 'Oslo', 1.10, ['a', 'b']), (TIMESTAMP '2025-01-02', 2, 'Oslo', 2.20, []), (TIMESTAMP '2025-02-01', 3, NULL, 4.00, NULL)`,
);
await fill("numbers", { n: "long" }, "SELECT TIMESTAMP '2025-01-01', range FROM range(300000)");

const post = (query: string, rest = {}) => service.request("POST", "/query/sql", { query, ...rest });
const raw = (query: string, signal?: AbortSignal) =>
  fetch(`${service.url}/v1/projects/default/query/sql`, {
    method: "POST",
    headers: { Authorization: `Bearer ${service.adminKey}`, "Content-Type": "application/json" },
    body: JSON.stringify({ query }),
    signal,
  });

// prettier-ignore
const ANSWERS: [string, string][] = [
  ["SELECT * FROM orders WHERE id = 1", '[["2025-01-01T00:00:00.000Z",1,"Oslo",1.10,["a","b"]]]'],
  ["SELECT DISTINCT __job_id FROM druid.orders", '[["j"]]'],
  ["SELECT DISTINCT city FROM orders ORDER BY city", '[[null],["Oslo"]]'],
  ["SELECT id FROM orders ORDER BY total * -1 LIMIT 1 OFFSET 1", "[[2]]"],
  ["SELECT n FROM numbers WHERE MOD(n, 100000) = 0 ORDER BY n DESC", "[[200000],[100000],[0]]"],
  ["SELECT city, SUM(total) AS sum_, COUNT(*) FROM orders GROUP BY 1 HAVING sum_ < 4 AND MAX(id) > 1", '[["Oslo",3.30,2]]'],
  ["SELECT FLOOR(__time TO MONTH) AS __time, LATEST(id) FROM orders GROUP BY __time ORDER BY COUNT(*)", '[["2025-02-01T00:00:00.000Z",3],["2025-01-01T00:00:00.000Z",2]]'],
  ["SELECT id / 2 * 10, LPAD(UPPER(city), 5, '.'), TRY(SUM(id) + 1) FROM orders GROUP BY id / 2, UPPER(city) ORDER BY 1, 2", '[[0,".OSLO",2],[10,null,4],[10,".OSLO",3]]'],
  ["SELECT COUNT(*), SUM(id) FROM orders WHERE id > 9", "[[0,null]]"],
  ["SELECT a, A FROM (SELECT 1 AS a, 2 AS A)", "[[1,2]]"],
  ["WITH orders(k) AS (SELECT id FROM orders), b AS (SELECT MAX(k) AS m FROM orders) SELECT k FROM orders, b WHERE k = m", "[[3]]"],
  ["SELECT id FROM orders WHERE id NOT IN (SELECT '1') AND total < (SELECT MAX(total) FROM orders)", "[[2]]"],
  ["SELECT o.id, c.name FROM orders o LEFT JOIN (VALUES ('Oslo', 'Norway')) AS c(city, name) ON o.city = c.city WHERE id > 1 ORDER BY 1", '[[2,"Norway"],[3,null]]'],
  ["SELECT * FROM (SELECT 1 AS k, 'a' AS x) a FULL JOIN (SELECT 2 AS k, 'b' AS y) b USING (k) ORDER BY k", '[[1,"a",null],[2,null,"b"]]'],
  ["SELECT id, tag FROM orders CROSS JOIN UNNEST(tags) AS u(tag) ORDER BY tag DESC", '[[1,"b"],[1,"a"]]'],
  ["SELECT NULL AS x UNION ALL SELECT 1 UNION ALL SELECT 2.5 ORDER BY x DESC LIMIT 2", "[[2.5],[1.0]]"],
  ["SELECT CAST(city AS BIGINT), id / 0 FROM orders LIMIT 1", "[[null,null]]"],
  ["SELECT 9223372036854775807, TIMESTAMP '2025-01-01 00:00:00.000001', SQRT(-1), ARRAY[LN(0)], PARSE_JSON('{\"a\":\n1.0}')", '[[9223372036854775807,"2025-01-01T00:00:00.000001Z","NaN",["-Infinity"],{"a": 1.0}]]'],
  ["SELECT id FROM orders WHERE FALSE", "[]"],
];

test.each(ANSWERS)("%s", async (query, expected) => {
  expect((await post(query, { resultFormat: "array" })).text).toBe(expected);
});

test.each([
  ["object", '[{"id":null,"id0":null,"EXPR$2":null},{"id":1,"id0":1,"EXPR$2":"a,b"}]'],
  ["array", '[["id","id0","EXPR$2"],[1,1,"a,b"]]'],
  ["objectLines", '{"id":null,"id0":null,"EXPR$2":null}\n{"id":1,"id0":1,"EXPR$2":"a,b"}\n'],
  ["arrayLines", '["id","id0","EXPR$2"]\n[1,1,"a,b"]\n'],
  ["csv", 'id,id0,EXPR$2\n1,1,"a,b"\n'],
])("the format %s leads with a header when asked", async (resultFormat, expected) => {
  expect((await post("SELECT id, id, 'a,b' FROM orders WHERE id = 1", { resultFormat, header: true })).text).toBe(
    expected,
  );
});

test("a long list of values is matched exactly", async () => {
  const list = Array.from({ length: 20_000 }, (_, i) => i * 20);
  expect(await service.query(`SELECT COUNT(*) AS n FROM numbers WHERE n IN (${list}, NULL)`)).toEqual([{ n: 15_000 }]);
});

test("text in CSV stays text", async () => {
  const { text } = await post("SELECT 'a\"\nb', '=1+1', '-5', -5, '', NULL, ARRAY['x']", { resultFormat: "csv" });
  expect(parse(text)).toEqual([['a"\nb', "'=1+1", "-5", "-5", "", "", '["x"]']]);
  expect(text).toContain(',"",,');
});

test("parameters fill the question marks in order, and stay values", async () => {
  const query = `WITH w AS (SELECT ? AS a) SELECT a, CASE ? WHEN ? THEN ? ELSE ? END, JSON_OBJECT(KEY ? VALUE ?), COUNT(*) FILTER (WHERE SCALAR_IN_ARRAY(id, ?))
    FROM orders JOIN w ON id BETWEEN ? AND ? WHERE __time >= ? AND city LIKE ? GROUP BY 1 HAVING ?`;
  const given = [
    ["VARCHAR", "'; --\0"],
    ["BIGINT", 1],
    ["DOUBLE", 1],
    ["BIGINT", 9007199254740993n],
    ["BIGINT", null],
    ["VARCHAR", "k"],
    ["VARCHAR", "v"],
    ["ARRAY", [2, 3]],
    ["INTEGER", 1],
    ["BIGINT", "3"],
    ["TIMESTAMP", 0],
    ["VARCHAR", "O%"],
    ["BOOLEAN", true],
  ];
  const { text } = await post(query, {
    resultFormat: "array",
    parameters: given.map(([type, value]) => ({ type, value })),
  });
  expect(text).toBe(`[["'; --\\u0000",9007199254740993,{"k":"v"},1]]`);
  expect((await post("SELECT ?", { parameters: [{ type: "BIGINT", value: 1.5 }] })).body.error.target).toBe(
    "parameters[0]",
  );
});

test.each([
  ["SELECT * FROM order_s", 'Did you mean "orders"?'],
  ["SELECT City FROM orders", 'Did you mean "city"?'],
  ["SELECT city, COUNT(*) FROM orders", '"city" must be in GROUP BY'],
  ["SELECT id FROM orders a, orders b", "More than one column"],
  ["SELECT id FROM orders WHERE SUM(id) > 1", "SUM is an aggregate"],
  ["SELECT id FROM orders ORDER BY 2", "not a place"],
  ["SELECT ?", "1 of ?, but 0"],
  ["INSERT INTO t SELECT * FROM orders PARTITIONED BY DAY", "only reads"],
  ["DROP TABLE orders", "changed by jobs"],
  ["SELECT * FROM TABLE(EXTERN('a', 'b'))", "reads tables"],
  ["SELECT id * 9223372036854775807 FROM orders", "overflowed"],
  ["SELECT SUM(9223372036854775807) FROM orders", "overflowed"],
  ["SELECT (SELECT id FROM orders)", "more than one row"],
  ["SELECT city LIKE 'O!' ESCAPE '!' FROM orders", "escape character"],
  ["SELECT REGEXP_LIKE(city, '(a{900}){900}') FROM orders", "regular expression"],
])("%s is a 400 that says why", async (query, message) => {
  const { status, body } = await post(query);
  expect(body.error.message).toContain(message);
  expect(status).toBe(400);
});

test("files outside a time filter are not opened, and a lost file's path is not shown", async () => {
  const [january] = await fill(
    "months",
    { n: "long" },
    "SELECT TIMESTAMP '2025-01-15', 1",
    "SELECT TIMESTAMP '2025-02-01', 2",
  );
  rmSync(january);
  for (const filter of [
    "__time >= '2025-02-01'",
    "TIME_IN_INTERVAL(__time, '2025-02/P1M') AND n > 0",
    "DATE '2025-01-31' + INTERVAL '1' DAY = __time",
  ]) {
    expect(await service.query(`SELECT n FROM months WHERE ${filter}`)).toEqual([{ n: 2 }]);
  }
  const { status, text } = await post("SELECT n FROM months WHERE __time >= '2025-02-01' OR n = 1");
  expect(status).toBe(500);
  expect(text).not.toContain("parquet");
});

test("a large result arrives whole and in order", async () => {
  const rows = (await (await raw("SELECT n FROM numbers ORDER BY n DESC")).json()) as { n: number }[];
  expect(rows.length).toBe(300_000);
  expect(rows.every(({ n }, i) => n === 299_999 - i)).toBe(true);
});

test("rows of any length arrive byte for byte", async () => {
  const query =
    "SELECT REPEAT('é', MOD(n * n, 23) + CASE WHEN MOD(n, 997) = 0 THEN 50000 ELSE 0 END) || n FROM numbers WHERE n < 9000";
  const lines = Array.from({ length: 9000 }, (_, n) => `${"é".repeat(((n * n) % 23) + (n % 997 ? 0 : 50_000))}${n}\n`);
  expect((await post(query, { resultFormat: "csv" })).text === lines.join("")).toBe(true);
  expect((await post("SELECT 'the same in each row' FROM orders", { resultFormat: "csv" })).text).toBe(
    "the same in each row\n".repeat(3),
  );
  expect((await post("SELECT 1 WHERE FALSE", { resultFormat: "csv" })).text).toBe("");
});

test("a failure after the first byte breaks the reply", async () => {
  const response = await raw("SELECT REPEAT('x', 200), 9223372036854775807 - 299000 + n FROM numbers");
  expect(response.status).toBe(200);
  await expect(response.text()).rejects.toThrow("terminated");
});

const ENDLESS = "SELECT MAX(a.n * b.n + c.n) FROM numbers a, numbers b, numbers c";

test("endless queries leave the API answering, and stop when their clients leave", async () => {
  const leaving = new AbortController();
  const replies = Promise.allSettled(Array.from({ length: 6 }, () => raw(ENDLESS, leaving.signal)));
  for (let i = 0; i < 5; i++) expect((await service.upload(`beside-${i}.csv`, "a\n1\n")).name).toBe(`beside-${i}.csv`);
  leaving.abort();
  await replies;
  expect(await service.query("SELECT 1 AS n")).toEqual([{ n: 1 }]);
});

test("a query stops at its time limit", async () => {
  const options = { authorize: () => {}, signal: new AbortController().signal, seconds: 0.1 };
  const { chunks } = await runQuery(stores, "default", { query: ENDLESS }, options);
  await expect(chunks[Symbol.asyncIterator]().next()).rejects.toThrow("did not finish within");
});
