import { setTimeout as sleep } from "node:timers/promises";
import { DelayedError, WaitingError, Worker, type Job } from "bullmq";
import { connectRedis, type Stores } from "../src/catalog/stores.js";
import { QUEUE_PREFIX, type QueueName, type Step } from "../src/jobs/queue.js";
import { startRunner } from "./runner.js";

// Steps run on threads, so this event loop is always free to renew locks, and they can be short: another worker takes
// over from a dead one within about seven seconds.
const LOCK_MS = 5000;
const STALL_CHECK_MS = 1000;
const RETRY_BLOCKED_MS = 1000;
const HAND_BACK_MS = 3000;

export interface Service {
  ready: Promise<unknown>;
  /** May be called before it is ready. */
  close(): Promise<void>;
}

/** Takes steps from one queue, and runs them. */
export function startStepWorker(stores: Stores, queue: QueueName): Service {
  const { settings, log } = stores;
  const runner = startRunner(stores, queue);
  const process = async (queued: Job<Step>, token?: string): Promise<void> => {
    const outcome = await runner.run(queued);
    if (outcome === "done") return;
    await (outcome === "blocked"
      ? queued.moveToDelayed(Date.now() + RETRY_BLOCKED_MS, token)
      : queued.moveToWait(token));
    throw outcome === "blocked" ? new DelayedError() : new WaitingError();
  };
  // BullMQ gives up on a lazy connection whose first try fails, and Redis may still be starting.
  const connection = connectRedis(settings, { maxRetriesPerRequest: null, lazyConnect: false }).on("error", () => {});
  const worker = new Worker<Step>(queue, process, {
    connection,
    autorun: false,
    prefix: QUEUE_PREFIX,
    concurrency: runner.capacity,
    lockDuration: LOCK_MS,
    lockRenewTime: LOCK_MS / 4,
    stalledInterval: STALL_CHECK_MS,
    // The step itself counts its crashes, and fails its job with a reason.
    maxStalledCount: 1000,
  });
  worker.on("error", (error) => log.warn({ reason: error.message }, "The queue reported an error"));
  worker.on("failed", (queued, error) =>
    log.error({ err: error, jobId: queued?.data.jobId }, "A step failed, and will run again"),
  );
  let closed = false;

  return {
    // A step that is taken before there is a thread to run it is kept from workers that have one.
    ready: Promise.all([runner.ready, worker.waitUntilReady()]).then(() => {
      if (!closed) worker.run().catch((error: Error) => worker.emit("error", error));
    }),
    // Nothing that a step has done counts until it is committed, so a step in progress is handed back to the queue.
    async close() {
      closed = true;
      // Without Redis it cannot be, and its lock runs out instead.
      const handedBack = Promise.race([worker.pause().catch(() => {}), sleep(HAND_BACK_MS, undefined, { ref: false })]);
      await Promise.all([runner.close(), handedBack]);
      await worker.close(true);
      connection.disconnect();
    },
  };
}
