import type { Stores } from "../../catalog/stores.js";
import { findJob, type SORT_COLUMNS } from "./jobs.js";
import { indexKey } from "./keys.js";
import { facetsFor, facetsOf, type JobRecord } from "./record.js";

const SCANNED_AT_ONCE = 500;

export interface JobQuery {
  type?: string;
  executionStatus?: string;
  healthStatus?: string;
  targetTableName?: string;
  connectionName?: string;
  searchString?: string;
  sortColumn?: (typeof SORT_COLUMNS)[number];
  sortOrder?: "asc" | "desc";
}

/** The matching jobs in order, leaving out the first `skip`. One filter is a range of its index; more are a scan of the smallest. */
export async function* matchingJobs(
  stores: Stores,
  project: string,
  query: JobQuery,
  skip = 0,
  wanted = SCANNED_AT_ONCE,
): AsyncGenerator<JobRecord> {
  const {
    type,
    executionStatus,
    healthStatus,
    targetTableName,
    connectionName,
    sortColumn = "createdTimestamp",
  } = query;
  const facets = facetsFor({ type, executionStatus, healthStatus, targetTableName, connectionName });
  const search = query.searchString?.toLowerCase() ?? "";
  const key = await smallest(
    stores,
    (facets.length > 0 ? facets : ["all"]).map((facet) => indexKey(project, sortColumn, facet)),
  );
  const exact = facets.length <= 1 && search === "";
  const size = exact ? wanted : SCANNED_AT_ONCE;

  for (let start = exact ? skip : 0, passed = start; ; start += size) {
    const ids = await stores.redis[query.sortOrder === "asc" ? "zrange" : "zrevrange"](key, start, start + size - 1);
    for (const job of await Promise.all(ids.map((id) => findJob(stores, id)))) {
      if (!job || !facets.every((facet) => facetsOf(job).includes(facet))) continue;
      if (
        [job.id, job.table.name, job.sourceLabel].some((text) => text.toLowerCase().includes(search)) &&
        passed++ >= skip
      )
        yield job;
    }
    if (ids.length < size) return;
  }
}

async function smallest({ redis }: Stores, keys: string[]): Promise<string> {
  if (keys.length === 1) return keys[0]!;
  const sizes = await Promise.all(keys.map((key) => redis.zcard(key)));
  return keys[sizes.indexOf(Math.min(...sizes))]!;
}
