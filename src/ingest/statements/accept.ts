import type { Stores } from "../../catalog/stores.js";
import { badArgument, RequestError } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import type { TableSpec } from "../../sources/table.js";
import { timeLiteral } from "../../sql/statement/overwrite.js";
import { readStatement } from "../../sql/statement/statement.js";
import { newDefinition } from "../../tables/definition.js";
import { acceptBatch, checkBatch } from "../batch/accept.js";
import type { BatchGiven, BatchSpec } from "../batch/plan.js";
import { findFeedback } from "../forwarding/targets.js";
import { checkLoadSpec } from "../spec/check.js";
import { Problems } from "../spec/problems.js";
import { lowerStatement, onlySelects, type Lowered } from "./lower.js";

export type SqlSpec = Schemas["SqlJobSpec"];

export interface StatementGiven extends BatchGiven {
  lowered: Lowered;
}

export async function acceptStatement(
  stores: Stores,
  project: string,
  job: SqlSpec,
  jobId: string,
): ReturnType<typeof acceptBatch> {
  const lowered = await inSqlTerms(undefined, () => lowerStatement({ stores, project }, job));
  const { spec, staging } = withSettings(lowered, job);
  if (staging) await inSqlTerms(staging.spec, async () => checkLoadSpec(staging.spec, newDefinition("")));
  const problems = new Problems();
  findFeedback({ ...(staging?.spec ?? spec), errorHandling: job.errorHandling }, problems);
  problems.throwIfAny();
  const accepted = await inSqlTerms(spec, () =>
    acceptBatch(stores, project, { ...spec, errorHandling: job.errorHandling }, jobId, staging?.spec.source),
  );
  const given: StatementGiven = { ...accepted.given, lowered };
  return { ...accepted, given };
}

export function tableWrittenBy({ query, parameters }: SqlSpec): Promise<string> {
  return inSqlTerms(undefined, async () => readStatement(query, parameters).tableName);
}

/** The batch spec that a statement amounts to, for a preview. */
export async function checkStatement(stores: Stores, project: string, job: SqlSpec): Promise<BatchSpec> {
  const lowered = await inSqlTerms(undefined, () => lowerStatement({ stores, project }, job));
  if (!onlySelects(lowered)) {
    const message =
      "Only a statement that selects and filters can be previewed, since the first records do not settle any other's rows.";
    throw badArgument({ target: "query", message });
  }
  const { spec } = withSettings(lowered, job);
  await inSqlTerms(spec, () => checkBatch(stores, project, spec));
  return spec;
}

/** Adds the job's own settings, which a restart can change. Those about bad records go to the load that reads records. */
export function withSettings(
  { spec, staging }: Lowered,
  { checks, errorHandling, maxParseExceptions }: SqlSpec,
): Lowered {
  if (!staging) return { spec: { ...spec, checks, errorHandling, maxParseExceptions } };
  // Under the policy "null" the query meets the values that its records were warned of, and must make them null too.
  const strict = errorHandling?.onRecordError !== "null" && errorHandling?.stages?.transform !== "null";
  const source = spec.source as TableSpec;
  return {
    spec: {
      ...spec,
      source: { ...source, result: { ...source.result!, strict } } as TableSpec,
      checks: checks?.map(({ name, expression }) => ({ name, expression })),
      errorHandling: { onRecordError: "fail" },
    },
    staging: { ...staging, spec: { ...staging.spec, errorHandling, maxParseExceptions } },
  };
}

const OWN_PROPERTIES = /^(?:parameters|checks|errorHandling)\b/;

/** Rewords what is wrong with a batch spec for the author of the statement that it came from. */
export async function inSqlTerms<T>(spec: BatchSpec | undefined, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof RequestError) || error.code !== "BadArgument") throw error;
    throw badArgument(
      ...(error.problems.length > 0 ? error.problems : [error]).map(({ target = "", message }) =>
        OWN_PROPERTIES.test(target) ? { target, message } : { target: "query", message: reword(target, message, spec) },
      ),
    );
  }
}

function reword(target: string, message: string, spec?: BatchSpec): string {
  const mapping = spec?.mappings?.[Number(/^mappings\[(\d+)\]\.expression/.exec(target)?.[1])];
  if (mapping) return `In the column "${mapping.columnName}": ${message}`;
  if (target === "filterExpression") return `In WHERE: ${message}`;
  if (target.startsWith("source")) return `In the source: ${message}`;
  const [, from, to] = (target.startsWith("target.intervals") && /around it are (\S+)\/(\S+Z)/.exec(message)) || [];
  return from
    ? `${message} Write __time >= ${timeLiteral(Date.parse(from))} AND __time < ${timeLiteral(Date.parse(to!))}.`
    : message;
}
