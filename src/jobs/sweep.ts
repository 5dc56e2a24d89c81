import type { Stores } from "../catalog/stores.js";
import { enqueue } from "./queue.js";
import { findJob } from "./store/jobs.js";
import { ACTIVE_KEY } from "./store/keys.js";
import { takeTurn } from "./turns.js";

export const SWEEP_EVERY_MS = 3000;

/**
 * Queues the first step of every active job again. That step queues whatever else is missing, so a job that was stored
 * but never queued, or whose steps were lost, goes on. One worker sweeps at a time.
 */
export async function sweepJobs(stores: Stores): Promise<void> {
  const { redis } = stores;
  if ((await redis.scard(ACTIVE_KEY)) === 0 || !(await takeTurn(stores, "sweeping", SWEEP_EVERY_MS - 100))) return;
  for (const id of await redis.srandmember(ACTIVE_KEY, 200)) {
    const job = await findJob(stores, id);
    if (job && Date.now() - Date.parse(job.lastUpdatedTimestamp) > SWEEP_EVERY_MS) await enqueue(stores, job);
  }
}
