import { isDeepStrictEqual } from "node:util";
import type { Stores } from "../../catalog/stores.js";
import { counted } from "../../contract/counts.js";
import { reinstate } from "../../rejects/superseding.js";
import { combined, type Receipt } from "../../tables/change.js";
import { deletedFiles, holdsRows, type DeletedFile } from "../../tables/deleted.js";
import { outside } from "../../tables/intervals.js";
import type { TableRef } from "../../tables/paths.js";
import { readSnapshot } from "../../tables/read.js";
import type { Snapshot } from "../../tables/snapshot.js";
import type { TimeRange } from "../../tables/stats.js";
import { ensureTable, locate, requireTable } from "../../tables/tables.js";
import { replaysOf } from "./delete.js";
import { inherit } from "./inherit.js";
import { commitRewrite, type RewriteOrder } from "./order.js";
import { requireNotReplaced } from "./replace.js";
import {
  countSelected,
  rowsByJob,
  selectedRows,
  sieves,
  sumOf,
  withoutDeleted,
  type Selection,
  type Sieve,
  type Sifted,
} from "./sieve.js";

/** Where rows are restored to and, if the name's last table was softly dropped, that table. */
export interface RestoreTarget {
  table: TableRef;
  dropped?: TableRef;
}

/** A drop is final, so a dropped table comes back as a new one with its definition. Throws a 400 or a 409. */
export async function findRestoreTarget(
  stores: Stores,
  project: string,
  name: string,
  range: TimeRange,
): Promise<RestoreTarget> {
  const { exists, dropped } = await locate(stores, project, name);
  const old = dropped && (await readSnapshot(stores, dropped));
  if (old && holdsRows(old) && !exists) {
    requireNotReplaced(old, range);
    await ensureTable(stores, project, old.definition);
  }
  const table = await requireTable(stores, project, name, "target.tableName");
  const snapshot = await readSnapshot(stores, table);
  requireNotReplaced(snapshot, range);
  // A table that has rows or columns of its own is another table, whatever its name.
  const inherits =
    old &&
    holdsRows(old) &&
    !holdsRows(snapshot) &&
    isDeepStrictEqual(snapshot.definition.columns, old.definition.columns);
  return { table, dropped: inherits ? dropped : undefined };
}

/** Brings back softly deleted rows in this range. They leave the deleted ones in the same commit, so only once. */
export async function restoreRange(order: RewriteOrder, range: TimeRange, dropped?: TableRef): Promise<Receipt> {
  if (dropped) await inherit(order, dropped);
  const sieveFor = sieves(order, "keep");
  return commitRewrite(order, async (snapshot) => {
    requireNotReplaced(snapshot, range);
    const restored = await latestDeleted(snapshot, range, sieveFor);
    const keep = restored.flatMap(({ selected }) => selected);
    const removedRows = rowsByJob(restored, -1);
    const change = combined(
      { operation: "RESTORE", touched: [range], keep, removedRows },
      withoutDeleted(restored),
      ...Object.keys(removedRows).map((jobId) => ({ marks: reinstate(snapshot, replaysOf(snapshot, jobId).ownerId) })),
    );
    if (restored.length === 0) return { change, message: "No softly deleted rows are in the interval.", idle: true };
    let left = -selectedRows(restored);
    for (const file of deletedFiles(snapshot)) {
      left += sumOf(await countSelected(order, snapshot.definition, file, { ranges: [range] }));
    }
    const more = ` Left out ${counted(left, "row")} that earlier deletes or undos had removed. Restore again for those.`;
    return { change, message: `Restored ${counted(selectedRows(restored), "row")}.${left > 0 ? more : ""}` };
  });
}

/**
 * For each moment in the range, the rows of the latest delete that emptied it; failing any, those of the latest undo.
 * Rows that went before those have most likely been loaded again since, and would come back as duplicates.
 */
async function latestDeleted(
  snapshot: Snapshot,
  range: TimeRange,
  sieveFor: (selection: Selection) => Sieve,
): Promise<Sifted<DeletedFile>[]> {
  const files = deletedFiles(snapshot);
  const deletions = [...new Map(files.map(({ deletion }) => [deletion.version, deletion])).values()];
  deletions.sort((a, b) => Number(!a.ranges) - Number(!b.ranges) || b.version - a.version);
  let [open, found] = [[range], [] as Sifted<DeletedFile>[]];
  for (const { version, ranges } of deletions) {
    if (!ranges && found.length > 0) break;
    const own = files.filter(({ deletion }) => deletion.version === version);
    const sifted = await sieveFor({ ranges: open })(snapshot.definition, own);
    if (sifted.length > 0) [open, found] = [outside(open, ranges ?? []), found.concat(sifted)];
  }
  return found;
}
