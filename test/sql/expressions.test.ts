import { expect, test } from "vitest";
import { RequestError } from "../../src/contract/errors.js";
import { engineType } from "../../src/engine/types.js";
import {
  checkExpression,
  compileCondition,
  compileExpression,
  plainField,
  quoteName,
  type Scope,
} from "../../src/sql/compile.js";
import { evaluate } from "./evaluate.js";

const scope: Scope = {
  names: ["x", "user_id"],
  resolve: (name) => (name === "x" ? { sql: "x", type: "string" } : undefined),
};

async function run(text: string, x: string | null = null) {
  const expression = compileExpression(text, scope);
  const [result] = await evaluate(expression, [x]);
  expect(result.engineType).toBe(engineType(expression.type));
  return result;
}

const DECIMAL = "TYPE('DECIMAL(10,2)')";

// prettier-ignore
const VALUES: [string, string | null][] = [
  // Where Druid and DuckDB disagree.
  ["7 / 2", "3"], ["-7 / 2", "-3"], ["7.0 / 2", "3.5"], ["10 * 3 / 2", "15"], ["10 * (3 / 2)", "10"], ["1 + 2 - 4 + 8 - 1 * 2", "5"],
  ["1667337655 * 1000", "1667337655000"], ["CAST(2.7 AS BIGINT)", "2"], ["CAST(-2.7 AS BIGINT)", "-2"],
  ["CAST('2020-01-01 03:04:05+02:00' AS TIMESTAMP)", "2020-01-01T01:04:05.000Z"], ["TIMESTAMP '2020-01-01 03:04:05+02:00'", "2020-01-01T01:04:05.000Z"],
  ["CAST(TIMESTAMP '1970-01-01 00:00:01' AS BIGINT)", "1000"], ["CAST(1000 AS TIMESTAMP)", "1970-01-01T00:00:01.000Z"],
  ["CONCAT('a', NULL)", null], ["REGEXP_EXTRACT('a', 'b')", null], ["REGEXP_EXTRACT('a', '(b)?a', 1)", null], ["REGEXP_REPLACE('aa', '(a)', '$1\\$')", "a$a$"],
  ["TIME_EXTRACT(TIMESTAMP '2025-03-09', 'DOW')", "7"], ["TIMESTAMPDIFF(DAY, TIMESTAMP '2025-01-01 23:00:00', TIMESTAMP '2025-01-02 01:00:00')", "0"],
  ["TIME_FLOOR(TIMESTAMP '2025-03-09', 'P1W')", "2025-03-03T00:00:00.000Z"], ["TIME_FLOOR(TIMESTAMP '2025-03-09', 'P7D')", "2025-03-06T00:00:00.000Z"],
  [`JSON_VALUE('{"a":"x"}', '$.a')`, "x"],
  // Operators.
  ["-(1) + 2", "1"], ["- LENGTH('ab') - 1", "-3"], ["9007199254740993 + 0", "9007199254740993"], ["'a' || 1 || TRUE", "a1true"], ["NOT 1 = 2 AND 2 BETWEEN 1 AND 2", "true"],
  ["3 NOT IN (1, NULL)", null], ["'10' > 9", "true"], ["'a%' LIKE 'a!%' ESCAPE '!'", "true"], ["NULL IS NOT TRUE", "true"], ["NULL IS DISTINCT FROM 1", "true"],
  ["CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END", "b"], ["CAST(0.1 AS FLOAT) = 0.1", "true"], ["NULLIF('0', 0)", null], ["NULLIF(1, 2.5)", "1"], ["CAST(TRUE AS BIGINT)", "1"],
  [`CAST('0.10' AS ${DECIMAL}) + 0.2`, "0.30"], [`CAST('99999999.99' AS ${DECIMAL}) * 9000000000000`, "899999999910000000000.00"], [`ROUND(CAST('99999999.99' AS ${DECIMAL}))`, "100000000.00"],
  ["ROUND(1250, -2)", "1300"], ["TRUNCATE(0.29, 2)", "0.29"], ["MOD(5.5, 2)", "1.5"], ["DIV(CAST('-0.3' AS TYPE('DECIMAL(4,2)')), 0.1)", "-3"], ["BITWISE_SHIFT_LEFT(1, 63)", "-9223372036854775808"],
  ["TRIM(LEADING 'a' FROM 'aba')", "ba"], ["TRIM('a' FROM 'aba')", "b"], ["TRIM(TRAILING FROM ' a ')", " a"], ["LPAD('abc', 2, '')", "ab"], ["PARSE_LONG('-0x8000000000000000', 16)", "-9223372036854775808"],
  ["STRING_FORMAT('%,d %-3s|%s', 1234567, 'a', NULL)", "1,234,567 a  |null"], ["STRING_FORMAT('%,7d|%-,10.2f|', 1234, 1234.5)", "  1,234|1,234.50  |"], ["'it''s'' || x --'", "it's' || x --"], ["ARRAY_CONTAINS(ARRAY[1, 2], 1.5)", "false"], ["ARRAY_OFFSET(ARRAY[1], -1)", null],
  // Time.
  ["TIMESTAMP '2025-01-31' + INTERVAL '1' MONTH - INTERVAL '1 02:00' DAY TO MINUTE", "2025-02-26T22:00:00.000Z"], ["INTERVAL '1' DAY * 2 + DATE '2025-01-01'", "2025-01-03T00:00:00.000Z"],
  ["TIMESTAMP '2025-01-01 00:00:00.000001' > '2025-01-01'", "true"], ["CAST('2025-01-01 10:00' AS DATE)", "2025-01-01T00:00:00.000Z"],
  ["TIME_FLOOR(TIMESTAMP '1969-12-31 23:59:00', 'PT15M')", "1969-12-31T23:45:00.000Z"], ["TIME_FLOOR(TIMESTAMP '2025-03-09', 'P2M', TIMESTAMP '2025-01-15')", "2025-01-15T00:00:00.000Z"],
  ["TIME_CEIL(TIMESTAMP '2025-03-09', 'P2M', TIMESTAMP '2025-01-15')", "2025-03-15T00:00:00.000Z"], ["CEIL(TIMESTAMP '2025-03-01' TO MONTH)", "2025-03-01T00:00:00.000Z"], ["CEIL(TIMESTAMP '2025-03-02' TO QUARTER)", "2025-04-01T00:00:00.000Z"],
  ["TIME_FLOOR(TIMESTAMP '2025-03-09 14:00:00', 'P1D', NULL, 'America/New_York')", "2025-03-09T05:00:00.000Z"], ["TIME_FLOOR(TIMESTAMP '2025-11-02 06:30:00', 'PT1H', NULL, 'America/New_York')", "2025-11-02T06:00:00.000Z"],
  ["TIME_FORMAT(TIMESTAMP '2025-07-01', NULL, 'America/St_Johns')", "2025-06-30T21:30:00.000-02:30"],
  ["TIME_PARSE('2025-11-02 01:30:00', NULL, 'America/New_York')", "2025-11-02T05:30:00.000Z"], ["TIME_PARSE('2025-01-01T00:00Z', NULL, 'Asia/Tokyo')", "2025-01-01T00:00:00.000Z"],
  ["TIME_PARSE('10/Oct/2000:13:55:36 -0730', 'dd/MMM/yyyy:HH:mm:ss Z')", "2000-10-10T21:25:36.000Z"], ["TIME_PARSE('1/2/99 12:05 am', 'M/d/yy h:mm a')", "1999-01-02T00:05:00.000Z"],
  ["TIME_PARSE('20250131T093000.5Z', 'yyyyMMdd''T''HHmmss.SSSZ')", "2025-01-31T09:30:00.500Z"], ["TIME_PARSE('2024 366', 'yyyy DDD')", "2024-12-31T00:00:00.000Z"], ["TIME_PARSE('Sunday, March 9 2025', 'EEE, MMM d yyyy')", "2025-03-09T00:00:00.000Z"],
  // JSON.
  [`JSON_VALUE('{"s":"2.0","a":1.10}', '$.a')`, "1.10"], [`JSON_VALUE('{"a":[1,9007199254740993]}', '$.a[-1]' RETURNING BIGINT)`, "9007199254740993"], [`JSON_VALUE('{"a":[1]}', '$.a')`, null],
  [`JSON_VALUE('{"a":[1]}', '$.a' RETURNING BIGINT ARRAY)`, "[1]"], [`JSON_VALUE('{"a.b":{"*":1,"c":2}}', '$[''a.b''][''*'']')`, "1"], [`JSON_VALUE('{"a":"null"}', '$.a')`, "null"],
];

