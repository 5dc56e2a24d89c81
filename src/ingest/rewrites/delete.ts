import { counted } from "../../contract/counts.js";
import { closureFiles, rejectFiles, type ClosureFile } from "../../rejects/files.js";
import { supersedeByUndo } from "../../rejects/superseding.js";
import { combined, totalRows, type Change, type DataFile, type Receipt, type SideFile } from "../../tables/change.js";
import { deletedFiles, deletedSideFile, DROPPED_AT, RESTORABLE_DAYS } from "../../tables/deleted.js";
import type { Snapshot } from "../../tables/snapshot.js";
import { timeRange, type TimeRange } from "../../tables/stats.js";
import { deleteAbandoned } from "../../tables/upkeep/clean-up.js";
import { purge, purgeMarks } from "../../tables/upkeep/removed.js";
import { commitRewrite, type Rewrite, type RewriteOrder } from "./order.js";
import { rowsByJob, selectedRows, sieves, withoutDeleted, withoutRows, type Selection, type Sieve } from "./sieve.js";

type Sieves = Record<"keep" | "discard", (selection: Selection) => Sieve>;

/** Ends the attempt of a delete. A hard one then removes from storage every file that has held its rows. */
async function commitDelete(
  order: RewriteOrder,
  soft: boolean,
  prepare: (snapshot: Snapshot, sieveFor: Sieves) => Promise<Rewrite>,
): Promise<Receipt> {
  const sieveFor = { keep: sieves(order, "keep"), discard: sieves(order, "discard") };
  const receipt = await commitRewrite(order, async (snapshot) => {
    const rewrite = await prepare(snapshot, sieveFor);
    return soft ? rewrite : { ...rewrite, change: combined(rewrite.change, { marks: purgeMarks(snapshot) }) };
  });
  if (!soft) await purge(order.stores, order.table);
  return receipt;
}

/** Removes exactly the rows in these ranges. */
export function deleteRanges(order: RewriteOrder, ranges: TimeRange[], soft: boolean): Promise<Receipt> {
  return commitDelete(order, soft, (snapshot, sieveFor) => deleteRows(order, snapshot, { ranges }, sieveFor, soft));
}

/** Whose rejects this job lists, which for a replay is another job, and the replays that have resolved some of those. */
export function replaysOf(snapshot: Snapshot, jobId: string): { ownerId: string; replays: string[] } {
  const isOwnClosure = ({ kind, details }: SideFile): boolean =>
    kind === "closures" && (details as ClosureFile).by === jobId;
  const ownerId = rejectFiles(snapshot, jobId)[0]?.ownerId ?? snapshot.sides.find(isOwnClosure)?.jobId ?? jobId;
  return { ownerId, replays: [...new Set(closureFiles(snapshot, ownerId).flatMap(({ by }) => by ?? []))] };
}

export interface Undoing {
  jobId: string;
  /** The job, and those of its replays that have loaded anything. */
  withReplays(snapshot: Snapshot): Promise<string[]>;
}

/** Removes the rows of a job and of its replays. Its rejects are superseded; those that a replay resolved are open again. */
export function undoJob(order: RewriteOrder, { jobId, withReplays }: Undoing, soft: boolean): Promise<Receipt> {
  return commitDelete(order, soft, async (snapshot, sieveFor) => {
    const [jobIds, { ownerId }] = [await withReplays(snapshot), replaysOf(snapshot, jobId)];
    const isReplay = ownerId !== jobId;
    // A replay's records live on as open rejects. If its rows could be restored too, they could load twice.
    const { change, message, idle } = await deleteRows(order, snapshot, { jobIds }, sieveFor, soft && !isReplay);
    const resolved = isReplay ? closureFiles(snapshot, ownerId).filter(({ by }) => jobIds.includes(by!)) : [];
    const marks = isReplay ? {} : supersedeByUndo(snapshot, jobId);
    const reopened = resolved.reduce((sum, { count }) => sum + count, 0);
    return {
      // Even a job that loaded no row is undone, so that its files can be loaded again.
      change: combined(change, { removeSide: resolved, marks, removedRows: { [jobId]: 0, ...change.removedRows } }),
      message: reopened > 0 ? `${message} Reopened ${counted(reopened, "reject")}.` : message,
      idle: idle && reopened === 0 && Object.keys(marks).length === 0,
    };
  });
}

/** Rows that are not to be restorable also leave those that were softly deleted before. */
async function deleteRows(
  order: RewriteOrder,
  snapshot: Snapshot,
  selection: Selection,
  sieveFor: Sieves,
  restorable: boolean,
): Promise<Rewrite> {
  const sift = sieveFor[restorable ? "keep" : "discard"](selection);
  const live = await sift(snapshot.definition, snapshot.files);
  const deleted = restorable ? [] : await sift(snapshot.definition, deletedFiles(snapshot));
  const ranges = "ranges" in selection ? selection.ranges : undefined;
  const touched = ranges ?? live.map(({ file }) => timeRange(file));
  const kept = live.flatMap(({ selected }) => selected);
  const addSide = softlyDeleted(order, snapshot, kept, ranges);
  const change = combined({ operation: "DELETE", touched, addSide }, withoutRows(live), withoutDeleted(deleted));

  const [rows, earlier] = [selectedRows(live), selectedRows(deleted)];
  if (rows + earlier === 0) return { change, message: "There are no such rows to delete.", idle: true };
  const more = earlier > 0 ? `, and ${counted(earlier, "row")} that had been softly deleted` : "";
  return { change, message: `Deleted ${counted(rows, "row")}${more}.${restorable ? RESTORABLE : ""}` };
}

const RESTORABLE = ` A restore_data job can bring the data back for ${RESTORABLE_DAYS} days.`;

function softlyDeleted(
  { jobId }: RewriteOrder,
  { version }: Snapshot,
  files: readonly DataFile[],
  ranges?: TimeRange[],
): SideFile[] {
  const deletion = { jobId, version: version + 1, at: Date.now(), ranges };
  return files.map((file) => deletedSideFile(file, deletion));
}

/** From this commit on, the table takes no other job's. A hard drop also removes its rejects and softly deleted rows. */
export async function dropTable(order: RewriteOrder, soft: boolean): Promise<Receipt> {
  const receipt = await commitDelete(order, soft, async (snapshot, sieveFor) => {
    const { files, sides, marks } = snapshot;
    const drop: Change = {
      operation: "DROP TABLE",
      dropped: true,
      remove: files,
      marks: { [DROPPED_AT]: marks[DROPPED_AT] ?? Date.now() },
    };
    const message = `Dropped the table, with ${counted(totalRows(files), "row")}.`;
    if (!soft) return { change: combined(drop, { removeSide: sides }), message };
    const removedRows = rowsByJob(await sieveFor.keep({ ranges: [{}] })(snapshot.definition, files));
    const addSide = softlyDeleted(order, snapshot, files, [{}]);
    return { change: combined(drop, { addSide, removedRows }), message: message + RESTORABLE };
  });
  if (!soft) await deleteAbandoned(order.stores, order.table, Infinity);
  return receipt;
}
