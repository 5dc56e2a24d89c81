import pLimit from "p-limit";
import type { Stores } from "../../catalog/stores.js";
import { entriesFrom, type Entry } from "../log.js";
import { readOwnFile, writeOwnFile } from "../own-files.js";
import { tableKey, type TableAddress } from "../paths.js";
import { readSnapshot } from "../read.js";
import type { Snapshot } from "../snapshot.js";

const LIST = "_tallyhouse/removed.json";
const PURGE = "table/purge";
const DELETES_AT_ONCE = 16;

/** A file that a commit has let go of. No later one can bring it back. */
export interface RemovedFile {
  path: string;
  version: number;
  /** In epoch milliseconds. */
  at: number;
  /** It was a data file, and not a side file. */
  data: boolean;
}

/** The removed files that may still be in storage, as of one version. Any such list will do, so savers need not take turns. */
export interface RemovedFiles {
  version: number;
  files: RemovedFile[];
}

/** The marks with which a commit asks that what it removes, and all that was removed before, go at once. */
export function purgeMarks({ version }: Snapshot): Record<string, number> {
  return { [PURGE]: version + 1 };
}

function removedBy({ version, timestamp, actions, ledger }: Entry): RemovedFile[] {
  const moved = new Set([...actions.map(({ add }) => add?.path), ...(ledger.addSide ?? []).map(({ path }) => path)]);
  const data = actions.flatMap(({ remove }) => (remove ? [{ path: remove.path, data: true }] : []));
  const sides = (ledger.removeSide ?? []).map((path) => ({ path, data: false }));
  return [...data, ...sides]
    .filter(({ path }) => !moved.has(path))
    .map((file) => ({ ...file, version, at: timestamp }));
}

async function readList({ storage }: Stores, table: TableAddress): Promise<RemovedFiles> {
  return (await readOwnFile<RemovedFiles>(storage, tableKey(table, LIST))) ?? { version: -1, files: [] };
}

/**
 * Deletes from storage the files that were removed before that time (epoch milliseconds), or that a hard delete wants
 * gone. Gives those that stay, up to the end of the log.
 */
export async function deleteRemoved(stores: Stores, table: TableAddress, before: number): Promise<RemovedFiles> {
  const purged = ((await readSnapshot(stores, table)).marks[PURGE] as number | undefined) ?? -1;
  const saved = await readList(stores, table);
  let { version } = saved;
  const removed = [saved.files];
  for await (const entry of entriesFrom(stores.storage, table, version + 1)) {
    removed.push(removedBy(entry));
    version = entry.version;
  }
  const isDue = (file: RemovedFile): boolean => file.at < before || file.version <= purged;
  const [due, files] = [removed.flat().filter(isDue), removed.flat().filter((file) => !isDue(file))];
  await deleteFiles(stores, table, due);
  if (due.length > 0 || version > saved.version) {
    await writeOwnFile(stores.storage, tableKey(table, LIST), { version, files });
  }
  return { version, files };
}

/** Finishes a hard delete that has been committed. If its process dies first, upkeep does the same. */
export async function purge(stores: Stores, table: TableAddress): Promise<void> {
  await deleteRemoved(stores, table, -Infinity);
}

export async function deleteFiles(
  { storage }: Stores,
  table: TableAddress,
  files: readonly { path: string }[],
): Promise<void> {
  const limit = pLimit(DELETES_AT_ONCE);
  await Promise.all(files.map(({ path }) => limit(() => storage.remove(tableKey(table, path)))));
}