test.each(VALUES)("%s is %s", async (text, expected) => {
  expect(await run(text)).toMatchObject({ value: expected, failed: false });
});

// prettier-ignore
const OUTCOMES: [string, string | null, string | null][] = [
  ["CAST(x AS BIGINT) + 1", "2.7", "InvalidValue"], ["CAST(x AS BIGINT)", null, null], ["CAST(x AS BIGINT)", "", null], ["PARSE_LONG(x, 2)", "12", "InvalidValue"], ["PARSE_JSON(x)", "{", "InvalidValue"],
  ["JSON_VALUE(x, '$.a' RETURNING BIGINT)", '{"a":"b"}', "InvalidValue"], ["JSON_VALUE(x, '$.a' RETURNING BIGINT)", "{}", null],
  ["1 / CAST(x AS BIGINT)", "0", "ExpressionFailed"], ["MOD(1.5, CAST(x AS DOUBLE))", "0", "ExpressionFailed"], ["SAFE_DIVIDE(1, CAST(x AS BIGINT))", "0", null], ["SAFE_DIVIDE(1, CAST(x AS BIGINT))", "a", "InvalidValue"],
  ["TRY(CAST(x AS BIGINT))", "a", null], ["TRY(CAST(x AS BIGINT) * 2)", "9223372036854775807", null], ["TRY_PARSE_JSON(x)", "{", null],
  ["CASE WHEN x <> 'n/a' THEN CAST(x AS BIGINT) END", "n/a", null], ["CASE WHEN x <> 'n/a' THEN CAST(x AS BIGINT) END", "a", "InvalidValue"],
  ["CASE x WHEN '-' THEN NULL ELSE CAST(x AS BIGINT) END", "-", null], ["CASE x WHEN '-' THEN NULL ELSE CAST(x AS BIGINT) END", "a", "InvalidValue"], ["CASE WHEN x = '-' THEN NULL WHEN CAST(x AS BIGINT) > 0 THEN 1 END", "-", null],
  ["COALESCE(TIME_PARSE(x, 'yyyy'), TIME_PARSE(x, 'MM/yyyy'))", "02/2025", "2025-02-01T00:00:00.000Z"], ["COALESCE(TIME_PARSE(x, 'yyyy'), TIME_PARSE(x, 'MM/yyyy'))", "epoch", "InvalidValue"],
  ["NULLIF(COALESCE(x, CAST(CAST(x AS BIGINT) AS VARCHAR)), 'a')", "a", null],
  ["TIME_PARSE(x, NULL, 'America/New_York')", "2025-03-09 02:30:00", "InvalidValue"], ["TIME_PARSE(x, 'yyyy-MM-dd HH:mm', 'America/New_York')", "2025-03-09 02:30", "InvalidValue"],
  ["TIME_PARSE(x, 'M/d/yyyy')", "1/2/25", "InvalidValue"], ["TIME_PARSE(x, 'M/d/yyyy')", "2/30/2025", "InvalidValue"], ["TIME_PARSE(x, 'yyyy DDD')", "2025 366", "InvalidValue"], ["TIME_PARSE(x, 'EEE yyyy-MM-dd')", "Mon 2025-03-09", "InvalidValue"],
  ["TIME_SHIFT(TIME_PARSE(x), 'P1Y', 1)", "9999-01-01", "OutOfRange"], ["REPEAT(x, 999999999999)", "a", "OutOfRange"],
];

