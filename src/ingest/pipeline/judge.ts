import type { FilterReason } from "../../contract/tally.js";
import { TIME_COLUMN } from "../../contract/values.js";
import { selectRows } from "../../engine/columns/vectors.js";
import type { RecordError } from "../../rejects/reject.js";
import { joined } from "../../sql/fragments.js";
import { inRangesSql } from "../../tables/intervals.js";
import { checkSite, fieldSite, filterSite, flawRules, outputSite, type Site, type SitedRule } from "./rules.js";
import { outputAlias, type Output } from "./transform.js";
import { guard, withOutputs, type Work } from "./work.js";

/** What is known against a record. */
export interface Finding {
  record: number;
  /** In the order of the stages. */
  errors: RecordError<SitedRule>[];
  leftOutBy?: FilterReason;
}

const PASSES = '"passes filter"';

/** Finds every record that is bad or is left out, in order. Only records that might be either are handed to DuckDB. */
export async function findFaults(work: Work): Promise<Finding[]> {
  const ruleOf = flawRules(work);
  const flawed = new Map<number, Finding>();
  const inQuestion = markSuspects(work);
  for (const [record, flaws] of work.batch.flaws) {
    flawed.set(record, { record, errors: flaws.map((flaw) => ({ cause: ruleOf(flaw), value: flaw.value })) });
    if (flaws.some(({ field }) => field === undefined)) inQuestion[record] = 0;
  }
  const records = selectRows(work.batch.memory, work.batch.count, inQuestion);
  const judged = records.length > 0 ? await judge(work, records, flawed) : [];
  return flawed.size === 0 ? judged : [...judged, ...flawed.values()].sort((a, b) => a.record - b.record);
}

function canFail({ guarded }: Work, { column, expression, source }: Output): boolean {
  return (
    source !== "load time" && (!column.nullable || expression.failures.length > 0 || (guarded && expression.mayThrow))
  );
}

/** 1 for each record that could be bad or left out. */
function markSuspects(work: Work): Uint8Array {
  const { batch, transform, timeFilters } = work;
  const fallible = work.outputs.filter((output) => canFail(work, output));
  const computes = fallible.some(({ source }) => source === undefined);
  if (!batch.decoded || computes || transform.filter || transform.checks.length > 0 || timeFilters.length > 0)
    return new Uint8Array(batch.count).fill(1);
  const suspect = batch.decoded.doubtful.slice(0, batch.count);
  for (const { source } of fallible) {
    const vector = batch.decoded.vectors[source as number]!;
    for (let row = vector.nextNull(0, batch.count); row >= 0; row = vector.nextNull(row + 1, batch.count))
      suspect[row] = 1;
  }
  return suspect;
}

function judge(work: Work, records: Int32Array, flawed: Map<number, Finding>): Promise<Finding[]> {
  const { batch, transform, outputs, timeFilters } = work;
  const time = outputs.findIndex(({ column }) => column.name === TIME_COLUMN);
  const fallible = outputs.flatMap((output, index) => (canFail(work, output) ? [index] : []));
  const needed = new Set([
    ...fallible,
    ...transform.checks.flatMap(({ reads }) => reads),
    ...(timeFilters.length > 0 ? [time] : []),
  ]);
  const doubted = batch.decoded?.doubted ?? batch.fields.map((_, index) => index);

  return withOutputs(
    work,
    records,
    [...needed],
    [...doubted, ...(transform.filter?.reads ?? [])],
    async (rows, fields) => {
      const sites = [
        ...[...fields].sort(([a], [b]) => a - b).map(([index, value]) => fieldSite(work, index, value)),
        ...filterSite(work, PASSES),
        ...fallible.map((index) => outputSite(work, outputs[index]!, index)),
        ...transform.checks.map((check) => checkSite(work, check)),
      ].filter(({ cases }) => cases.length > 0);
      const result = await work.connection.stream(judgeSql(work, rows, sites, outputAlias(time)));

      const reasons = [undefined, "filterExpression" as const, ...timeFilters.map(({ reason }) => reason)];
      const findings: Finding[] = [];
      for await (const chunk of result) {
        const [numbers, gates, ...answers] = Array.from({ length: chunk.columnCount }, (_, index) =>
          chunk.getColumnVector(index),
        );
        for (let row = 0; row < chunk.rowCount; row++) {
          const record = numbers!.getItem(row) as number;
          const errors = flawed.get(record)?.errors ?? [];
          flawed.delete(record);
          for (let site = 0; site < sites.length; site++) {
            const chosen = answers[site * 2]!.getItem(row) as number;
            if (chosen < 0) continue;
            const { rule } = sites[site]!.cases[chosen]!;
            if (rule.followsFrom && errors.some(({ cause }) => rule.followsFrom!.includes(cause.field!))) continue;
            errors.push({ cause: rule, value: (answers[site * 2 + 1]!.getItem(row) as string | null) ?? undefined });
          }
          findings.push({
            record,
            errors: errors.length > 1 ? errors.sort(byStage) : errors,
            leftOutBy: reasons[gates!.getItem(row) as number],
          });
        }
      }
      return findings;
    },
  );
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

const STAGES = ["parse", "transform", "check", "load"];

function byStage(a: RecordError, b: RecordError): number {
  return STAGES.indexOf(a.cause.stage) - STAGES.indexOf(b.cause.stage);
}
