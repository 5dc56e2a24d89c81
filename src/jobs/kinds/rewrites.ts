import type { Stores } from "../../catalog/stores.js";
import { badArgument, RequestError } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { deleteRanges, dropTable, replaysOf, undoJob } from "../../ingest/rewrites/delete.js";
import type { RewriteOrder } from "../../ingest/rewrites/order.js";
import { findRestoreTarget, restoreRange, type RestoreTarget } from "../../ingest/rewrites/restore.js";
import { findEnding } from "../../tables/endings.js";
import { currentTable } from "../../tables/heirs.js";
import { readInterval, readIntervals } from "../../tables/intervals.js";
import type { TableRef } from "../../tables/paths.js";
import { readSnapshot } from "../../tables/read.js";
import type { Snapshot } from "../../tables/snapshot.js";
import { locate, requireTable } from "../../tables/tables.js";
import { findJob, readDocuments } from "../store/jobs.js";
import { isActive } from "../store/record.js";
import { cleanUpAfterJobs } from "../upkeep.js";
import type { JobKind, StepContext } from "./kind.js";

// These jobs read no source. Each is one step, which ends in one commit.

const TABLE_NAME = "target.tableName";

async function orderOf<Spec>({ stores, job, signal }: StepContext): Promise<[RewriteOrder, Spec, unknown]> {
  const { spec, given } = await readDocuments(stores, job.id, "spec", "given");
  return [{ stores, signal, table: job.table, jobId: job.id, attempt: job.attempt }, spec as Spec, given];
}

function refuseIntervals({ intervals = [] }: Schemas["JobTarget"], message: string): void {
  if (intervals.length > 0) throw badArgument({ target: "target.intervals", message });
}

export const DELETE_DATA: JobKind<Schemas["DeleteDataJobSpec"]> = {
  async accept(stores, project, { target, deleteAll, jobId }) {
    const ways = [readIntervals(target.intervals).length > 0, deleteAll, jobId !== undefined];
    if (ways.filter(Boolean).length !== 1) {
      throw badArgument({ message: "Say what to delete with exactly one of target.intervals, deleteAll and jobId." });
    }
    const table = await requireTable(stores, project, target.tableName, TABLE_NAME);
    if (jobId !== undefined) await requireUndoable(stores, table, await readSnapshot(stores, table), jobId);
    return { table, sourceLabel: jobId === undefined ? "" : `undo ${jobId}` };
  },

  async run(context) {
    const [order, spec] = await orderOf<Schemas["DeleteDataJobSpec"]>(context);
    const { target, deleteAll, jobId, softDelete = true } = spec;
    const { stores, table } = order;
    const withReplays = async (snapshot: Snapshot): Promise<string[]> => {
      await requireUndoable(stores, table, snapshot, jobId!);
      return [jobId!, ...(await ownReplays(stores, snapshot, jobId!))];
    };
    const receipt =
      jobId === undefined
        ? await deleteRanges(order, deleteAll ? [{}] : readIntervals(target.intervals), softDelete)
        : await undoJob(order, { jobId, withReplays }, softDelete);
    // A failed attempt may have left the same rows in files that were never committed.
    if (!softDelete) await cleanUpAfterJobs(stores, table, 0, order.jobId);
    return receipt;
  },
};

async function requireUndoable(stores: Stores, table: TableRef, snapshot: Snapshot, jobId: string): Promise<void> {
  const refuse = (message: string): never => {
    throw badArgument({ target: "jobId", message });
  };
  if (!/^[\w-]{1,64}$/.test(jobId)) refuse("This is not a job's id.");
  const found = await findJob(stores, jobId);
  const job = found && (await currentTable(stores, found.table)).table.id === table.id ? found : undefined;
  // The table remembers its jobs even if Redis does not. Once it has archived one, it no longer knows its replays.
  if (!job && !snapshot.ended(jobId)) {
    const isOld = await findEnding(stores.storage, table, snapshot, jobId);
    refuse(
      isOld
        ? "The job has expired, and can no longer be undone. Delete an interval instead."
        : `No job "${jobId}" has written to the table "${table.name}".`,
    );
  }
  if (job && !["batch", "streaming", "sql"].includes(job.type)) {
    refuse(`A job of type "${job.type}" cannot be undone. To bring back softly deleted rows, post a restore_data job.`);
  }
  if (snapshot.definition.type === "aggregate") {
    refuse("A job cannot be undone in an aggregate table, whose rows are rolled up. Delete an interval instead.");
  }
  if (job && isActive(job)) {
    throw new RequestError("StateConflict", `The job is ${job.executionStatus}. Stop it before you undo it.`, "jobId");
  }
}

/** All the replays of a job's rejects are its own. Of a replay, only those are that were started from it, at any remove. */
async function ownReplays(stores: Stores, snapshot: Snapshot, jobId: string): Promise<string[]> {
  const { ownerId, replays } = replaysOf(snapshot, jobId);
  if (ownerId === jobId) return replays;
  const own = [];
  for (const replay of replays) {
    let parent: string | undefined = replay;
    do parent = (await findJob(stores, parent))?.replayOf;
    while (parent !== undefined && parent !== jobId);
    if (parent !== undefined) own.push(replay);
  }
  return own;
}

export const DROP_TABLE: JobKind<Schemas["DropTableJobSpec"]> = {
  async accept(stores, project, { target, softDelete = true }) {
    refuseIntervals(target, "A drop takes the whole table. To remove intervals, post a delete_data job.");
    const { exists, dropped } = await locate(stores, project, target.tableName);
    // What a soft drop has kept need not wait out its time.
    const isKept = !exists && !softDelete && dropped && (await readSnapshot(stores, dropped)).sides.length > 0;
    return {
      table: isKept ? dropped : await requireTable(stores, project, target.tableName, TABLE_NAME),
      sourceLabel: "",
    };
  },

  async run(context) {
    const [order, { softDelete = true }] = await orderOf<Schemas["DropTableJobSpec"]>(context);
    return dropTable(order, softDelete);
  },
};

export const RESTORE_DATA: JobKind<Schemas["RestoreDataJobSpec"]> = {
  async accept(stores, project, { target, interval }) {
    refuseIntervals(target, "A restore takes one interval, as the property interval beside target.");
    const given = await findRestoreTarget(stores, project, target.tableName, readInterval(interval, "interval"));
    return { table: given.table, given, sourceLabel: "" };
  },

  async run(context) {
    const [order, { interval }, given] = await orderOf<Schemas["RestoreDataJobSpec"]>(context);
    return restoreRange(order, readInterval(interval, "interval"), (given as RestoreTarget).dropped);
  },
};
