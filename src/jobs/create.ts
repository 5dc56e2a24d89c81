import { holdConnections, releaseConnections } from "../catalog/connections.js";
import type { Stores } from "../catalog/stores.js";
import type { Schemas } from "../contract/schemas.js";
import { emptyTally } from "../contract/tally.js";
import { checkTargets, targetsOf } from "../ingest/forwarding/targets.js";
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
  // Nothing is made for a stream that has no place, and none is replaced by one that is refused.
  if (spec.type === "streaming") await surveyClaims(stores, { id, project, spec });
  const acceptance = await acceptSpec(stores, project, spec, id);
  if (spec.type === "streaming" && !(await findJob(stores, id))) {
    await claimStream(stores, { id, project, spec }).catch(async (error: unknown) => {
      await releaseConnections(stores, project, id);
      throw error;
    });
  }
  return queueAccepted(stores, posting, spec, acceptance);
}

/** Throws a 400, or makes ready all that the job with this id needs in order to run this spec. */
export async function acceptSpec(
  stores: Stores,
  project: string,
  spec: Schemas["JobSpec"],
  id: string,
): Promise<Acceptance> {
  await checkTargets({ stores, project }, spec);
  const acceptance = await kindOf(spec.type).accept(stores, project, spec, id);
  await holdConnectionsOf(stores, project, id, spec, acceptance.connectionName);
  return { ...acceptance, forwards: targetsOf(spec).length > 0 };
}

/** Keeps every connection that a job names, at any depth of its spec, from being deleted. */
export async function holdConnectionsOf(
  stores: Stores,
  project: string,
  id: string,
  spec: Schemas["JobSpec"],
  source?: string,
): Promise<void> {
  const namesIn = (value: unknown): string[] =>
    Object.entries(typeof value === "object" && value ? value : {}).flatMap(([key, member]) =>
      key === "connectionName" && typeof member === "string" ? [member] : namesIn(member),
    );
  const names = namesIn([{ connectionName: source }, "source" in spec && spec.source, targetsOf(spec)]);
  if (names.length > 0) await holdConnections(stores, project, id, [...new Set(names)]);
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
