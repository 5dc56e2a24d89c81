import { hash } from "node:crypto";
import { posix } from "node:path";
import type { Storage } from "../storage/storage.js";
import type { Ending } from "./change.js";
import { readOwnFile, writeOwnFile } from "./own-files.js";
import { tableKey, type TableAddress } from "./paths.js";
import { hasRows, type Snapshot } from "./snapshot.js";

// A snapshot holds the endings of the jobs that the service still lists. Older ones are archived beside the log, where
// they take no memory and still fence a writer, however long it was frozen, and still tell which files were loaded.

/** Of the jobs that loaded one content, this many of the latest are remembered. */
const LOADS_PER_DIGEST = 20;

const ENDED_FOLDER = "_tallyhouse/ended";
const LOADED_FOLDER = "_tallyhouse/loaded";

const jobKey = (table: TableAddress, jobId: string): string => tableKey(table, `${ENDED_FOLDER}/${jobId}.json`);
const digestKey = (table: TableAddress, digest: string): string =>
  tableKey(table, `${LOADED_FOLDER}/${hash("sha256", digest)}.json`);

/** Must finish before a commit names the job in `archive`. */
export async function archiveEnding(
  storage: Storage,
  table: TableAddress,
  { loadedDigests = [], ...ending }: Ending,
): Promise<void> {
  await writeEndings(storage, jobKey(table, ending.jobId), [ending]);
  for (const key of loadedDigests.map((digest) => digestKey(table, digest))) {
    const others = (await readEndings(storage, key)).filter(({ jobId }) => jobId !== ending.jobId);
    await writeEndings(storage, key, [...others, ending].slice(-LOADS_PER_DIGEST));
  }
}

/** Archives in `heir` the loads of a dropped table. They count there from the first commit that has `archive`. */
export async function inheritEndings(
  storage: Storage,
  dropped: TableAddress,
  { endings }: Snapshot,
  heir: TableAddress,
): Promise<void> {
  for (const folder of [ENDED_FOLDER, LOADED_FOLDER]) {
    for await (const { key } of storage.list(tableKey(dropped, folder))) {
      await writeEndings(storage, tableKey(heir, `${folder}/${posix.basename(key)}`), await readEndings(storage, key));
    }
  }
  for (const ending of endings) if (ending.loadedDigests?.length) await archiveEnding(storage, heir, ending);
}

/** `snapshot.ended`, for a job of any age. */
export async function findEnding(
  storage: Storage,
  table: TableAddress,
  snapshot: Snapshot,
  jobId: string,
): Promise<Ending | undefined> {
  const recent = snapshot.ended(jobId);
  return recent || !snapshot.hasArchive ? recent : (await readEndings(storage, jobKey(table, jobId)))[0];
}

/** `snapshot.loadedBy`, for a job of any age. */
export async function findLoader(
  storage: Storage,
  table: TableAddress,
  snapshot: Snapshot,
  digest: string,
): Promise<string | undefined> {
  const recent = snapshot.loadedBy(digest);
  if (recent || !snapshot.hasArchive) return recent;
  return (await readEndings(storage, digestKey(table, digest))).findLast((ending) => hasRows(snapshot, ending))?.jobId;
}

function writeEndings(storage: Storage, key: string, endings: Ending[]): Promise<void> {
  return writeOwnFile(storage, key, { endings });
}

async function readEndings(storage: Storage, key: string): Promise<Ending[]> {
  return (await readOwnFile<{ endings: Ending[] }>(storage, key))?.endings ?? [];
}
