import type { Stores } from "../catalog/stores.js";
import type { Schemas } from "../contract/schemas.js";
import { emptyTally } from "../contract/tally.js";
import type { Acceptance } from "./kinds/kind.js";
import { kindOf } from "./kinds/kinds.js";
import { enqueueOrLeave } from "./queue.js";
import { QUEUED } from "./states.js";
import { findJob, insertJob } from "./store/jobs.js";
import type { JobRecord } from "./store/record.js";

/** Who posts a job, and the id that it is to have. Posting again with the same id makes no second job. */
export interface Posting {
  id: string;
  project: string;
  createdBy: Schemas["KeyIdentity"];
}

export async function createJob(stores: Stores, posting: Posting, spec: Schemas["JobSpec"]): Promise<JobRecord> {
  const acceptance = await kindOf(spec.type).accept(stores, posting.project, spec, posting.id);
  return queueAccepted(stores, posting, spec, acceptance);
}

export async function queueAccepted(
  stores: Stores,
  { id, createdBy }: Posting,
  spec: Schemas["JobSpec"],
  { given, ...accepted }: Acceptance,
): Promise<JobRecord> {
  const now = new Date().toISOString();
  const times = { createdTimestamp: now, lastUpdatedTimestamp: now };
  const job: JobRecord = {
    id,
    type: spec.type,
    ...accepted,
    ...QUEUED,
    attempt: 1,
    tally: emptyTally(),
    createdBy,
    ...times,
  };
  const notes = [{ healthStatus: "ok" as const, code: "JobCreated", message: "The job is waiting for a worker." }];
  if (!(await insertJob(stores, job, { documents: { spec, given }, notes }))) return (await findJob(stores, id))!;
  await enqueueOrLeave(stores, job);
  return job;
}
