import { counted } from "../../contract/counts.js";
import { closureFiles, rejectFiles, supersede } from "../../rejects/files.js";
import { combined, totalRows, type Change, type DataFile, type Receipt, type SideFile } from "../../tables/change.js";
import { deletedFiles, deletedSideFile, DROPPED_AT, RESTORABLE_DAYS } from "../../tables/deleted.js";
import type { Snapshot } from "../../tables/snapshot.js";
import { timeRange, type TimeRange } from "../../tables/stats.js";
import { deleteAbandoned } from "../../tables/upkeep/clean-up.js";
import { purge, purgeMarks } from "../../tables/upkeep/removed.js";
import { commitRewrite, type Rewrite, type RewriteOrder } from "./order.js";
import { selectedRows, sieve, withoutDeleted, withoutRows, type Selection } from "./sieve.js";

/** Removes exactly the rows in these ranges. */
export async function deleteRanges(order: RewriteOrder, ranges: TimeRange[], soft: boolean): Promise<Receipt> {
  const receipt = await commitRewrite(order, deleting(order, { ranges }, { restorable: soft, purged: !soft }));
  if (!soft) await purge(order.stores, order.table);
  return receipt;
}

/** Whose rejects this job lists, which for a replay is another job, and the replays that have resolved some of those. */
export function replaysOf(snapshot: Snapshot, jobId: string): { ownerId: string; replays: string[] } {
  const ownerId = rejectFiles(snapshot, jobId)[0]?.ownerId ?? jobId;
  return { ownerId, replays: [...new Set(closureFiles(snapshot, ownerId).flatMap(({ by }) => by ?? []))] };
}

export interface Undoing {
  jobId: string;
  /** The job, and those of its replays that have loaded anything. */
  withReplays(snapshot: Snapshot): Promise<string[]>;
}

/** Removes the rows of a job and of its replays. Its rejects are superseded; those that a replay resolved are open again. */
export async function undoJob(order: RewriteOrder, { jobId, withReplays }: Undoing, soft: boolean): Promise<Receipt> {
  const deleters = new Map<string, ReturnType<typeof deleting>>();
  const receipt = await commitRewrite(order, async (snapshot) => {
    const jobIds = await withReplays(snapshot);
    const closures = snapshot.sides.filter(({ kind }) => kind === "closures").map((side) => side.jobId);
    const resolved = [...new Set(closures)]
      .filter((ownerId) => ownerId !== jobId)
      .flatMap((ownerId) => closureFiles(snapshot, ownerId).filter(({ by }) => jobIds.includes(by!)));
    // A replay's records live on as open rejects. If its rows could be restored too, they could load twice.
    const isReplay = resolved.length > 0 || replaysOf(snapshot, jobId).ownerId !== jobId;
    const key = jobIds.join();
    if (!deleters.has(key))
      deleters.set(key, deleting(order, { jobIds }, { restorable: soft && !isReplay, purged: !soft }));

    const { change, message, idle } = await deleters.get(key)!(snapshot);
    const marks = isReplay ? {} : supersede(snapshot, jobId);
    const reopened = resolved.reduce((sum, { count }) => sum + count, 0);
    return {
      // Even a job that loaded no row is undone, so that its files can be loaded again.
      change: combined(change, { removeSide: resolved, marks, removedRows: { [jobId]: 0, ...change.removedRows } }),
      message: reopened > 0 ? `${message} Reopened ${counted(reopened, "reject")}.` : message,
      idle: idle && reopened === 0 && Object.keys(marks).length === 0,
    };
  });
  if (!soft) await purge(order.stores, order.table);
  return receipt;
}

/** Rows that are not to be restorable also leave those that were softly deleted before. */
function deleting(
  order: RewriteOrder,
  selection: Selection,
  { restorable, purged }: { restorable: boolean; purged: boolean },
): (snapshot: Snapshot) => Promise<Rewrite> {
  const sift = sieve(order, selection, restorable ? "keep" : "discard");
  return async (snapshot) => {
    const live = await sift(snapshot.definition, snapshot.files);
    const deleted = restorable ? [] : await sift(snapshot.definition, deletedFiles(snapshot));
    const change = combined(
      {
        operation: "DELETE",
        touched: "ranges" in selection ? selection.ranges : live.map(({ file }) => timeRange(file)),
        addSide: softlyDeleted(
          order,
          snapshot,
          live.flatMap(({ selected }) => selected),
        ),
        marks: purged ? purgeMarks(snapshot) : {},
      },
      withoutRows(live),
      withoutDeleted(deleted),
    );
    const [rows, earlier] = [selectedRows(live), selectedRows(deleted)];
    if (rows + earlier === 0) return { change, message: "There are no such rows to delete.", idle: true };
    const more = earlier > 0 ? `, and ${counted(earlier, "row")} that had been softly deleted` : "";
    return { change, message: `Deleted ${counted(rows, "row")}${more}.${restorable ? RESTORABLE : ""}` };
  };
}

const RESTORABLE = ` A restore_data job can bring the data back for ${RESTORABLE_DAYS} days.`;

function softlyDeleted({ jobId }: RewriteOrder, { version }: Snapshot, files: readonly DataFile[]): SideFile[] {
  const deletion = { jobId, version: version + 1, at: Date.now() };
  return files.map((file) => deletedSideFile(file, deletion));
}

/** From this commit on, the table takes no other job's. A hard drop also removes its rejects and softly deleted rows. */
export async function dropTable(order: RewriteOrder, soft: boolean): Promise<Receipt> {
  const receipt = await commitRewrite(order, async (snapshot) => {
    const { files, sides, marks } = snapshot;
    const drop: Change = {
      operation: "DROP TABLE",
      dropped: true,
      remove: files,
      marks: { [DROPPED_AT]: marks[DROPPED_AT] ?? Date.now() },
    };
    const message = `Dropped the table, with ${counted(totalRows(files), "row")}.`;
    return soft
      ? { change: combined(drop, { addSide: softlyDeleted(order, snapshot, files) }), message: message + RESTORABLE }
      : { change: combined(drop, { removeSide: sides, marks: purgeMarks(snapshot) }), message };
  });
  if (!soft) {
    await purge(order.stores, order.table);
    await deleteAbandoned(order.stores, order.table, Date.now());
  }
  return receipt;
}
