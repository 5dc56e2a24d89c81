import { availableParallelism } from "node:os";
import type { Job } from "bullmq";
import pLimit from "p-limit";
import { Piscina } from "piscina";
import type { Stores } from "../src/catalog/stores.js";
import { packagePath } from "../src/contract/package.js";
import type { QueueName, Step } from "../src/jobs/queue.js";
import type { StepOrder, StepOutcome } from "../src/jobs/steps.js";
import { runAlone } from "./alone.js";
import { haltEngines, newHaltOrder } from "./halt.js";

/** Streams mostly wait, and do a bounded amount of work between waits, so many can take turns on a thread. */
const STREAMS_PER_THREAD = 256;
const KEEP_STREAM_THREAD_MS = 60_000;

/** A step that was lost this often may be what kills its workers, or may only have been beside what does. */
const SUSPECT_AFTER = 2;

export interface Runner {
  ready: Promise<unknown>;
  /** How many steps it can run at once. */
  capacity: number;
  /** Gives "interrupted" if the runner is closed first. */
  run(queued: Job<Step>): Promise<StepOutcome | "interrupted">;
  close(): Promise<void>;
}

/** Runs the steps of one queue, on a thread for each core. Those for streams start only when there are streams. */
export function startRunner({ settings, log }: Stores, queue: QueueName): Runner {
  const cores = availableParallelism();
  const sizing = { cores, splitBytes: settings.splitBytes };
  const perThread = queue === "streams" ? STREAMS_PER_THREAD : 1;
  const haltOrder = newHaltOrder();
  const threads = new Piscina<StepOrder, StepOutcome>({
    filename: packagePath("dist/workers/thread.js"),
    workerData: { settings, haltOrder },
    ...(queue === "streams" ? { minThreads: 0, idleTimeout: KEEP_STREAM_THREAD_MS } : { minThreads: cores }),
    concurrentTasksPerWorker: perThread,
    maxThreads: cores,
    // A thread that sleeps in Atomics.wait would stop its timers and its connection to Redis.
    atomics: "disabled",
    resourceLimits: { maxYoungGenerationSizeMb: 64 },
  });
  threads.on("error", (error: Error) => log.error({ err: error }, "A worker thread failed"));
  const closing = new AbortController();
  const { signal } = closing;

  // The crash is counted beforehand, and suspects take turns, since a container that runs out of memory is killed whole.
  const inTurn = pLimit(1);
  async function runSuspect(queued: Job<Step>): Promise<StepOutcome> {
    const step = queued.data;
    await queued.updateData({ ...step, crashes: (step.crashes ?? 0) + 1 });
    const outcome = await runAlone({ settings, order: { step, sizing } }, signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
      return "blocked" as const;
    });
    if (outcome === "blocked") await queued.updateData(step);
    return outcome;
  }

  return {
    ready: Promise.all(threads.threads.map(() => threads.run(undefined as never, { name: "getReady" }))),
    capacity: cores * perThread,
    async run(queued) {
      // A stream outlives any number of workers.
      const suspect = queue !== "streams" && queued.stalledCounter + queued.attemptsMade >= SUSPECT_AFTER;
      try {
        signal.throwIfAborted();
        return await (suspect ? inTurn(runSuspect, queued) : threads.run({ step: queued.data, sizing }));
      } catch (error) {
        if (signal.aborted) return "interrupted";
        throw error;
      }
    },
    async close() {
      closing.abort();
      await haltEngines(haltOrder, threads.threads.length);
      await threads.destroy();
    },
  };
}
