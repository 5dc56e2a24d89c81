import type { Stores } from "../../catalog/stores.js";
import { indexCommands } from "./indexes.js";
import { pack, runIfUnchanged, unpack } from "./jobs.js";
import { forwardedKey, jobKey, lagKey, logsKey, progressKey, ratesKey, workKey } from "./keys.js";
import type { JobRecord } from "./record.js";

/** A hash: the table of each job that has left Redis, until storage is cleared of it too. */
const REMOVED_KEY = "th:removed-jobs";

export type RemovedJob = Pick<JobRecord, "id" | "table">;

/** Gives false, and removes nothing, if the job has changed since it was read. */
export function removeJob(stores: Stores, job: JobRecord): Promise<boolean> {
  const { id, table } = job;
  const keys = [jobKey, logsKey, ratesKey, workKey, progressKey, lagKey, forwardedKey].map((keyOf) => keyOf(id));
  return runIfUnchanged(stores, id, "record", pack(job), [
    ["DEL", ...keys],
    ...indexCommands(job, undefined),
    ["HSET", REMOVED_KEY, id, pack({ id, table })],
  ]);
}

export async function* removedJobs({ redis }: Stores): AsyncIterable<RemovedJob[]> {
  for await (const fields of redis.hscanStream(REMOVED_KEY, { count: 1000 }) as AsyncIterable<string[]>) {
    yield fields.filter((_, at) => at % 2 === 1).map((text) => unpack<RemovedJob>(text));
  }
}

export async function forgetRemoved({ redis }: Stores, ids: string[]): Promise<void> {
  await redis.hdel(REMOVED_KEY, ...ids);
}