test.each(OUTCOMES)("%s over %j gives %s", async (text, x, expected) => {
  expect((await run(text, x)).outcome).toBe(expected);
});

test("a failure names the value that would not convert, and its field", async () => {
  expect((await run("CAST(UPPER(x) AS BIGINT) * 2", "abc")).message).toBe("Cannot read 'ABC' as a whole number.");
  expect(compileExpression("CAST(UPPER(x) AS BIGINT)", scope).failures[0].fieldName).toBe("x");
});

test("only an expression that can overflow is marked as throwing", () => {
  const marked = ["CAST(x AS BIGINT) * 2", "CAST(x AS DOUBLE) * 2", "TIME_PARSE(x)"].map(
    (text) => compileExpression(text, scope).mayThrow,
  );
  expect(marked).toEqual([true, false, false]);
});

// prettier-ignore
const REFUSALS: [string, string][] = [
  ["usr_id", 'Did you mean "user_id"?'], ["X", 'Did you mean "x"?'], ["TIME_PRASE(x)", 'Did you mean "TIME_PARSE"?'], ["read_text('a')", "no function READ_TEXT"], ["LOOKUP(x, 'a')", "no lookups"], ["DS_HLL(x)", "no sketches"],
  ["JSON_VALUE(x, 'terms')", "'$.terms'"], ["JSON_VALUE(x, '$.a[*]')", "no wildcards"], ["1 % 2", "MOD(a, b)"], ["TRY_CAST(x AS BIGINT)", "TRY(CAST("], ["x[1]", "ARRAY_ORDINAL"], ["CAST(x AS DECIMAL(4,2))", "TYPE('DECIMAL"],
  ["CAST(x AS BIGNIT)", '"BIGINT"'], ["UPPER(x, 1)", "Write UPPER(text)"], ["SUM(1)", "aggregate"], ["(SELECT 1)", "subquery"], ["?", "parameter"], ["'a", "never closed"], ["1 +", "line 1, column 4"], ["", "empty"],
  ["TIMESTAMP '2025-02-30'", "not a timestamp"], ["1 = 'a'", "not a number"], ["TRUE + 1", "needs a number"], ["TIME_PARSE(x, x)", "written out"], ["TIME_PARSE(x, 'yyyy-MM-ddTHH')", "letter T"], ["TIME_PARSE(x, 'yyyy-MM-dd hh:mm')", "Use HH"],
  ["TIME_PARSE(x, 'YYYY-MM-DD')", "Use dd"], ["TIME_PARSE(x, '%Y')", "not a Joda pattern"], ["TIME_PARSE(x, NULL, 'Mars/Olympus')", "not a time zone"], ["TIME_FLOOR(TIME_PARSE(x), 'day')", "ISO 8601 period"],
  ["TIME_PARSE(x, 'yyyy-mm-dd')", "Use MM"], ["TIME_PARSE(x, 'dd/mm/yyyy HH:MM')", "Use MM"], ["TIME_PARSE(x, 'HH:MM')", "Use mm"], ["TIME_PARSE(x, 'yyyy-MM-dd HH:mm:SS')", "Use ss"],
  [`x = "Germany"`, "single quotes: 'Germany'"], ["SUM(1)", "isAggregation"], ["DELETE FROM t", "delete_data"], ["SHOW TABLES", "GET /tables"], ["INSERT INTO t (a) VALUES (1)", "FROM (VALUES"],
  ["REGEXP_LIKE(x, '(a')", "unterminated group"], ["REGEXP_LIKE(x, '(?=a)')", "(?= is not supported"], ["REGEXP_EXTRACT(x, 'a', 1)", "from 0 to 0"],
  [`${"(".repeat(129)}1${")".repeat(129)}`, "more than 128 levels"], [`${"NOT ".repeat(50_000)}TRUE`, "SQL"], [`${"CAST(".repeat(100)}1 %`, "MOD(a, b)"],
];

