import { Queue } from "bullmq";
import type { Stores } from "../catalog/stores.js";
import { runOf, type JobRecord } from "./store/record.js";

/** A stream's step never ends, so streams have a queue of their own and take no other job's turn. */
export type QueueName = "steps" | "streams";

export const QUEUE_PREFIX = "th:queue";

/** One piece of a run. Without `split`, it is the one that plans the run, and does all of a small one. */
export interface Step {
  jobId: string;
  run: string;
  split?: number;
  /** How often it was started in a process of its own and never came back. */
  crashes?: number;
  /** How many of the times that it was lost no longer count against it. */
  forgiven?: number;
}

const queues = new WeakMap<Stores["redis"], Partial<Record<QueueName, Queue<Step>>>>();

export async function withQueue<T>(
  { redis }: Stores,
  use: (queue: Queue<Step>) => Promise<T>,
  name: QueueName = "steps",
): Promise<T> {
  const open = queues.get(redis) ?? {};
  queues.set(redis, open);
  const options = { connection: redis, prefix: QUEUE_PREFIX, streams: { events: { maxLen: 100 } } };
  const queue = (open[name] ??= new Queue<Step>(name, options).on("error", () => {}));
  try {
    return await use(queue);
  } catch (error) {
    // A queue that was made while Redis was away never recovers.
    delete open[name];
    void queue.close().catch(() => {});
    throw error;
  }
}

/**
 * Queues the run's first step, or these splits. A step that is already queued or running is not added again, and one
 * that runs twice all the same does no harm: the commit carries the guarantee, never the queue.
 */
export async function enqueue(
  stores: Stores,
  job: JobRecord,
  splits: (number | undefined)[] = [undefined],
): Promise<void> {
  const run = runOf(job);
  if (run === undefined) return;
  const steps = splits.map((split) => ({
    name: job.type,
    data: { jobId: job.id, run, split },
    opts: {
      jobId: `${job.id}-${run}-${split ?? "start"}`,
      // New jobs come before any split, and the splits of several jobs take turns.
      priority: split === undefined ? undefined : Math.min(split + 1, 2 ** 20),
      attempts: 1000,
      backoff: { type: "fixed", delay: 1000 },
      removeOnComplete: true,
      removeOnFail: true,
    },
  }));
  await withQueue(stores, (queue) => queue.addBulk(steps), job.type === "streaming" ? "streams" : "steps");
}

/** A job that was stored but not queued is found by a worker's sweep, so its poster need not hear of a failure. */
export async function enqueueOrLeave(stores: Stores, job: JobRecord): Promise<void> {
  await enqueue(stores, job).catch((error: Error) =>
    stores.log.warn({ jobId: job.id, reason: error.message }, "The job will be queued later"),
  );
}

export function countWorkers(stores: Stores): Promise<number> {
  return withQueue(stores, (queue) => queue.getWorkersCount());
}
