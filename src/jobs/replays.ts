import type { Stores } from "../catalog/stores.js";
import { RequestError } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { replayInputs, type BatchGiven, type BatchSpec } from "../ingest/batch/plan.js";
import { previewBatch } from "../ingest/batch/preview.js";
import { replaySpec, selectionOf, type ReplayedSpecs } from "../ingest/rejects/replay.js";
import { replaysOf } from "../ingest/rewrites/delete.js";
import { checkLoadSpec } from "../ingest/spec/check.js";
import { withSettings, type StatementGiven } from "../ingest/statements/accept.js";
import { onlySelects } from "../ingest/statements/lower.js";
import { specsToReplay } from "../ingest/stream/replay.js";
import type { RejectScope } from "../rejects/scan.js";
import { currentTable } from "../tables/heirs.js";
import { queueAccepted, type Posting } from "./create.js";
import { readDocuments } from "./store/jobs.js";
import type { JobRecord } from "./store/record.js";

/** The rejects that a job lists now. */
export async function rejectScope(stores: Stores, { id, table }: JobRecord): Promise<RejectScope> {
  return { jobId: id, ...(await currentTable(stores, table)) };
}

export async function startReplay(
  stores: Stores,
  posting: Posting,
  job: JobRecord,
  request: Schemas["ReplayRequest"],
): Promise<JobRecord> {
  const { spec, given, scope } = await prepareReplay(stores, job, request);
  return queueAccepted(stores, posting, spec, {
    table: { ...job.table, id: scope.table.id },
    replayOf: job.id,
    sourceLabel: `rejects ${job.id}`,
    given,
  });
}

export async function previewReplay(
  stores: Stores,
  job: JobRecord,
  request: Schemas["ReplayRequest"],
): Promise<Schemas["Preview"]> {
  const { spec, given, scope } = await prepareReplay(stores, job, request);
  const { inputs, replay } = replayInputs(scope, spec, given.replay!);
  const context = { stores, project: job.table.project };
  return previewBatch(context, spec, scope.snapshot.definition, inputs, {
    loadTime: given.loadTime,
    ownerId: replay.ownerId,
  });
}

async function prepareReplay(
  stores: Stores,
  job: JobRecord,
  request: Schemas["ReplayRequest"],
): Promise<{ spec: BatchSpec; given: BatchGiven; scope: RejectScope }> {
  const scope = await rejectScope(stores, job);
  requireReplayable(job, scope);
  if (!request.force) requireWhole(scope);
  const { given, ...specs } = await readDocuments(stores, job.id, "spec", "resolvedSpec", "given");
  const { definition } = scope.snapshot;
  const stored = { ...specs, spec: asBatch(specs.spec, given) } as ReplayedSpecs;
  const context = { stores, project: job.table.project };
  const replayed = job.type === "streaming" ? await specsToReplay(context, scope, stored, request) : stored;
  const spec = replaySpec(job.id, replayed, request, definition);
  checkLoadSpec(spec, definition);
  // Rows that take the time of their load take that of the load that they belong to.
  const loadTime =
    job.type !== "streaming" ? ((given as BatchGiven).loadTime ?? Date.parse(job.startedTimestamp!)) : undefined;
  return { spec, scope, given: { replay: selectionOf(scope, request), loadTime } };
}

function asBatch(spec: Schemas["JobSpec"], given: unknown): Schemas["JobSpec"] {
  if (spec.type !== "sql") return spec;
  const lowered = withSettings((given as StatementGiven).lowered, spec);
  if (onlySelects(lowered)) return lowered.spec;
  throw new RequestError(
    "StateConflict",
    "Only a statement that selects and filters can be replayed. Correct the source, and run this one again as a REPLACE.",
  );
}

function requireReplayable({ type, executionStatus }: JobRecord, { snapshot }: RejectScope): void {
  const refuse = (message: string): never => {
    throw new RequestError("StateConflict", message);
  };
  if (type !== "batch" && type !== "sql" && type !== "streaming")
    refuse(`A job of type "${type}" has no rejects to replay.`);
  if (snapshot.dropped)
    refuse("The job's table was dropped. If that was a soft drop, a restore_data job brings it back.");
  if (type === "streaming" || executionStatus === "completed") return;
  const advice = executionStatus === "failed" ? " It loaded none of its records, so restart it instead." : "";
  refuse(`The job is ${executionStatus}, and only a completed batch job can be replayed.${advice}`);
}

/** Rows that were replaced or deleted were meant to go, and the rejects beside them most likely with them. */
function requireWhole({ snapshot, jobId }: RejectScope): void {
  const { ownerId, replays } = replaysOf(snapshot, jobId);
  if (![ownerId, ...replays].some((id) => Object.hasOwn(snapshot.removedRows, id))) return;
  const message =
    "A later replace or delete has removed some of the job's data, and a replay could put such rows back. " +
    'To replay all the same, set "force" to true.';
  throw new RequestError("StateConflict", message, "force");
}
