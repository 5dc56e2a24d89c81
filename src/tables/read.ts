import type { Stores } from "../catalog/stores.js";
import { RequestError } from "../contract/errors.js";
import type { Storage } from "../storage/storage.js";
import type { Receipt } from "./change.js";
import { findEnding } from "./endings.js";
import { entriesFrom, readEntry } from "./log.js";
import { readOwnFile, writeOwnFile } from "./own-files.js";
import { tableKey, type TableAddress } from "./paths.js";
import { applyEntry, BEFORE_CREATION, toSnapshot, type Snapshot, type TableState } from "./snapshot.js";

const CACHED_TABLES = 1000;
/** A reader that is this many commits behind looks for a saved state to skip to. */
const FAR_BEHIND = 128;
const SAVED_STATE = "_tallyhouse/snapshot.json";

/** The latest snapshot seen of each table, the least recently used first. */
const caches = new WeakMap<Storage, Map<string, Snapshot>>();

/** Keeps the state for the next read, unless a later one is already kept. */
export function remember(storage: Storage, table: TableAddress, state: TableState): Snapshot {
  const cache = caches.get(storage) ?? new Map<string, Snapshot>();
  caches.set(storage, cache);
  const key = tableKey(table);
  const known = cache.get(key);
  const snapshot = known?.version === state.version ? known : toSnapshot(state);
  cache.delete(key);
  cache.set(key, known && known.version > state.version ? known : snapshot);
  if (cache.size > CACHED_TABLES) cache.delete(cache.keys().next().value!);
  return snapshot;
}

/** Saves a cold reader from replaying the log. Any version will do there, so savers need not take turns. */
export async function saveState(storage: Storage, table: TableAddress, state: TableState): Promise<void> {
  await writeOwnFile(storage, tableKey(table, SAVED_STATE), { state });
}

async function savedState(storage: Storage, table: TableAddress): Promise<TableState> {
  return (await readOwnFile<{ state: TableState }>(storage, tableKey(table, SAVED_STATE)))?.state ?? BEFORE_CREATION;
}

export async function findSnapshot({ storage }: Stores, table: TableAddress): Promise<Snapshot | undefined> {
  const known = caches.get(storage)?.get(tableKey(table));
  let state: TableState = known ? await catchUp(storage, table, known, FAR_BEHIND) : BEFORE_CREATION;
  if (!known || state.version === known.version + FAR_BEHIND) {
    const saved = await savedState(storage, table);
    state = await catchUp(storage, table, saved.version > state.version ? saved : state);
  }
  return state.version < 0 ? undefined : remember(storage, table, state);
}

async function catchUp(storage: Storage, table: TableAddress, from: TableState, most = Infinity): Promise<TableState> {
  let state = from;
  for await (const entry of entriesFrom(storage, table, from.version + 1)) {
    state = applyEntry(state, entry);
    if (state.version === from.version + most) break;
  }
  return state;
}

/** The table with every commit that finished before this call, by any process. It may be a dropped one. */
export async function readSnapshot(stores: Stores, table: TableAddress): Promise<Snapshot> {
  const snapshot = await findSnapshot(stores, table);
  if (snapshot) return snapshot;
  throw new RequestError("ObjectNotFound", `There is no table at ${stores.storage.location(tableKey(table))}.`);
}

/** The whole receipt of the job's latest ended attempt. */
export async function readReceipt(stores: Stores, table: TableAddress, jobId: string): Promise<Receipt | undefined> {
  const ending = await findEnding(stores.storage, table, await readSnapshot(stores, table), jobId);
  return ending && (await readEntry(stores.storage, table, ending.version))?.ledger.receipt;
}
