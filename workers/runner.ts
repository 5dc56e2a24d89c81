import { availableParallelism } from "node:os";
import type { Job } from "bullmq";
import pLimit from "p-limit";
import { Piscina } from "piscina";
import type { Stores } from "../src/catalog/stores.js";
import { packagePath } from "../src/contract/package.js";
import type { QueueName, Step } from "../src/jobs/queue.js";
import type { StepOrder, StepOutcome } from "../src/jobs/steps.js";
import { haltEngines, newHaltOrder } from "./halt.js";
import { isSuspect, onProbation, runSuspect } from "./suspects.js";

/** Streams mostly wait, and do a bounded amount of work between waits, so many can take turns on a thread. */
const STREAMS_PER_THREAD = 256;
const KEEP_STREAM_THREAD_MS = 60_000;

export interface Runner {
  ready: Promise<unknown>;
  /** How many steps it can run at once. */
  capacity: number;
  /** Gives "interrupted" if the step is to be queued again at once, as when the runner is closed first. */
  run(queued: Job<Step>): Promise<StepOutcome | "interrupted">;
  close(): Promise<void>;
}

/** Runs the steps of one queue, on a thread for each core. Those for streams start only when there are streams. */
export function startRunner(stores: Stores, queue: QueueName): Runner {
  const { settings, log } = stores;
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

  // Suspects take turns, so that a crash has one culprit.
  const inTurn = pLimit(1);

  return {
    ready: Promise.all(threads.threads.map(() => threads.run(undefined as never, { name: "getReady" }))),
    capacity: cores * perThread,
    async run(queued) {
      const order = { step: queued.data, sizing };
      try {
        signal.throwIfAborted();
        return await (isSuspect(queued)
          ? inTurn(runSuspect, stores, queued, order, signal)
          : onProbation(stores, queued, threads.run(order)));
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
