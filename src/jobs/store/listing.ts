import type { Stores } from "../../catalog/stores.js";
import { matchesSearch, searchIndex, type SORT_COLUMNS } from "./indexes.js";
import { findJob } from "./jobs.js";
import { indexKey } from "./keys.js";
import { facetsFor, facetsOf, type JobRecord } from "./record.js";

const MOST_SEARCH_HITS = 10_000;
const MOST_SCANNED_AT_ONCE = 2000;

export interface JobFilters {
  type?: string;
  executionStatus?: string;
  healthStatus?: string;
  targetTableName?: string;
  connectionName?: string;
}

export interface JobQuery extends JobFilters {
  searchString?: string;
  sortColumn?: (typeof SORT_COLUMNS)[number];
  sortOrder?: "asc" | "desc";
}

/** The matching jobs in order, leaving out the first `skip`. It reads `wanted` of them at a time. */
export async function* matchingJobs(
  stores: Stores,
  project: string,
  query: JobQuery,
  skip = 0,
  wanted = 500,
): AsyncGenerator<JobRecord> {
  const { type, executionStatus, healthStatus, targetTableName, connectionName } = query;
  const { sortColumn = "createdTimestamp", sortOrder = "desc" } = query;
  const facets = facetsFor({ type, executionStatus, healthStatus, targetTableName, connectionName });
  const keys = (facets.length > 0 ? facets : ["all"]).map((facet) => indexKey(project, sortColumn, facet));
  const search = query.searchString?.toLowerCase() ?? "";
  const hits = search ? await fewHits(stores, project, search) : undefined;
  let passed = keys.length === 1 && search === "" ? skip : 0;
  const batches = hits ? [await inOrder(stores, keys, hits, sortOrder)] : walk(stores, keys, sortOrder, passed, wanted);

  for await (const ids of batches) {
    for (let start = 0; start < ids.length; start += wanted) {
      for (const job of await Promise.all(ids.slice(start, start + wanted).map((id) => findJob(stores, id)))) {
        if (!job || !facets.every((facet) => facetsOf(job).includes(facet))) continue;
        if ((search === "" || matchesSearch(job, search)) && passed++ >= skip) yield job;
      }
    }
  }
}

/** Undefined for a search that fits so many jobs that a page of them is found sooner by going through the list. */
async function fewHits(stores: Stores, project: string, search: string): Promise<string[] | undefined> {
  const jobs = await stores.redis.zcard(indexKey(project, "createdTimestamp", "all"));
  return searchIndex(stores, project, search, Math.min(MOST_SEARCH_HITS, 100 + jobs / 4));
}

/** The ids that are in all of these indexes, in growing batches. It goes through the smallest, from `start`. */
async function* walk(
  stores: Stores,
  keys: string[],
  order: "asc" | "desc",
  start: number,
  size: number,
): AsyncGenerator<string[]> {
  const { redis } = stores;
  const sizes = keys.length > 1 ? await Promise.all(keys.map((key) => redis.zcard(key))) : [0];
  const smallest = sizes.indexOf(Math.min(...sizes));
  const others = keys.toSpliced(smallest, 1);
  for (; ; start += size, size = Math.min(size * 4, MOST_SCANNED_AT_ONCE)) {
    const ids = await redis[order === "asc" ? "zrange" : "zrevrange"](keys[smallest]!, start, start + size - 1);
    yield others.length > 0 ? await inOrder(stores, others, ids, order) : ids;
    if (ids.length < size) return;
  }
}

/** Those of `ids` that are in all of these indexes, in the order that the indexes share. */
async function inOrder({ redis }: Stores, keys: string[], ids: string[], order: "asc" | "desc"): Promise<string[]> {
  if (ids.length === 0) return [];
  const scores = await Promise.all(keys.map((key) => redis.zmscore(key, ids)));
  const sorted = ids
    .flatMap((id, at) => (scores.every((each) => each[at] !== null) ? [{ id, time: Number(scores[0]![at]) }] : []))
    .sort((a, b) => a.time - b.time || (a.id < b.id ? -1 : 1))
    .map(({ id }) => id);
  return order === "asc" ? sorted : sorted.reverse();
}

/** How many jobs match one filter. */
export function countJobs({ redis }: Stores, project: string, filter: JobFilters): Promise<number> {
  return redis.zcard(indexKey(project, "createdTimestamp", facetsFor({ ...filter })[0]!));
}

/** The first `count` matching jobs. */
export async function firstJobs(
  stores: Stores,
  project: string,
  query: JobQuery,
  count: number,
  skip = 0,
): Promise<JobRecord[]> {
  const jobs: JobRecord[] = [];
  for await (const job of matchingJobs(stores, project, query, skip, count)) if (jobs.push(job) === count) break;
  return jobs;
}
