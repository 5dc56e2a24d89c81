import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "bullmq";
import type { Stores } from "../src/catalog/stores.js";
import type { Step } from "../src/jobs/queue.js";
import type { StepOrder, StepOutcome } from "../src/jobs/steps.js";
import { findJob } from "../src/jobs/store/jobs.js";
import { runAlone } from "./alone.js";

/** A step that was lost this often may be what kills its workers, or may only have been beside what does. */
const SUSPECT_AFTER = 2;

/** A stream that commits, or that lives this long, is not what killed the workers before. */
const PROBATION_MS = 20_000;
const LOOK_EVERY_MS = 500;

function lossesOf({ stalledCounter, attemptsMade, data }: Job<Step>): number {
  return stalledCounter + attemptsMade - (data.forgiven ?? 0);
}

export function isSuspect(queued: Job<Step>): boolean {
  return lossesOf(queued) >= SUSPECT_AFTER;
}

/**
 * Runs a step in a process of its own. Its crash is counted beforehand, since a container that runs out of memory is
 * killed whole. A stream that proves sound is "interrupted", to go back to a thread.
 */
export async function runSuspect(
  stores: Stores,
  queued: Job<Step>,
  order: StepOrder,
  closing: AbortSignal,
): Promise<StepOutcome | "interrupted"> {
  await queued.updateData({ ...order.step, crashes: (order.step.crashes ?? 0) + 1 });
  const trial = new AbortController();
  const signal = AbortSignal.any([closing, trial.signal]);
  const running = runAlone({ settings: stores.settings, order }, signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    return "interrupted" as const;
  });
  const outcome = await onProbation(stores, queued, running, () => trial.abort());
  // It did not crash after all.
  if (outcome !== "done" && queued.data.crashes) await queued.updateData(order.step);
  return outcome;
}

/** A stream outlives any number of workers, so its losses are forgiven if it proves sound while it is `running`. */
export function onProbation<T>(
  stores: Stores,
  queued: Job<Step>,
  running: Promise<T>,
  onOver?: () => void,
): Promise<T> {
  if (queued.name !== "streaming" || lossesOf(queued) === 0) return running;
  const ended = new AbortController();
  // Without Redis it stays under suspicion, which only costs it another trial.
  void forgiveWhenSound(stores, queued, ended.signal)
    .catch(() => {})
    .then(() => ended.signal.aborted || onOver?.());
  return running.finally(() => ended.abort());
}

async function forgiveWhenSound(stores: Stores, queued: Job<Step>, signal: AbortSignal): Promise<void> {
  const recordsRead = async (): Promise<unknown> => (await findJob(stores, queued.data.jobId))?.tally.numRowsRead;
  const [before, deadline] = [await recordsRead(), Date.now() + PROBATION_MS];
  do await sleep(LOOK_EVERY_MS, undefined, { signal });
  while (Date.now() < deadline && (await recordsRead()) === before);
  await queued.updateData({ ...queued.data, crashes: 0, forgiven: queued.stalledCounter + queued.attemptsMade });
}
