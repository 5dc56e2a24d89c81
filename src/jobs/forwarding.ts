import { releaseConnections } from "../catalog/connections.js";
import type { Stores } from "../catalog/stores.js";
import { Outage, RequestError } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { describeTarget, targetOf, targetsOf, type TargetSpec } from "../ingest/forwarding/targets.js";
import { rejectFiles } from "../rejects/files.js";
import { readRejects } from "../rejects/reader.js";
import type { RejectFilter, RejectScope } from "../rejects/scan.js";
import { Conflict } from "../tables/change.js";
import { rejectScope } from "./replays.js";
import { findJob, readDocuments, runIfUnchanged, pack, updateJob } from "./store/jobs.js";
import { FORWARDING_KEY, forwardedKey } from "./store/keys.js";
import { usesConnections, type JobRecord } from "./store/record.js";

const PAGE = 5000;
/** A worker that has claimed a job's forwarding and then dies delays it this long. */
const CLAIM_MS = 10_000;
const RETRY_MS = 2000;
const SEND_TIMEOUT_MS = 60_000;

/** A record that loaded with a warning is in the table, and is not forwarded. */
const FORWARDED: RejectFilter = { states: ["open", "resolved", "dismissed", "superseded"] };

/** The jobs whose targets may not have all their rejects yet. */
export function jobsToForward({ redis }: Stores): Promise<string[]> {
  return redis.smembers(FORWARDING_KEY);
}

/**
 * Brings a job's targets up to date with its committed rejects. It runs apart from the job, so a target that is down
 * delays no load. Each target has a cursor that moves only after a delivery, so none is missed.
 */
export async function forwardRejects(stores: Stores, id: string, signal: AbortSignal): Promise<void> {
  const { redis } = stores;
  const job = await findJob(stores, id);
  if (!job) return void (await redis.srem(FORWARDING_KEY, id));
  const [{ spec }, scope, cursors] = await Promise.all([
    readDocuments(stores, id, "spec"),
    rejectScope(stores, job),
    redis.hgetall(forwardedKey(id)),
  ]);
  const end = scope.snapshot.dropped ? 0 : (rejectFiles(scope.snapshot, id).at(-1)?.to ?? 0);
  const behind = targetsOf(spec)
    .map((target) => ({ target, from: Number(cursors[JSON.stringify(target)] ?? 0) }))
    .filter(({ from }) => from < end);
  if (behind.length === 0) return settle(stores, job);

  const claim = `${forwardedKey(id)}:claim`;
  if (!(await redis.set(claim, "1", "PX", CLAIM_MS, "NX"))) return;
  const renewal = setInterval(() => void redis.pexpire(claim, CLAIM_MS).catch(() => {}), CLAIM_MS / 3);
  try {
    const outcomes = await Promise.all(
      behind.map(({ target, from }) => catchUp(stores, job, scope, spec, target, from, end, signal)),
    );
    const problem = outcomes.find((outcome) => outcome !== undefined);
    await report(stores, id, problem);
    await redis.pexpire(claim, problem ? RETRY_MS : 0);
  } finally {
    clearInterval(renewal);
  }
}

/** Gives the reason if the target could not take everything. */
async function catchUp(
  stores: Stores,
  { id: jobId, table: { project } }: JobRecord,
  scope: RejectScope,
  spec: Schemas["JobSpec"],
  target: TargetSpec,
  from: number,
  end: number,
  stopping: AbortSignal,
): Promise<string | undefined> {
  const recordPolicy = ("errorHandling" in spec && spec.errorHandling?.recordPolicy) || "ORIGINAL_RECORD";
  try {
    while (from < end && !stopping.aborted) {
      const { rejects, next = end } = await readRejects(stores, scope, FORWARDED, from, PAGE);
      const signal = AbortSignal.timeout(SEND_TIMEOUT_MS);
      if (rejects.length > 0)
        await targetOf(target).send({ stores, project, jobId, recordPolicy, rejects, signal }, target);
      await stores.redis.hset(forwardedKey(jobId), JSON.stringify(target), (from = next));
    }
    return undefined;
  } catch (error) {
    if (error instanceof Conflict) return undefined;
    const known = error instanceof Outage || error instanceof RequestError;
    if (!known) stores.log.error({ err: error, jobId }, "Rejects could not be forwarded");
    return `${describeTarget(target)} does not have all rejects yet. ${known ? error.message : "The worker's log says why."}`;
  }
}

async function report(stores: Stores, id: string, targetProblem: string | undefined): Promise<void> {
  await updateJob(stores, id, (job) => {
    if (job.targetProblem === targetProblem) return undefined;
    const note = targetProblem
      ? {
          healthStatus: "warn" as const,
          code: "TargetUnavailable",
          message: `${targetProblem} They are kept, and sent once it works.`,
        }
      : { healthStatus: "ok" as const, code: "TargetRecovered", message: "The job's targets take rejects again." };
    return { record: { targetProblem }, notes: [note] };
  });
}

/** `job` was read before its rejects were, so if it is unchanged and has ended, it has committed no more since. */
async function settle(stores: Stores, job: JobRecord): Promise<void> {
  if (job.targetProblem) return report(stores, job.id, undefined);
  if (usesConnections(job)) return;
  const done = await runIfUnchanged(stores, job.id, "record", pack(job), [["SREM", FORWARDING_KEY, job.id]]);
  if (done) await releaseConnections(stores, job.table.project, job.id);
}
