import { availableParallelism } from "node:os";
import { DelayedError, Worker, type Job } from "bullmq";
import { Piscina } from "piscina";
import { connectRedis, type Stores } from "../src/catalog/stores.js";
import { QUEUE_PREFIX, type QueueName, type Step } from "../src/jobs/queue.js";
import type { runStep, StepOrder } from "../src/jobs/steps.js";

// Steps run on threads, so this event loop is always free to renew locks, and they can be short: another worker takes
// over from a dead one within about seven seconds.
const LOCK_MS = 5000;
const STALL_CHECK_MS = 1000;
const RETRY_BLOCKED_MS = 1000;

/** Streams mostly wait, and do a bounded amount of work between waits, so many can take turns on a thread. */
const STREAMS_PER_THREAD = 256;
const KEEP_STREAM_THREAD_MS = 60_000;

/** Runs the steps of one queue, on a thread for each core. Those for streams start only when there are streams. */
export async function startStepWorker(
  { settings, log }: Stores,
  queue: QueueName,
): Promise<{ close(): Promise<void> }> {
  const cores = availableParallelism();
  const sizing = { cores, splitBytes: settings.splitBytes };
  const perThread = queue === "streams" ? STREAMS_PER_THREAD : 1;
  const threads = new Piscina<StepOrder, Awaited<ReturnType<typeof runStep>>>({
    filename: new URL("thread.js", import.meta.url).href,
    workerData: settings,
    ...(queue === "streams" ? { minThreads: 0, idleTimeout: KEEP_STREAM_THREAD_MS } : { minThreads: cores }),
    concurrentTasksPerWorker: perThread,
    maxThreads: cores,
    // A thread that sleeps in Atomics.wait would stop its timers and its connection to Redis.
    atomics: "disabled",
    resourceLimits: { maxYoungGenerationSizeMb: 64 },
  });
  threads.on("error", (error: Error) => log.error({ err: error }, "A worker thread failed"));

  const process = async (queued: Job<Step>, token?: string): Promise<void> => {
    // A stream outlives any number of workers.
    const crashes = queue === "streams" ? 0 : queued.stalledCounter + queued.attemptsMade;
    if ((await threads.run({ step: queued.data, sizing, crashes })) === "done") return;
    await queued.moveToDelayed(Date.now() + RETRY_BLOCKED_MS, token);
    throw new DelayedError();
  };
  const connection = connectRedis(settings, { maxRetriesPerRequest: null }).on("error", () => {});
  const worker = new Worker<Step>(queue, process, {
    connection,
    prefix: QUEUE_PREFIX,
    concurrency: cores * perThread,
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
  await worker.waitUntilReady();

  return {
    // Nothing that a step has done counts until it is committed, so a step in progress is simply left to another worker.
    async close() {
      await worker.close(true);
      await threads.destroy();
      connection.disconnect();
    },
  };
}
