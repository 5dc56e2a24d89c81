import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { listProjects } from "../catalog/projects.js";
import { isRedisOutage } from "../catalog/redis-outage.js";
import { parseInfo } from "../catalog/redis-settings.js";
import type { Stores } from "../catalog/stores.js";
import { Outage } from "../contract/errors.js";
import { failure } from "../ingest/receipt.js";
import type { Note } from "../ingest/report/notes.js";
import { endsAttempt, type Receipt } from "../tables/change.js";
import { readReceipt } from "../tables/read.js";
import { cutShort, reportIfEnded } from "./ending.js";
import { ended, QUEUED } from "./states.js";
import { listCopies, readCopy, type JobCopy } from "./store/copies.js";
import { findJob, insertJob, readDocuments, updateJob, type JobChange } from "./store/jobs.js";
import { isActive, type JobRecord } from "./store/record.js";

/**
 * A hash: the run of the Redis server whose jobs were last held against storage, and when it was last seen. A restore
 * or a failover brings another run, and emptying Redis takes the key.
 */
const CHECKED_KEY = "th:checked";
const SEEN_EVERY_MS = 60_000;
/** Storage and the workers go by different clocks. */
const CLOCK_MARGIN_MS = 60 * 60_000;
const JOBS_AT_ONCE = 16;

/** ARGV: a field that was set when the check began, the run and the time. If Redis was lost meanwhile, so was the field. */
const FINISH = `
  if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then return end
  redis.call('DEL', KEYS[1])
  redis.call('HSET', KEYS[1], 'run', ARGV[2], 'seen', ARGV[3])`;

const RECOVERED: Note = {
  healthStatus: "ok",
  code: "JobRecovered",
  message: "Redis had lost track of this job, and it was found again in storage. Some of its log is missing.",
};

// Its poster has seen it vanish and may have posted it again, so it must not go on unasked.
const LOST = failure(
  "internal_error",
  "JobLost",
  "Redis lost the job before it ended. Restart it if it is still wanted.",
);

/** Brings back from storage the jobs that Redis has lost, if it may have lost any. Workers may do so side by side. */
export async function recoverIfNeeded(stores: Stores, signal: AbortSignal): Promise<void> {
  const { redis } = stores;
  const [checked, info] = await Promise.all([redis.hgetall(CHECKED_KEY), redis.info("server")]);
  const [run, seen, now] = [parseInfo(info).run_id ?? "", Number(checked.seen ?? 0), Date.now()];
  if (checked.run === run && now - seen < SEEN_EVERY_MS) return;
  const token = randomUUID();
  await redis.hset(CHECKED_KEY, token, "");
  if (checked.run !== run) {
    for (const project of await listProjects(stores))
      await recoverProject(stores, project, seen - CLOCK_MARGIN_MS, signal);
  }
  await redis.eval(FINISH, 1, CHECKED_KEY, token, run, now);
}

/** Redis knew all that had happened by `knownUntil`. */
async function recoverProject(stores: Stores, project: string, knownUntil: number, signal: AbortSignal): Promise<void> {
  const copies = listCopies(stores, project);
  const takeTurns = async (): Promise<void> => {
    for await (const { id, savedAt } of copies) {
      signal.throwIfAborted();
      await recoverJob(stores, project, id, savedAt >= knownUntil).catch((error: Error) => {
        if (error instanceof Outage || isRedisOutage(error)) throw error;
        stores.log.error({ jobId: id, reason: error.message }, "A job could not be recovered");
      });
    }
  };
  await Promise.all(Array.from({ length: JOBS_AT_ONCE }, takeTurns));
}

async function recoverJob(stores: Stores, project: string, id: string, isCopyNew: boolean): Promise<void> {
  const job = await findJob(stores, id);
  if (!isCopyNew && (job?.executionStatus === "completed" || job?.executionStatus === "canceled")) return;
  // One that is still under way needs no help: a worker takes it up.
  if (job && isActive(job) && !(await reportIfEnded(stores, job))) return;
  const copy = await readCopy(stores, project, id);
  if (!copy) return;
  const receipt = await readReceipt(stores, copy.record.table, id);
  return job ? catchUp(stores, id, copy, receipt) : reinstate(stores, copy, receipt);
}

function endedBy(receipt: Receipt, { documents }: JobCopy): JobChange {
  const end = ended(receipt);
  return {
    record: { ...end.record, attempt: receipt.attempt },
    documents: { resolvedSpec: undefined, ...documents, ...end.documents },
    notes: [RECOVERED, ...(end.notes ?? [])],
  };
}

async function reinstate(stores: Stores, copy: JobCopy, receipt: Receipt | undefined): Promise<void> {
  const { record, documents } = copy;
  if (receipt && endsAttempt(receipt, record.attempt)) {
    const change = endedBy(receipt, copy);
    await insertJob(stores, { ...record, ...change.record, lastUpdatedTimestamp: receipt.finishedAt }, change);
    return;
  }
  // The round is one that no worker is on, since a plan that one may still follow is gone from Redis.
  const lastUpdatedTimestamp = new Date().toISOString();
  const job: JobRecord = { ...record, ...QUEUED, round: -1, plannedBytes: undefined, lastUpdatedTimestamp };
  if (await insertJob(stores, job, { documents, notes: [RECOVERED] })) await cutShort(stores, job, LOST);
}

/** For a job that Redis has as ended, and that may have been changed or restarted after the backup was made. */
async function catchUp(stores: Stores, id: string, copy: JobCopy, receipt: Receipt | undefined): Promise<void> {
  const { spec, resolvedSpec } = copy.documents;
  const known = await readDocuments(stores, id, "spec", "resolvedSpec");
  const { sourceLabel, connectionName, forwards, startedTimestamp } = copy.record;
  const accepted = { sourceLabel, connectionName, forwards, startedTimestamp };
  await updateJob(stores, id, (job) => {
    if (isActive(job)) return undefined;
    if (receipt && receipt.attempt > job.attempt) {
      const change = endedBy(receipt, copy);
      return { ...change, record: { ...accepted, ...change.record } };
    }
    if (isDeepStrictEqual(known, { spec, resolvedSpec })) return undefined;
    return { record: accepted, documents: { resolvedSpec, ...copy.documents }, notes: [RECOVERED] };
  });
}
