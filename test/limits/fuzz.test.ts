import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sumOfOutcomes } from "../faults/rig/checker.js";
import { startService } from "../support/service.js";

const service = await startService({ env: { TALLYHOUSE_SPLIT_BYTES: "200" } });

const RUNS = Number(process.env.TALLYHOUSE_FUZZ_RUNS ?? 40);
const options = { seed: Number(process.env.TALLYHOUSE_FAULT_SEED ?? 1), numRuns: RUNS, endOnFailure: true };
const timeout = 60_000 + RUNS * 3000;

const records = Array.from({ length: 6 }, (_, id) => ({
  id,
  at: `2025-03-0${id + 1}T10:00:00Z`,
  price: id + 0.25,
  note: ["plain", 'a "b", c', "é\n日"][id % 3]!,
  tags: id % 2 ? [id, null] : { deep: { er: true } },
}));
const cell = (value: unknown) =>
  typeof value === "number"
    ? value
    : `"${(typeof value === "string" ? value : JSON.stringify(value)).replaceAll('"', '""')}"`;
const SOUND = {
  "lines.ndjson": records.map((record) => `${JSON.stringify(record)}\n`).join(""),
  "array.json": JSON.stringify(records, null, 1),
  "table.csv": [Object.keys(records[0]!), ...records.map((record) => Object.values(record).map(cell))].join("\r\n"),
};

// prettier-ignore
const SPLINTERS = [
  '"', '""', ",", ";", "\t", "\n", "\r", "\0", "\\", "\\u", "\\ud800", "\\u0000", "{", "}", "[", "]", ":", " ", "-", ".", "e999", "null",
  "9223372036854775808", "__time", "__job_id", "__proto__", "ID", "\xff", "\xc3", "\xef\xbb\xbf", "\xed\xa0\x80", "0000-00-00", "'",
];
const edit = fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom("", ...SPLINTERS));

function edited(bytes: Buffer, edits: [number, number, string][]): Buffer {
  return edits.reduce((current, [place, cut, text]) => {
    const at = place % (current.length + 1);
    const rest = current.subarray(at + (cut > 8 ? cut : cut % 2));
    return Buffer.concat([current.subarray(0, at), Buffer.from(text, "latin1"), rest]);
  }, bytes);
}

const file = fc
  .tuple(
    fc.constantFrom(...Object.entries(SOUND)),
    fc.array(edit, { maxLength: 6 }),
    fc.option(fc.array(edit, { maxLength: 1 }), { freq: 2 }),
  )
  .map(([[name, text], edits, afterGzip]) => {
    const content = edited(Buffer.from(text), edits);
    return afterGzip ? { name: `${name}.gz`, content: edited(gzipSync(content), afterGzip) } : { name, content };
  });

const some = <T>(shape: { [Key in keyof T]: fc.Arbitrary<T[Key]> }) => fc.record(shape, { requiredKeys: [] });
const field = fc.constantFrom("id", "at", "price", "note", "tags");
const types = [
  "string",
  "long",
  "double",
  "float",
  "json",
  "timestamp",
  "boolean",
  "decimal",
  "stringArray",
  "longArray",
];
const policy = fc.constantFrom("keep", "discard", "null", "fail");

// prettier-ignore
const CALLS = [
  "CAST(# AS BIGINT) * 4611686018427387904", "1 / CAST(# AS BIGINT)", "CAST(# AS DOUBLE)", "CAST(# AS TIMESTAMP)", "CAST(# AS VARCHAR)",
  "TIME_PARSE(CAST(# AS VARCHAR), 'yyyy-MM-dd')", "MILLIS_TO_TIMESTAMP(CAST(# AS BIGINT) * 99999999999999)", "TRY(#)", "COALESCE(#, #)",
  "JSON_VALUE(PARSE_JSON(CAST(# AS VARCHAR)), '$.deep.er' RETURNING BIGINT)", "REPEAT(CAST(# AS VARCHAR), 3)", "ARRAY[#]",
  "SUBSTRING(CAST(# AS VARCHAR), -2)", "LN(CAST(# AS DOUBLE) - 1)", "STRING_TO_ARRAY(CAST(# AS VARCHAR), '')",
];
const expression = fc
  .tuple(field, fc.array(fc.constantFrom(...CALLS), { maxLength: 2 }))
  .map(([name, calls]) => calls.reduce((inner, call) => call.replaceAll("#", `(${inner})`), `"${name}"`));
