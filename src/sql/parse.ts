import { Script, createContext } from "node:vm";
import { RefName, SqlBase } from "druid-query-toolkit";
import { LIMITS } from "../contract/limits.js";
import { excerpt, refuse } from "./refusal.js";

const MAX_TOKENS = 200_000;
const TOKEN = /'[^']*'|"[^"]*"|--[^\n]*|\/\*[^]*?(?:\*\/|$)|\w+|\S/g;

/** What people bring from other dialects, and what to write here. Matched against the text outside quotes. */
const HINTS: [RegExp, string][] = [
  [/%/, "Write MOD(a, b) for a % b."],
  [/\bTRY_CAST\b/i, "Write TRY(CAST(x AS type)) for TRY_CAST."],
  [/: :/, "Write CAST(x AS type) for x::type."],
  [/\b(?:DECIMAL|NUMERIC) \(/i, "Write TYPE('DECIMAL(10,2)') for DECIMAL(10,2)."],
  [/\b(?:VARCHAR|CHAR) \(|\bDOUBLE PRECISION\b/i, "Write a type as one word, with no length."],
  [/\bEXISTS\b/i, "Write x IN (SELECT ...) or a join for EXISTS."],
  [/\bNULLS (?:FIRST|LAST)\b/i, "Nulls sort as the least value. To move them, order by x IS NULL first."],
  [/(?<!\bARRAY) \[/i, "Write ARRAY[1, 2] to make an array, and ARRAY_ORDINAL(a, 1) for a[1]."],
  [/\bILIKE\b/i, "Write LOWER(x) LIKE '...' for ILIKE."],
  [/\bUNION (?!ALL\b)|\b(?:INTERSECT|EXCEPT)\b/i, "UNION ALL is the only set operator."],
  [/\) UNION\b|\bUNION ALL \(/i, "Write SELECT * FROM (...) for a part of a union that is in parentheses."],
  [/\bSUBSTRING \([^()]* FROM\b/i, "Write SUBSTRING(text, start, length)."],
  [/\b(?:LIMIT|OFFSET) \?/i, "LIMIT and OFFSET take a number, not a parameter."],
  [/\bGROUP BY \(.*\) [-+*/|,]/i, "A GROUP BY list cannot begin with a parenthesis: group by the column's number."],
  [/`/, 'Put names in double quotes: "name".'],
  [
    /^(?:UPDATE|DELETE|DROP|CREATE|ALTER|TRUNCATE|COPY)\b/i,
    "Tables are changed by jobs (sql, delete_data and drop_table), and defined at /tables.",
  ],
  [/^(?:SHOW|DESCRIBE)\b/i, "GET /tables lists the tables and their columns."],
  [
    /^(?:INSERT|REPLACE) (?:(?!\bSELECT\b).)*\bVALUES\b/i,
    "Write SELECT * FROM (VALUES (1, 'a')) AS t (id, name) for VALUES.",
  ],
];

/** A job's mappings are read again for each of its steps, and a wide table has hundreds. */
const remembered = new Map<string, SqlBase>();
const MOST_REMEMBERED = 2 * LIMITS.columns;
const LONGEST_REMEMBERED = 200;

/** Reads Druid SQL: an expression or a statement. The tree is never changed. */
export function parse(text: string): SqlBase {
  const tree = remembered.get(text) ?? parseAfresh(text);
  if (remembered.size === MOST_REMEMBERED) remembered.clear();
  if (text.length <= LONGEST_REMEMBERED) remembered.set(text, tree);
  return tree;
}

function parseAfresh(text: string): SqlBase {
  if (/\p{Surrogate}/u.test(text)) refuse("The SQL holds half of a surrogate pair, which is not a character.");
  const { words, deepest } = survey(text);
  if (words.length === 0) refuse("The SQL is empty.");
  try {
    const read = (): SqlBase => SqlBase.parseSql(text);
    return deepest <= 4 ? read() : within(500 + words.length / 50 + text.length / 5000, read);
  } catch (error) {
    return refuse(explain(error, text, words));
  }
}

function survey(text: string): { words: string[]; deepest: number } {
  const words: string[] = [];
  let [depth, deepest] = [0, 0];
  for (const [token] of text.matchAll(TOKEN)) {
    if (token === "'" || token === '"') refuse(`A quote (${token}) is never closed.`);
    if (token.startsWith("--") || token.startsWith("/*")) continue;
    const word = /^['"]/.test(token) ? token[0]! : token;
    if (/^(?:[([]|CASE)$/i.test(word)) deepest = Math.max(deepest, ++depth);
    if (/^(?:[)\]]|END)$/i.test(word)) depth = Math.max(0, depth - 1);
    if (deepest > LIMITS.nesting) refuse(`The SQL nests more than ${LIMITS.nesting} levels deep.`);
    if (words.push(word) > MAX_TOKENS) refuse(`The SQL has more than ${MAX_TOKENS} words and symbols.`);
  }
  return { words, deepest };
}

const call = new Script("work()");

// The parser backtracks, so a mistake inside nested calls doubles its time at each level. Only a timeout can stop it.
function within<T>(milliseconds: number, work: () => T): T {
  for (const start = process.cpuUsage(); ;) {
    try {
      return call.runInContext(createContext({ work }), { timeout: Math.ceil(milliseconds) }) as T;
    } catch (error) {
      // A process that was paused, or starved by others, has not had its time yet.
      const timedOut = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
      if (!timedOut || process.cpuUsage(start).user / 1000 > milliseconds / 2) throw error;
    }
  }
}

function explain(error: unknown, text: string, words: string[]): string {
  const bare = words.join(" ");
  const hint = HINTS.find(([pattern]) => pattern.test(bare.slice(0, 5000)))?.[1];
  const at = (error as { location?: { start: { offset: number; line: number; column: number } } }).location?.start;
  if (!at)
    return `Cannot read the SQL. ${hint ?? "Look for a mistake in its most deeply nested part, or simplify it."}`;
  const rest = excerpt(text.slice(at.offset, at.offset + 200));
  const where = `line ${at.line}, column ${at.column}, ${rest ? `before: ${rest}` : "where it ends too soon"}`;
  return `Cannot read the SQL at ${where}.${hint ? ` ${hint}` : reservedWord(text, at.offset)}`;
}

function reservedWord(text: string, offset: number): string {
  const word = /(\w+)\s*$/.exec(text.slice(Math.max(0, offset - 40), offset))?.[1];
  return word && RefName.isReservedKeyword(word) ? ` If ${word} is a name, write it as "${word}".` : "";
}
