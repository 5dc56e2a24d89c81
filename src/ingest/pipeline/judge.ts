import type { DuckDBResult } from "@duckdb/node-api";
import { TIME_COLUMN } from "../../contract/values.js";
import { selectRows, type Vector } from "../../engine/columns/vectors.js";
import type { Flaw } from "../../formats/batch.js";
import { joined } from "../../sql/fragments.js";
import { inRangesSql } from "../../tables/intervals.js";
import { Findings, type Finding } from "./findings.js";
import { checkSite, fieldSite, filterSite, flawRules, nullRule, outputSite, type Site } from "./rules.js";
import { outputAlias, type Output } from "./transform.js";
import { guard, withOutputs, type Work } from "./work.js";

const PASSES = '"passes filter"';
const MOST_SHARED = 8192;

/** Finds every record that is bad or is left out, in order. DuckDB is asked only about what decoding has left open. */
export async function findFaults(work: Work): Promise<Finding[]> {
  const { batch, outputs } = work;
  const findings = new Findings(batch.memory, batch.count);
  const fallible = [...outputs.keys()].filter((index) => canFail(work, outputs[index]!));
  const computed = fallible.filter((index) => !settledVector(work, outputs[index]!));
  const inQuestion = markInQuestion(work, computed);

  addFlaws(work, findings, inQuestion);
  const records = inQuestion && selectRows(batch.memory, batch.count, inQuestion);
  if (records?.length) await judge(work, records, computed, findings);

  for (const index of fallible) {
    const vector = settledVector(work, outputs[index]!);
    if (vector) addNulls(findings, vector, batch.count, [{ cause: nullRule(work, index), value: undefined }]);
  }
  return findings.inOrder();
}

/** A record that could not be parsed is no longer in question. */
function addFlaws(work: Work, findings: Findings, inQuestion: Uint8Array | undefined): void {
  const ruleOf = flawRules(work);
  const shared = new Map<readonly Flaw[], Finding["errors"]>();
  work.batch.flaws.forEach((flaws, record) => {
    let errors = shared.get(flaws);
    if (!errors) {
      errors = flaws.map((flaw) => ({ cause: ruleOf(flaw), value: flaw.value }));
      if (shared.size < MOST_SHARED) shared.set(flaws, errors);
    }
    findings.add(record, errors);
    if (inQuestion && errors.some(({ cause }) => cause.unreadable)) inQuestion[record] = 0;
  });
}

function addNulls(findings: Findings, vector: Vector, count: number, errors: Finding["errors"]): void {
  for (let row = vector.nextNull(0, count); row >= 0; row = vector.nextNull(row + 1, count)) findings.add(row, errors);
}

function canFail({ guarded }: Work, { column, expression, source }: Output): boolean {
  return (
    source !== "load time" && (!column.nullable || expression.failures.length > 0 || (guarded && expression.mayThrow))
  );
}

/** The column's values, where decoding has settled every one. Such a column can only fail by being null. */
function settledVector({ batch: { decoded } }: Work, { source }: Output): Vector | undefined {
  return typeof source === "number" && !decoded?.doubted.includes(source) ? decoded?.vectors[source] : undefined;
}

/** 1 for each record that DuckDB could find bad or left out: or nothing, if there can be none. */
function markInQuestion({ batch, transform, timeFilters }: Work, computed: number[]): Uint8Array | undefined {
  const hasConditions = transform.filter || transform.checks.length > 0 || timeFilters.length > 0;
  if (!batch.decoded || computed.length > 0 || hasConditions) return new Uint8Array(batch.count).fill(1);
  return batch.decoded.doubted.length > 0 ? batch.decoded.doubtful.slice(0, batch.count) : undefined;
}

function judge(work: Work, records: Int32Array, computed: number[], findings: Findings): Promise<void> {
  const { batch, transform, outputs, timeFilters } = work;
  const time = outputs.findIndex(({ column }) => column.name === TIME_COLUMN);
  const checked = transform.checks.flatMap(({ reads }) => reads);
  const needed = [...new Set([...computed, ...checked, ...(timeFilters.length > 0 ? [time] : [])])];
  const moreFields = [...(batch.decoded?.doubted ?? batch.fields.keys()), ...(transform.filter?.reads ?? [])];

  return withOutputs(work, records, needed, moreFields, async (rows, fields) => {
    const sites = [
      ...[...fields].sort(([a], [b]) => a - b).map(([index, value]) => fieldSite(work, index, value)),
      ...filterSite(work, PASSES),
      ...computed.map((index) => outputSite(work, index)),
      ...transform.checks.map((check) => checkSite(work, check)),
    ].filter(({ cases }) => cases.length > 0);
    await readAnswers(
      work,
      await work.connection.stream(judgeSql(work, rows, sites, outputAlias(time))),
      sites,
      findings,
    );
  });
}

async function readAnswers(
  { timeFilters }: Work,
  result: DuckDBResult,
  sites: Site[],
  findings: Findings,
): Promise<void> {
  const reasons = [undefined, "filterExpression" as const, ...timeFilters.map(({ reason }) => reason)];
  for await (const chunk of result) {
    const [records, gates, ...answers] = Array.from({ length: chunk.columnCount }, (_, index) =>
      chunk.getColumnVector(index),
    );
    for (let row = 0, count = chunk.rowCount; row < count; row++) {
      const record = records!.getItem(row) as number;
      findings.of(record).leftOutBy = reasons[gates!.getItem(row) as number];
      for (let site = 0; site < sites.length; site++) {
        const chosen = answers[site * 2]!.getItem(row) as number;
        if (chosen < 0) continue;
        const value = answers[site * 2 + 1]!.getItem(row) as string | null;
        findings.add(record, [{ cause: sites[site]!.cases[chosen]!.rule, value: value ?? undefined }]);
      }
    }
  }
}

/** For each record that has anything against it: which filter leaves it out, then each site's case and value. */
function judgeSql(work: Work, rows: string, sites: Site[], time: string): string {
  const { filter } = work.transform;
  const passes = filter ? guard(work, filter.expression, filter.expression.sql) : "true";
  const gates = work.timeFilters.map(
    (each, index) => `WHEN NOT ${inRangesSql(each.intervals, time)} THEN ${index + 2}`,
  );
  const chosen = sites.map(({ suspect, cases }, site) => {
    const whens = cases.map(({ when }, index) => `WHEN ${when} THEN ${index}`);
    return `CASE WHEN ${suspect} THEN CASE ${whens.join(" ")} ELSE -1 END ELSE -1 END AS "site ${site}"`;
  });
  const answers = sites.map(({ cases }, site) => {
    const whens = cases.map(({ value = "NULL" }, index) => `WHEN ${index} THEN ${value}`);
    return `"site ${site}", CASE "site ${site}" ${whens.join(" ")} END::VARCHAR`;
  });
  const gate = `CASE WHEN ${PASSES} IS NOT TRUE THEN 1 ${gates.join(" ")} ELSE 0 END AS "gate"`;
  // OFFSET 0 keeps DuckDB from copying every expression into the WHERE, which would evaluate each twice.
  return `SELECT ${["record::INTEGER", '"gate"', ...answers].join(", ")}
    FROM (SELECT ${["*", gate, ...chosen].join(", ")} FROM (SELECT *, ${passes} AS ${PASSES} FROM ${rows}) OFFSET 0)
    WHERE ${joined(['"gate" > 0', ...sites.map((_, site) => `"site ${site}" >= 0`)], "OR")}`;
}
