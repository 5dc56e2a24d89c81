import type { Stores } from "../catalog/stores.js";
import type { Schemas } from "../contract/schemas.js";
import { fileStatuses } from "../ingest/batch/file-statuses.js";
import type { BatchPlan } from "../ingest/batch/plan.js";
import type { SplitResult } from "../ingest/batch/split-result.js";
import { statementOf, withoutInlineRecords } from "../ingest/statements/showing.js";
import { readDocuments } from "./store/jobs.js";
import { liveTotals, readRates, readWork } from "./store/progress.js";
import { healthOf, type JobRecord } from "./store/record.js";
import { readLag } from "./streams/lag.js";

/** A job as the API shows it. Without `showRecords`, its specs leave out the records that they hold. */
export async function viewJob(stores: Stores, job: JobRecord, showRecords: boolean): Promise<Schemas["Job"]> {
  const [documents, { tally, progress }] = await Promise.all([
    readDocuments(stores, job.id, "spec", "resolvedSpec"),
    liveTotals(stores, job),
  ]);
  const shown = showRecords ? (spec: Schemas["JobSpec"]): Schemas["JobSpec"] => spec : withoutRecords;
  const [spec, resolvedSpec] = [shown(documents.spec), documents.resolvedSpec && shown(documents.resolvedSpec)];
  const { filteredBy: _, ...totals } = tally;
  const { id, replayOf, executionStatus, desiredExecutionStatus, phase, statusMessage, createdBy } = job;
  const { createdTimestamp, startedTimestamp, completedTimestamp, lastUpdatedTimestamp } = job;
  return {
    id,
    ...spec,
    ...(spec.type === "batch" && { query: statementOf(spec, resolvedSpec as typeof spec) }),
    target: { type: "table", tableName: job.table.name, ...("target" in spec && spec.target) },
    replayOf,
    executionStatus,
    desiredExecutionStatus,
    phase,
    statusMessage,
    health: healthOf(job),
    totals,
    overallProgress: progress,
    createdBy,
    createdTimestamp,
    startedTimestamp,
    completedTimestamp,
    lastUpdatedTimestamp,
    spec,
    resolvedSpec,
  };
}

function withoutRecords(spec: Schemas["JobSpec"]): Schemas["JobSpec"] {
  if (spec.type === "sql") return withoutInlineRecords(spec);
  return spec.type === "batch" && spec.source.type === "inline"
    ? { ...spec, source: { ...spec.source, data: "" } }
    : spec;
}

export async function viewMetrics(stores: Stores, job: JobRecord): Promise<Schemas["Metrics"]> {
  const [{ tally }, rates] = await Promise.all([liveTotals(stores, job), readRates(stores, job)]);
  const { filteredBy, ...totals } = tally;
  return { totals, filteredBy, rates, partitions: job.type === "streaming" ? await readLag(stores, job) : undefined };
}

export async function viewFiles(stores: Stores, job: JobRecord): Promise<Schemas["JobFile"][]> {
  const { plan, results } = await readWork<BatchPlan, SplitResult>(stores, job.id);
  if (plan?.inputs) return fileStatuses(plan, [...results.values()]);
  return (await readDocuments(stores, job.id, "files")).files ?? [];
}
