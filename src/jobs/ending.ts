import { releaseConnections } from "../catalog/connections.js";
import { releaseUploads } from "../catalog/files.js";
import type { Stores } from "../catalog/stores.js";
import { receiptFor, type Conclusion } from "../ingest/receipt.js";
import { AttemptEnded, Conflict, TableDropped, type Receipt } from "../tables/change.js";
import { commit } from "../tables/commit.js";
import { readReceipt } from "../tables/read.js";
import { kindOf } from "./kinds/kinds.js";
import { ended } from "./states.js";
import { updateJob } from "./store/jobs.js";
import { isActive, type JobRecord } from "./store/record.js";

/** Reports an attempt's end, which is already in its table's log. Any number of processes may do so. */
export async function reportEnd(stores: Stores, job: JobRecord, receipt: Receipt): Promise<void> {
  // A completed attempt is the last, even if Redis was restored from before it and has since counted on.
  const applies = (current: JobRecord): boolean =>
    isActive(current) && (receipt.attempt >= current.attempt || receipt.state === "completed");
  const reported = await updateJob(stores, job.id, (current) => {
    const change = ended(receipt);
    return applies(current) ? { ...change, record: { ...change.record, attempt: receipt.attempt } } : undefined;
  });
  const { id, table, forwards } = job;
  // A failed job keeps its uploads, since it may be restarted. One that forwards lets go of its connections when that is done.
  if (receipt.state === "completed" || receipt.state === "canceled") await releaseUploads(stores, table.project, id);
  if (reported && receipt.state !== "suspended" && !forwards) await releaseConnections(stores, table.project, id);
}

/** Reports the end that the table's log has for the job's attempt, and gives whether it has one. */
export async function reportIfEnded(stores: Stores, job: JobRecord): Promise<boolean> {
  const receipt = await readReceipt(stores, job.table, job.id);
  if (!receipt || (receipt.attempt < job.attempt && receipt.state !== "completed")) return false;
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

async function commitEnd(stores: Stores, job: JobRecord, conclusion: Conclusion): Promise<Receipt> {
  try {
    const receipt = await kindOf(job.type).cutShort?.(stores, job, conclusion);
    if (receipt) return receipt;
  } catch (error) {
    // What the attempt had staged can no longer be committed.
    if (!(error instanceof Conflict)) throw error;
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
