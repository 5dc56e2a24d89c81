import { releaseConnections } from "../catalog/connections.js";
import type { Stores } from "../catalog/stores.js";
import type { Schemas } from "../contract/schemas.js";
import { emptyTally } from "../contract/tally.js";
import { checkTargets, targetsOf } from "../ingest/forwarding/targets.js";
import { holdConnectionsOf } from "./holds.js";
import type { Acceptance } from "./kinds/kind.js";
import { kindOf } from "./kinds/kinds.js";
import { enqueueOrLeave } from "./queue.js";
import { QUEUED } from "./states.js";
import { saveFirstCopy } from "./store/copies.js";
import { findJob, insertJob } from "./store/jobs.js";
import type { JobRecord } from "./store/record.js";
import { claimStream, surveyClaims } from "./streams/claims.js";

/** Who posts a job, and the id that it is to have. Posting again with the same id makes no second job. */
export interface Posting {
  id: string;
  project: string;
  createdBy: Schemas["KeyIdentity"];
}

export async function createJob(stores: Stores, posting: Posting, spec: Schemas["JobSpec"]): Promise<JobRecord> {
  const { project, id } = posting;
  // What the first posting was given may be gone by now, and a job that has ended would never let go of new holds.
  const posted = await findJob(stores, id);
  if (posted) return posted;
  // Nothing is made for a stream that has no place, and none is replaced by one that is refused.
  if (spec.type === "streaming") await surveyClaims(stores, { id, project, spec });
  const acceptance = await acceptSpec(stores, project, spec, id);
  await holdConnectionsOf(stores, { id, ...acceptance }, spec);
  if (spec.type === "streaming") {
    await claimStream(stores, { id, project, spec }).catch(async (error: unknown) => {
      await releaseConnections(stores, project, id);
      throw error;
    });
  }
  return queueAccepted(stores, posting, spec, acceptance);
}

/** Throws a 400, or makes ready the table and the uploads that the job with this id needs in order to run this spec. */
export async function acceptSpec(
  stores: Stores,
  project: string,
  spec: Schemas["JobSpec"],
  id: string,
): Promise<Acceptance> {
  await checkTargets({ stores, project }, spec);
  const acceptance = await kindOf(spec.type).accept(stores, project, spec, id);
  return { ...acceptance, forwards: targetsOf(spec).length > 0 };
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
  await Promise.all([enqueueOrLeave(stores, job), saveFirstCopy(stores, { record: job, documents: { spec, given } })]);
  return job;
}