const condition = expression.map((text) => `(${text}) IS NOT NULL`);

const spec = some({
  mappings: fc.uniqueArray(fc.record({ columnName: fc.constantFrom("__time", "a", "b"), expression }), {
    minLength: 1,
    selector: ({ columnName }) => columnName,
  }),
  filterExpression: condition,
  checks: condition.map((expression) => [{ name: "check", expression }]),
  maxParseExceptions: fc.nat(8),
  errorHandling: some({ onRecordError: policy, onFileError: fc.constantFrom("fail", "skip", "tolerate") }),
  source: some({
    inputSchema: fc
      .array(fc.constantFrom(...types), { minLength: 5, maxLength: 5 })
      .map((chosen) => Object.keys(records[0]!).map((name, index) => ({ name, dataType: chosen[index] }))),
    formatSettings: fc.oneof(
      some({ encoding: fc.constantFrom("utf-8", "windows-1252", "utf-16le", "shift_jis") }),
      some({
        delimiter: fc.constantFrom(",", "::", "é", " "),
        quote: fc.constantFrom('"', "", "'"),
        skipHeaderRows: fc.nat(9),
        listDelimiter: fc.constantFrom("|", " "),
        trim: fc.boolean(),
      }).map((settings) => ({ ...settings, format: "csv" })),
    ),
  }),
});

let tables = 0;

/** The job is refused, or ends in a way that it can explain, with counts that the table and its rejects bear out. */
async function runsSoundly({ name, content }: { name: string; content: Buffer }, spec: any): Promise<void> {
  const tableName = `t${++tables}`;
  await service.upload(name, content);
  const source = { type: "uploaded", fileList: [name], ...spec.source };
  const target = { type: "table", tableName };
  const reply = await service.request("POST", "/jobs", {
    type: "batch",
    target,
    createTableIfNotExists: true,
    ...spec,
    source,
  });
  if (reply.status !== 201) return void expect(reply.status, reply.text).toBe(400);

  const job = await ended(reply.body.id);
  const { numRowsSkippedByError: rejected, numRowsProcessedWithWarning: warned } = job.totals;
  // The record that passes a limit is kept whatever the policy.
  const last = Number(job.health.code === "error_limit_exceeded");
  const kept = spec.errorHandling?.onRecordError === "discard" ? last : rejected + warned;
  expect(await service.rejects(job.id)).toHaveLength(kept);
  let rows = job.totals.numRowsPersisted;
  if (job.executionStatus === "completed" && kept > 0) {
    const replay = await ended((await service.post(`/jobs/${job.id}/replay`, {})).id);
    expect(replay.totals.numRowsRead, replay.statusMessage).toBe(rejected);
    rows += replay.totals.numRowsPersisted;
  }
  expect(await service.query(`SELECT * FROM ${tableName}`)).toHaveLength(rows);
}

async function ended(id: string) {
  const job = await service.waitForJob(id);
  expect(job.health.code, job.statusMessage).not.toBe("internal_error");
  expect(sumOfOutcomes(job.totals)).toBe(job.totals.numRowsRead);
  return job;
}

test("no damaged file gives an internal error, a hang or a broken tally", { timeout }, async () => {
  const tolerant = { errorHandling: { onFileError: "tolerate" } };
  await fc.assert(
    fc.asyncProperty(file, (input) => runsSoundly(input, tolerant)),
    options,
  );
});

test("nor does any spec for such a file", { timeout }, async () => {
  await fc.assert(fc.asyncProperty(file, spec, runsSoundly), options);
});
