import type { Stores } from "../catalog/stores.js";
import { badArgument, RequestError } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { tableWrittenBy } from "../ingest/statements/accept.js";
import { requireSameTopic } from "../ingest/stream/accept.js";
import { readSnapshot } from "../tables/read.js";
import { acceptSpec } from "./create.js";
import { stopJob } from "./ending.js";
import { holdConnectionsOf } from "./holds.js";
import { enqueueOrLeave } from "./queue.js";
import { restarted } from "./states.js";
import { readDocuments, updateJob } from "./store/jobs.js";
import { isActive, usesConnections, type JobRecord } from "./store/record.js";
import { claimStream } from "./streams/claims.js";

function conflict({ executionStatus }: JobRecord, rule: string): RequestError {
  return new RequestError("StateConflict", `The job is ${executionStatus}. ${rule}`);
}

/** Asking for the state that the job is already in, or on its way to, changes nothing. */
export async function changeStatus(
  stores: Stores,
  job: JobRecord,
  { desiredExecutionStatus, maxParseExceptions }: Schemas["StatusChange"],
): Promise<void> {
  if (desiredExecutionStatus === "suspended" && job.type !== "streaming") {
    throw badArgument({ target: "desiredExecutionStatus", message: "Only a streaming job can be suspended." });
  }
  if (maxParseExceptions !== undefined && (desiredExecutionStatus !== "running" || isActive(job))) {
    throw conflict(job, "Its limit can change only when it is restarted.");
  }
  if (desiredExecutionStatus === "running") {
    if (job.phase === "stopping")
      throw new RequestError("StateConflict", "The job is stopping. Ask again once it has.");
    return isActive(job) ? undefined : restart(stores, job, maxParseExceptions);
  }
  if (usesConnections(job)) return stopJob(stores, job, desiredExecutionStatus);
  if (job.executionStatus !== desiredExecutionStatus)
    throw conflict(job, `Only a job that has not ended can be ${desiredExecutionStatus}.`);
}

function isStopped({ executionStatus }: JobRecord): boolean {
  return executionStatus === "failed" || executionStatus === "suspended";
}

async function requireLiveTable(stores: Stores, { table }: JobRecord): Promise<void> {
  if ((await readSnapshot(stores, table)).dropped)
    throw new RequestError("StateConflict", "The job's table was dropped. Post its spec as a new job.");
}

async function restart(stores: Stores, job: JobRecord, limit: number | null | undefined): Promise<void> {
  if (!isStopped(job)) throw conflict(job, "Only a failed or suspended job can be restarted.");
  await requireLiveTable(stores, job);
  const { spec } = await readDocuments(stores, job.id, "spec");
  if (spec.type === "streaming")
    await claimStream(stores, { id: job.id, project: job.table.project, spec: { ...spec, replaceRunning: false } });
  await holdConnectionsOf(stores, job, spec);
  const documents = limit === undefined ? {} : { spec: { ...spec, maxParseExceptions: limit ?? undefined } };
  const next = await updateJob(stores, job.id, (current) => {
    const change = restarted(current);
    const unchanged = current.attempt === job.attempt && isStopped(current);
    return unchanged ? { ...change, documents: { ...change.documents, ...documents } } : undefined;
  });
  if (next) await enqueueOrLeave(stores, next);
}

/** Gives a job that is not running a new spec, without starting it. */
export async function replaceSpec(stores: Stores, job: JobRecord, spec: Schemas["JobSpec"]): Promise<void> {
  const requireStopped = (current: JobRecord): void => {
    if (!isStopped(current)) throw conflict(current, "Only a failed or suspended job can be given a new spec.");
  };
  requireStopped(job);
  if (job.replayOf !== undefined)
    throw new RequestError("StateConflict", "A replay cannot be given a new spec. Start another replay.");
  if (spec.type !== job.type) throw badArgument({ target: "type", message: `A job keeps its type, "${job.type}".` });
  const otherTable = badArgument({
    target: spec.type === "sql" ? "query" : "target.tableName",
    message: `A job keeps its table, "${job.table.name}".`,
  });
  // Before the spec is accepted, which would make the table that it names.
  if ((spec.type === "sql" ? await tableWrittenBy(spec) : spec.target.tableName) !== job.table.name) throw otherTable;
  await requireLiveTable(stores, job);
  if (spec.type === "streaming")
    await requireSameTopic({ stores, project: job.table.project }, job.connectionName!, spec);

  const { given, table, ...record } = await acceptSpec(stores, job.table.project, spec, job.id);
  if (table.id !== job.table.id) throw otherTable;
  // Any other job takes its holds when it is restarted.
  if (usesConnections(job) || record.forwards) await holdConnectionsOf(stores, { id: job.id, table, ...record }, spec);
  await updateJob(stores, job.id, (current) => {
    requireStopped(current);
    const notes = [{ healthStatus: "ok" as const, code: "SpecChanged", message: "The job was given a new spec." }];
    return { record, documents: { spec, given, resolvedSpec: undefined }, notes };
  });
}
