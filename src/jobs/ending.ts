import { releaseConnections } from "../catalog/connections.js";
import { releaseUploads } from "../catalog/files.js";
import { isRedisOutage } from "../catalog/redis-outage.js";
import type { Stores } from "../catalog/stores.js";
import { Outage } from "../contract/errors.js";
import { receiptFor, type Conclusion } from "../ingest/receipt.js";
import { AttemptEnded, Conflict, endsAttempt, TableDropped, type Receipt } from "../tables/change.js";
import { commit } from "../tables/commit.js";
import { readReceipt } from "../tables/read.js";
import { kindOf } from "./kinds/kinds.js";
import { ended, stopping } from "./states.js";
import { updateJob } from "./store/jobs.js";
import { matchingJobs } from "./store/listing.js";
import { isActive, usesConnections, type JobRecord } from "./store/record.js";

const CANCELED = "The job was canceled.";
const SUSPENDED = "The job is suspended. It keeps its offsets until it is set running.";

/** How an attempt ends when a user asks it to. */
export const STOPS: Record<"canceled" | "suspended", Conclusion> = {
  canceled: {
    state: "canceled",
    health: { status: "error", code: "canceled", message: CANCELED },
    message: CANCELED,
    notes: [{ healthStatus: "warn", code: "JobCanceled", message: CANCELED }],
  },
  suspended: {
    state: "suspended",
    health: { status: "ok" },
    message: SUSPENDED,
    notes: [{ healthStatus: "ok", code: "JobSuspended", message: SUSPENDED }],
  },
};

/** Reports an attempt's end, which is already in its table's log. Any number of processes may do so. */
export async function reportEnd(stores: Stores, job: JobRecord, receipt: Receipt): Promise<void> {
  // Before the drop is reported, so that it is done again if this process dies.
  if (job.type === "drop_table" && receipt.state === "completed") await cancelOthers(stores, job);
  const { id, table, forwards } = job;
  // No step runs for a job that is reported, so what a death here would leave held is let go first.
  if (receipt.state === "completed" || receipt.state === "canceled") {
    await releaseUploads(stores, table.project, id);
    // A job that forwards lets go of its connections when that is done.
    if (!forwards) await releaseConnections(stores, table.project, id);
  }
  // A completed attempt is the last, even if Redis was restored from before it and has since counted on.
  const applies = (current: JobRecord): boolean => isActive(current) && endsAttempt(receipt, current.attempt);
  const reported = await updateJob(stores, job.id, (current) => {
    const change = ended(receipt);
    return applies(current) ? { ...change, record: { ...change.record, attempt: receipt.attempt } } : undefined;
  });
  // A failed job may be restarted: it keeps its uploads, and only the report that took effect speaks for its connections.
  if (reported && receipt.state === "failed" && !forwards) await releaseConnections(stores, table.project, id);
}

/** Cancels the jobs that could otherwise go on waiting for a dropped table. */
async function cancelOthers(stores: Stores, { id, table }: JobRecord): Promise<void> {
  const others = [];
  for (const executionStatus of ["pending", "running", "idle", "suspended"]) {
    for await (const job of matchingJobs(stores, table.project, { executionStatus, targetTableName: table.name })) {
      if (job.table.id === table.id && job.id !== id && job.type !== "drop_table") others.push(job);
    }
  }
  for (const job of others) await stopJob(stores, job, "canceled");
}

/** Reports the end that the table's log has for the job's attempt, and gives whether it has one. */
export async function reportIfEnded(stores: Stores, job: JobRecord): Promise<boolean> {
  const receipt = await readReceipt(stores, job.table, job.id);
  if (!receipt || !endsAttempt(receipt, job.attempt)) return false;
  await reportEnd(stores, job, receipt);
  return true;
}

/**
 * Ends an attempt from outside, as canceled or failed. The receipt is committed before it is reported, so it fences a
 * worker that is still going. If that worker's commit comes first, its end stands.
 */
export async function cutShort(stores: Stores, job: JobRecord, conclusion: Conclusion): Promise<void> {
  try {
    await reportEnd(stores, job, await commitEnd(stores, job, conclusion));
  } catch (error) {
    if (!(error instanceof AttemptEnded)) throw error;
    await reportIfEnded(stores, job);
  }
}

/** Cancels or suspends a job. What a stream had read and not committed is read again, so this waits for no worker. */
export async function stopJob(stores: Stores, job: JobRecord, state: keyof typeof STOPS): Promise<void> {
  if (job.type !== "streaming") return cutShort(stores, job, STOPS[state]);
  const canStop = (current: JobRecord): boolean =>
    state === "canceled"
      ? usesConnections(current)
      : isActive(current) && current.desiredExecutionStatus !== "canceled";
  const next = await updateJob(stores, job.id, (current) => (canStop(current) ? stopping(current, state) : undefined));
  if (!next) return;
  await cutShort(stores, next, STOPS[state]);
  // A cancel may have lost the race for the receipt to a suspend.
  if (state === "canceled") await stopJob(stores, next, state);
}

async function commitEnd(stores: Stores, job: JobRecord, conclusion: Conclusion): Promise<Receipt> {
  try {
    const receipt = await kindOf(job.type).cutShort?.(stores, job, conclusion);
    if (receipt) return receipt;
  } catch (error) {
    if (error instanceof AttemptEnded || error instanceof Outage || isRedisOutage(error)) throw error;
    // What the attempt had staged cannot be committed, perhaps for the very reason that it fails. It must end all the same.
    if (!(error instanceof Conflict)) stores.log.error({ err: error, jobId: job.id }, "A job ends without its rejects");
  }
  const receipt = receiptFor({ jobId: job.id, attempt: job.attempt }, conclusion, job.tally);
  try {
    await commit(stores, job.table, () => ({ operation: conclusion.state.toUpperCase(), receipt }));
  } catch (error) {
    // A dropped table takes no more commits, so nothing is left to fence.
    if (!(error instanceof TableDropped)) throw error;
  }
  return receipt;
}
