import { randomUUID } from "node:crypto";
import { listProjects } from "../catalog/projects.js";
import type { Stores } from "../catalog/stores.js";
import { compactRejects } from "../rejects/compaction.js";
import { REMOVED_FILE_HOURS } from "../tables/actions.js";
import { Conflict } from "../tables/change.js";
import { RESTORABLE_MS } from "../tables/deleted.js";
import { tablesFolder, type TableAddress } from "../tables/paths.js";
import { findSnapshot, readSnapshot } from "../tables/read.js";
import type { Rewriting } from "../tables/rewrite.js";
import { checkpoint } from "../tables/upkeep/checkpoint.js";
import { deleteAbandoned, expireDeleted } from "../tables/upkeep/clean-up.js";
import { compactData } from "../tables/upkeep/compaction.js";
import { deleteRemoved } from "../tables/upkeep/removed.js";
import { findJob } from "./store/jobs.js";
import { ACTIVE_KEY } from "./store/keys.js";
import type { JobRecord } from "./store/record.js";
import { takeTurn } from "./turns.js";

const HOUR = 3_600_000;
const LOCK_MS = 15_000;

export const UPKEEP = {
  /** How often a table with an active job is looked at, and how often every other. */
  busyEveryMs: 5000,
  quietEveryMs: 60_000,
  checkpointCommits: 100,
  /** How many small files it takes to start a compaction. */
  smallFiles: 16,
  removedFileMs: REMOVED_FILE_HOURS * HOUR,
  restorableMs: RESTORABLE_MS,
  /** A staged or scratch file counts as abandoned at this age, which is also how often they are looked for. */
  abandonedMs: 6 * HOUR,
};

/** All that is due in one table as of `now`, but for the search for abandoned files. Any number of processes may run it. */
export async function keepTable(rewriting: Rewriting, settings = UPKEEP, now = Date.now()): Promise<void> {
  const { stores, table } = rewriting;
  await expireDeleted(stores, table, now - settings.restorableMs);
  const found = await readSnapshot(stores, table);
  try {
    if (!found.dropped) {
      await compactData(rewriting, found, settings.smallFiles, now);
      await compactRejects(rewriting, found, settings.smallFiles);
    }
  } catch (error) {
    // A job came first. What is still small is merged the next time.
    if (!(error instanceof Conflict)) throw error;
  }
  const snapshot = await readSnapshot(stores, table);
  const removed = await deleteRemoved(stores, table, now - settings.removedFileMs);
  await checkpoint(stores, table, snapshot, removed.files, settings.checkpointCommits);
}

/** One round of a worker's upkeep. Workers share the tables out through Redis, but only to save work. */
export async function keepTables(stores: Stores, signal: AbortSignal, settings = UPKEEP): Promise<void> {
  const active = await activeJobs(stores);
  const quiet = (await takeTurn(stores, "upkeep:all", settings.quietEveryMs)) ? await everyTable(stores) : [];
  const tables = new Map([...active.map((job) => job.table), ...quiet].map((table) => [table.id, table]));
  for (const table of tables.values()) {
    signal.throwIfAborted();
    await inTurn(stores, table, async () => {
      if (!(await findSnapshot(stores, table))) return;
      await keepTable({ stores, table, signal }, settings);
      if (await takeTurn(stores, `upkeep:abandoned:${table.id}`, settings.abandonedMs)) {
        await cleanUpAfterJobs(stores, table, settings.abandonedMs);
      }
    }).catch((error: Error) => {
      if (!signal.aborted) stores.log.warn({ tableId: table.id, reason: error.message }, "A table's upkeep failed");
    });
  }
}

/** Deletes the staged files that are at least this old, and that no active job, other than `except`, may still commit. */
export async function cleanUpAfterJobs(
  stores: Stores,
  table: TableAddress,
  ageMs: number,
  except?: string,
): Promise<void> {
  const now = Date.now();
  const writers = (await activeJobs(stores)).filter((job) => job.table.id === table.id && job.id !== except);
  // A batch job commits nothing until its end, however long it takes. A stream holds no file for long.
  const starts = writers.map((job) => (job.type === "streaming" ? now : Date.parse(job.createdTimestamp)) - HOUR);
  await deleteAbandoned(stores, table, Math.min(now - ageMs, ...starts));
}

async function activeJobs(stores: Stores): Promise<JobRecord[]> {
  const jobs = await Promise.all((await stores.redis.smembers(ACTIVE_KEY)).map((id) => findJob(stores, id)));
  return jobs.filter((job) => job !== undefined);
}

async function everyTable(stores: Stores): Promise<TableAddress[]> {
  const tables = [];
  for (const project of await listProjects(stores)) {
    tables.push(...(await stores.storage.folders(tablesFolder(project))).map((id) => ({ project, id })));
  }
  return tables;
}

const EXPIRE_IF_HELD = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end";

/** Passes the table over if another worker has it. */
async function inTurn({ redis }: Stores, { id }: TableAddress, work: () => Promise<void>): Promise<void> {
  const [key, token] = [`th:upkeep:table:${id}`, randomUUID()];
  if (!(await redis.set(key, token, "PX", LOCK_MS, "NX"))) return;
  const holdFor = (ms: number): Promise<unknown> => redis.eval(EXPIRE_IF_HELD, 1, key, token, ms).catch(() => {});
  const renewing = setInterval(holdFor, LOCK_MS / 3, LOCK_MS);
  try {
    await work();
  } finally {
    clearInterval(renewing);
    await holdFor(0);
  }
}
