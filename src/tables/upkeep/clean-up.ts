import type { Stores } from "../../catalog/stores.js";
import type { Change } from "../change.js";
import { commit } from "../commit.js";
import { deletedFiles, DROPPED_AT } from "../deleted.js";
import { LOG_FOLDER, stagedAt, tableKey, type TableAddress } from "../paths.js";
import { readSnapshot } from "../read.js";
import { livePaths, type Snapshot } from "../snapshot.js";
import { deleteFiles, deleteRemoved } from "./removed.js";

function commitToAny(stores: Stores, table: TableAddress, prepare: (at: Snapshot) => Change): Promise<Snapshot> {
  return commit(stores, table, (snapshot) => ({ ...prepare(snapshot), dropped: snapshot.dropped || undefined }));
}

/** Lets go of the rows that were softly deleted before that time, and of all that a table dropped before it has kept. */
export async function expireDeleted(stores: Stores, table: TableAddress, before: number): Promise<void> {
  const expired = (snapshot: Snapshot): readonly { path: string }[] =>
    snapshot.dropped && (snapshot.marks[DROPPED_AT] as number) < before
      ? snapshot.sides
      : deletedFiles(snapshot).filter(({ deletion }) => deletion.at < before);
  if (expired(await readSnapshot(stores, table)).length === 0) return;
  await commitToAny(stores, table, (snapshot) => ({ operation: "EXPIRE", removeSide: expired(snapshot) }));
}

/**
 * Deletes the files that were staged before that time (epoch milliseconds) and never committed. A cut-off is committed
 * first: a writer that still holds such a file has either committed it by then, or never can.
 */
export async function deleteAbandoned(stores: Stores, table: TableAddress, before: number): Promise<void> {
  const unknownTo = async (snapshot: Snapshot, files: { path: string }[]): Promise<{ path: string }[]> => {
    const known = livePaths(snapshot);
    // Read after the snapshot, so it has every file that the snapshot no longer has. A query may be reading those.
    for (const { path } of (await deleteRemoved(stores, table, -Infinity)).files) known.add(path);
    return files.filter(({ path }) => !known.has(path));
  };
  const old = (await storedFiles(stores, table)).filter(({ path }) => (stagedAt(path) ?? Infinity) < before);
  const abandoned = await unknownTo(await readSnapshot(stores, table), old);
  if (abandoned.length === 0) return;
  const cutoff = abandoned.reduce((latest, { path }) => Math.max(latest, stagedAt(path)!), 0) + 1;
  const fenced = await commitToAny(stores, table, () => ({ operation: "CLEAN UP", cutoff }));
  await deleteFiles(stores, table, await unknownTo(fenced, abandoned));
}

/** Everything in the table but its log, which can be long. */
async function storedFiles({ storage }: Stores, table: TableAddress): Promise<{ path: string }[]> {
  const root = tableKey(table);
  const folders = (await storage.folders(root)).filter((name) => name !== LOG_FOLDER);
  const files = [];
  for (const folder of [root, ...folders.map((name) => tableKey(table, name))]) {
    for await (const { key } of storage.list(folder)) files.push({ path: key.slice(root.length + 1) });
  }
  return files;
}
