import type { Stores } from "../../catalog/stores.js";
import type { SplitSizing } from "../../ingest/batch/splits.js";
import type { Conclusion } from "../../ingest/receipt.js";
import type { Receipt } from "../../tables/change.js";
import type { Step } from "../queue.js";
import type { JobRecord } from "../store/record.js";

/** What posting a job settles. */
export interface Acceptance extends Pick<
  JobRecord,
  "table" | "connectionName" | "replayOf" | "forwards" | "sourceLabel"
> {
  given?: unknown;
}

export interface StepContext {
  stores: Stores;
  /** As it was when the step began. */
  job: JobRecord;
  step: Step;
  sizing: SplitSizing;
  /** Aborts when the run has ended elsewhere, or the worker is stopping. */
  signal: AbortSignal;
}

/** What is particular to one type of job. Queueing, retrying, canceling and restarting are the same for all. */
export interface JobKind<Spec> {
  /** Throws a 400 for all that can be known to be wrong. Otherwise makes the table if it should, and holds what the job needs. */
  accept(stores: Stores, project: string, spec: Spec, jobId: string): Promise<Acceptance>;

  /**
   * Does one step, and gives the attempt's receipt if it has committed one. It may run more than once, even side by
   * side. It throws `Outage` to be tried again, `Conflict` to be planned afresh, and `RequestError` to fail the job.
   */
  run(context: StepContext): Promise<Receipt | undefined>;

  /** Commits the receipt of an attempt that is cut short, with what it has found so far. Without it, the receipt is bare. */
  cutShort?(stores: Stores, job: JobRecord, conclusion: Conclusion): Promise<Receipt | undefined>;
}
