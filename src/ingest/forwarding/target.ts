import type { Schemas } from "../../contract/schemas.js";
import type { StoredReject } from "../../rejects/reject.js";
import type { SourceContext } from "../../sources/source.js";

export type RecordPolicy = NonNullable<Schemas["ErrorHandling"]["recordPolicy"]>;

/** Some of one job's rejects, in order, on their way to a target. */
export interface Delivery extends SourceContext {
  jobId: string;
  recordPolicy: RecordPolicy;
  rejects: StoredReject[];
  signal: AbortSignal;
}

/** Somewhere that receives a copy of each reject. `Spec` is its entry in `errorHandling.targets`. */
export interface RejectTarget<Spec> {
  /** Runs when a job is posted, and reaches nothing outside the service. Throws a 400 whose paths start with `at`. */
  check(context: SourceContext, spec: Spec, at: string): Promise<void>;

  /**
   * Resolves once the rejects are durable there, making the folder, table or topic if it is absent. It may be given the
   * same ones again. The message of an `Outage` or a `RequestError` shows in the job's health, and it is tried again.
   */
  send(delivery: Delivery, spec: Spec): Promise<void>;
}
