import { releaseConnections } from "../catalog/connections.js";
import { releaseUploads, removeStrayUploads, uploadHolders } from "../catalog/files.js";
import { listProjects } from "../catalog/projects.js";
import type { Stores } from "../catalog/stores.js";
import { groupBy } from "../contract/grouping.js";
import { closureFiles } from "../rejects/files.js";
import { openCounts } from "../rejects/open-counts.js";
import { rejectMarks } from "../rejects/superseding.js";
import type { Change } from "../tables/change.js";
import { commit } from "../tables/commit.js";
import { archiveEnding } from "../tables/endings.js";
import { currentTable } from "../tables/heirs.js";
import type { TableRef } from "../tables/paths.js";
import { readSnapshot } from "../tables/read.js";
import type { Snapshot } from "../tables/snapshot.js";
import { removeCopy } from "./store/copies.js";
import { findJob } from "./store/jobs.js";
import { FORWARDING_KEY } from "./store/keys.js";
import { matchingJobs } from "./store/listing.js";
import { usesConnections, type JobRecord } from "./store/record.js";
import { forgetRemoved, removedJobs, removeJob } from "./store/removal.js";

const USUAL_DAYS = 30;
const DAY_MS = 24 * 60 * 60_000;
const JOBS_AT_ONCE = 1000;
const JOBLESS_HOLDERS_KEY = "th:jobless-holders";

/** Removes what has been finished with for longer than the retention. Any step of it may be cut off, or run twice. */
export async function applyRetention(stores: Stores, now: number): Promise<void> {
  const before = now - (stores.settings.retentionDays ?? USUAL_DAYS) * DAY_MS;
  const isOld = (job: JobRecord): boolean => !usesConnections(job) && Date.parse(job.lastUpdatedTimestamp) < before;
  for (const project of await listProjects(stores)) {
    for (const executionStatus of ["completed", "failed", "canceled"])
      await expireJobs(stores, project, executionStatus, isOld);
    await releaseOldHolds(stores, project, isOld);
    await removeStrayUploads(stores, project, now);
  }
  await clearRemoved(stores);
}

type IsOld = (job: JobRecord) => boolean;

async function expireJobs(stores: Stores, project: string, executionStatus: string, isOld: IsOld): Promise<void> {
  const query = { executionStatus, sortColumn: "lastUpdatedTimestamp", sortOrder: "asc" } as const;
  // A removal moves the rest of the list up, so each batch is read anew, past the jobs that stay.
  for (let kept = 0, more = true; more;) {
    const jobs: JobRecord[] = [];
    for await (const job of matchingJobs(stores, project, query, kept))
      if (!isOld(job) || jobs.push(job) === JOBS_AT_ONCE) break;
    for (const ofTable of byTable(jobs)) {
      const { snapshot } = await currentTable(stores, ofTable[0]!.table);
      const needed = jobsWithOpenRejects(snapshot);
      for (const job of ofTable) {
        const stays =
          needed.has(job.id) ||
          (await stores.redis.sismember(FORWARDING_KEY, job.id)) ||
          (await hasRecentReplay(stores, snapshot, job, isOld));
        if (stays || !(await removeJob(stores, job))) kept++;
      }
    }
    more = jobs.length === JOBS_AT_ONCE;
  }
}

/** Undoing that replay would open the job's rejects again. */
async function hasRecentReplay(stores: Stores, snapshot: Snapshot, { id }: JobRecord, isOld: IsOld): Promise<boolean> {
  const ids = new Set(closureFiles(snapshot, id).flatMap(({ by }) => by ?? []));
  const replays = await Promise.all([...ids].map((replayId) => findJob(stores, replayId)));
  return replays.some((replay) => replay && !isOld(replay));
}

function byTable<T extends { table: TableRef }>(jobs: T[]): T[][] {
  return [...groupBy(jobs, ({ table }) => table.id).values()];
}

/** A side file of rejects belongs to the job that first rejected them, whichever replay lists it. */
function ownerOf({ kind, jobId, details }: Snapshot["sides"][number]): string | undefined {
  return kind === "rejects" ? (details as { ownerId: string }).ownerId : kind === "closures" ? jobId : undefined;
}

/** With the replays that list those rejects under their latest errors. */
function jobsWithOpenRejects(snapshot: Snapshot): Set<string> {
  const open = openCounts(snapshot);
  return new Set(snapshot.sides.flatMap((file) => (open.has(ownerOf(file) ?? "") ? [file.jobId] : [])));
}

/** Clears storage of the jobs that have left Redis. */
async function clearRemoved(stores: Stores): Promise<void> {
  for await (const removed of removedJobs(stores)) {
    for (const jobs of byTable(removed)) {
      const { table } = jobs[0]!;
      const ids = jobs.map(({ id }) => id);
      for (const id of ids) {
        await removeCopy(stores, table.project, id);
        await releaseUploads(stores, table.project, id);
        await releaseConnections(stores, table.project, id);
      }
      const known = await readSnapshot(stores, table);
      for (const ending of ids.flatMap((id) => known.ended(id) ?? []))
        await archiveEnding(stores.storage, table, ending);
      await commit(stores, table, (snapshot) => expiry(snapshot, known, ids));
      const { table: heir } = await currentTable(stores, table);
      if (heir.id !== table.id) await commit(stores, heir, (snapshot) => expiry(snapshot, snapshot, ids));
      await forgetRemoved(stores, ids);
      stores.log.info({ project: table.project, table: table.name, jobs: ids.length }, "Old jobs were removed");
    }
  }
}

function expiry(snapshot: Snapshot, known: Snapshot, ids: string[]): Change {
  const needed = jobsWithOpenRejects(snapshot);
  const gone = new Set(ids.filter((id) => !needed.has(id)));
  const marks = [...gone].flatMap(rejectMarks).filter((mark) => mark in snapshot.marks);
  return {
    operation: "EXPIRE JOBS",
    archive: [...gone].filter((id) => snapshot.ended(id)?.version === known.ended(id)?.version),
    // A replay's copies go with their owner's closures, without which they would seem open again.
    removeSide: snapshot.sides.filter((file) => ownerOf(file) && (gone.has(file.jobId) || gone.has(ownerOf(file)!))),
    marks: Object.fromEntries(marks.map((mark) => [mark, null])),
    dropped: snapshot.dropped || undefined,
  };
}

/** Those of a failed job that stays for its rejects, and those of a job that was refused or lost while being posted. */
async function releaseOldHolds(stores: Stores, project: string, isOld: IsOld): Promise<void> {
  const { redis } = stores;
  for await (const id of uploadHolders(stores, project)) {
    const job = await findJob(stores, id);
    // A job holds its uploads a moment before it exists, so it must be missing on two visits.
    const isDue = job ? isOld(job) : (await redis.sadd(JOBLESS_HOLDERS_KEY, id)) === 0;
    if (isDue) await releaseUploads(stores, project, id);
    if (isDue || job) await redis.srem(JOBLESS_HOLDERS_KEY, id);
  }
}