test.each(REFUSALS.map(([text, message]) => ({ shown: text.slice(0, 40), text, message })))(
  "$shown is refused with advice",
  ({ text, message }) => {
    expect(() => compileExpression(text, scope)).toThrow(RequestError);
    expect(() => compileExpression(text, scope)).toThrow(message);
  },
);

test("a condition must be boolean", () => {
  expect(compileCondition("x = 'a'", scope).type).toBe("boolean");
  expect(() => compileCondition("LENGTH(x)", scope)).toThrow("needs a condition");
});

test.each([
  ["LPAD(", ", 1)"],
  ["CASE WHEN ", " IN ('1', '2') THEN '1' END", 127],
  ["NULLIF(", ", 'a')"],
  ["COALESCE(", ", 'a')"],
  ["CASE ", " WHEN '1' THEN '1' WHEN '2' THEN '2' END"],
  ["REGEXP_EXTRACT(", ", '.')"],
])("%s nested to the limit stays small, and runs", async (open, close, levels = 128) => {
  const expression = compileExpression(`${open.repeat(levels)}x${close.repeat(levels)}`, scope);
  expect(expression.sql.length).toBeLessThan(100_000);
  expect((await evaluate({ ...expression, failures: [] }, ["1"]))[0].value).toBe("1");
});

test("a field that is only named or converted is recognised", () => {
  const name = 'a "b".c';
  expect(plainField(quoteName(name))).toEqual({ name });
  expect(plainField('time_parse("x")')).toEqual({ name: "x", as: "timestamp" });
  expect(plainField("CAST(x AS BIGINT)")).toEqual({ name: "x", as: "long" });
  for (const text of ["CAST(x AS DATE)", "TIME_PARSE(x, 'yyyy')", "x + 1", "t.x"])
    expect(plainField(text)).toBeUndefined();
});

test("an expression is checked before its fields' types are known", () => {
  const check = (text: string) => () =>
    checkExpression(text, { names: [], resolve: () => ({ sql: "u", type: "unknown" }) });
  expect(
    check("COALESCE(a, b) AND a + INTERVAL '1' DAY > TIME_FLOOR(b, 'P1D') AND ARRAY_CONTAINS(a, b * 2)"),
  ).not.toThrow();
  expect(check("JSON_VALUE(a, 'terms')")).toThrow("'$.terms'");
  expect(check("REGEXP_LIKE(a, b)")).toThrow("written out");
});
