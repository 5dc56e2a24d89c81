import { setTimeout as sleep } from "node:timers/promises";
import type { Stores } from "../catalog/stores.js";
import { Outage } from "../contract/errors.js";
import { addAction, markActions, metadataAction, stateAction, type Action } from "./actions.js";
import type { Change } from "./change.js";
import { appendEntry, type Entry } from "./log.js";
import type { TableAddress } from "./paths.js";
import { readSnapshot, remember } from "./read.js";
import { checkChange, checkWriter } from "./rules.js";
import { applyEntry, type Snapshot } from "./snapshot.js";

const MAX_TRIES = 200;
const MAX_PAUSE_MS = 100;

/**
 * The one way in which a table changes. `prepare` runs again for each version that the commit tries to follow; it checks
 * the caller's own preconditions, and throws `Conflict` if they no longer hold. Gives the table as of this very commit.
 *
 * After an `Outage` the commit may or may not have happened. Its receipt or its marks tell which.
 */
export async function commit(
  stores: Stores,
  table: TableAddress,
  prepare: (snapshot: Snapshot) => Change | Promise<Change>,
): Promise<Snapshot> {
  for (let tries = 1; tries <= MAX_TRIES; tries++) {
    const snapshot = await readSnapshot(stores, table);
    const change = await prepare(snapshot);
    await checkWriter(stores.storage, table, snapshot, change);
    checkChange(snapshot, change);
    const entry = await appendEntry(stores.storage, table, toEntry(snapshot, change));
    if (entry) return remember(stores.storage, table, applyEntry(snapshot, entry));
    // Writers that collided would collide again if they all came back at once.
    await sleep(Math.random() * Math.min(2 ** tries, MAX_PAUSE_MS));
  }
  throw new Outage(`The table is too busy: other writers came first ${MAX_TRIES} times in a row.`);
}

function toEntry(snapshot: Snapshot, change: Change): Entry {
  const { operation, add = [], keep = [], remove = [], marks = {}, dataChange = true } = change;
  const { by, receipt, addSide, touched, removedRows, archive } = change;
  const timestamp = Math.max(Date.now(), snapshot.timestamp);
  return {
    version: snapshot.version + 1,
    timestamp,
    operation,
    ledger: {
      by,
      receipt,
      touched,
      removedRows,
      archive,
      addSide,
      removeSide: change.removeSide?.map(({ path }) => path),
    },
    actions: [
      ...definitionActions(snapshot, change),
      ...remove.map(({ path }) => ({ remove: { path, deletionTimestamp: timestamp, dataChange } })),
      ...[...keep, ...add].map((file) => addAction(file, dataChange)),
      ...markActions(marks),
      ...stateActions(snapshot, change),
    ],
  };
}

function definitionActions({ identity, definition: current }: Snapshot, { definition }: Change): Action[] {
  const { version } = current;
  if (!definition || JSON.stringify({ ...definition, version }) === JSON.stringify(current)) return [];
  return [metadataAction(identity, { ...definition, version: version + 1 })];
}

function stateActions(snapshot: Snapshot, { cutoff, dropped }: Change): Action[] {
  if (cutoff === undefined && !dropped) return [];
  return [stateAction({ cutoff: Math.max(cutoff ?? 0, snapshot.cutoff), dropped: dropped ?? false })];
}
