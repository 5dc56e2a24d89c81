import { isRedisOutage } from "../catalog/redis-outage.js";
import type { Stores } from "../catalog/stores.js";
import { Outage, RequestError } from "../contract/errors.js";
import type { SplitSizing } from "../ingest/batch/splits.js";
import { failure } from "../ingest/receipt.js";
import { asDiskOutage } from "../storage/disk.js";
import { AttemptEnded, Conflict, TableDropped } from "../tables/change.js";
import { cutShort, reportEnd, reportIfEnded, STOPS } from "./ending.js";
import { kindOf } from "./kinds/kinds.js";
import { enqueue, type Step } from "./queue.js";
import { blocked, replanned, started } from "./states.js";
import { findJob, updateRun } from "./store/jobs.js";
import { runOf, type JobRecord } from "./store/record.js";

const MOST_ROUNDS = 25;
const MOST_CRASHES = 3;
const WATCH_EVERY_MS = 250;

/** There is a step for each core, so each one's DuckDB keeps to one. */
export const STEP_ENGINE = { threads: 1, memoryLimit: "400MB" };

/** A step that is "blocked" should be tried again in a while. */
export type StepOutcome = "done" | "blocked";

export interface StepOrder {
  step: Step;
  sizing: SplitSizing;
}

/** Runs one step of a job, and deals with however it ends. */
export async function runStep(stores: Stores, order: StepOrder): Promise<StepOutcome> {
  let job: JobRecord | undefined;
  try {
    job = await findJob(stores, order.step.jobId);
    if (job && runOf(job) === order.step.run) await runAndRecover(stores, job, order);
    return "done";
  } catch (error) {
    if (isRedisOutage(error)) return "blocked";
    // A refusal gets this far only if the table is not in storage, where no end can be committed either.
    if (!job || !(error instanceof Outage || error instanceof RequestError)) throw error;
    await updateRun(stores, job, (current) => blocked(current, error.message));
    return "blocked";
  }
}

async function runAndRecover(stores: Stores, found: JobRecord, { step, sizing }: StepOrder): Promise<void> {
  const job = (await updateRun(stores, found, started)) ?? (await findJob(stores, found.id));
  if (!job || runOf(job) !== step.run || (await reportIfEnded(stores, job))) return;
  if (job.desiredExecutionStatus !== "running") return cutShort(stores, job, STOPS[job.desiredExecutionStatus]);
  if ((step.crashes ?? 0) >= MOST_CRASHES) {
    const message = `The job crashed each of the ${MOST_CRASHES} times that it ran in a process of its own. Check the workers' logs and memory.`;
    return cutShort(stores, job, failure("internal_error", "WorkerCrashed", message));
  }
  const ending = new AbortController();
  const watch = setInterval(() => {
    findJob(stores, job.id).then(
      (current) => (current && runOf(current) === step.run ? undefined : ending.abort()),
      () => {},
    );
  }, WATCH_EVERY_MS);
  try {
    const receipt = await kindOf(job.type).run({ stores, job, step, sizing, signal: ending.signal });
    if (receipt) await reportEnd(stores, job, receipt);
  } catch (error) {
    if (!ending.signal.aborted) await recover(stores, job, asDiskOutage(error) as Error);
  } finally {
    clearInterval(watch);
  }
}

async function recover(stores: Stores, job: JobRecord, error: Error): Promise<void> {
  if (error instanceof Outage || isRedisOutage(error)) throw error;
  if (error instanceof AttemptEnded) return void (await reportIfEnded(stores, job));
  if (error instanceof Conflict && !(error instanceof TableDropped) && job.round < MOST_ROUNDS) {
    const next = await updateRun(stores, job, (current) => replanned(current, error.message));
    return next && enqueue(stores, next);
  }
  if (error instanceof RequestError || error instanceof Conflict)
    return cutShort(stores, job, failure("no_rows_ingested", "JobFailed", error.message));
  // Its text could hold a path or a record's value, so it goes only to the worker's own log.
  stores.log.error({ err: error, jobId: job.id }, "A job failed unexpectedly");
  return cutShort(
    stores,
    job,
    failure("internal_error", "InternalError", "The job met an internal error. The worker's log has the details."),
  );
}
