import type { Stores } from "../../catalog/stores.js";
import { closureSideFile, NO_BASES, rejectSideFile } from "../../rejects/files.js";
import { nextNumber, stateStamp, supersede } from "../../rejects/superseding.js";
import { combined, Conflict, totalRows, type Change, type Receipt } from "../../tables/change.js";
import { commit } from "../../tables/commit.js";
import type { Snapshot } from "../../tables/snapshot.js";
import { definitionFor } from "../pipeline/definition.js";
import { receiptFor, type Conclusion } from "../receipt.js";
import { replacing } from "../rewrites/replace.js";
import { fileStatuses } from "./file-statuses.js";
import { columnsWritten } from "./finish.js";
import type { BatchPlan } from "./plan.js";
import { basesOf } from "./positions.js";
import { tallyOfSplits, type SplitResult } from "./split-result.js";

/**
 * Ends the attempt in one commit: its rejects, its counts and, only if it has completed, its rows. Throws `Conflict`
 * if the table has changed in a way that calls for a new plan, and `AttemptEnded` if another process came first.
 */
export async function commitBatch(
  stores: Stores,
  plan: BatchPlan,
  results: SplitResult[],
  conclusion: Conclusion,
): Promise<Receipt> {
  const completed = conclusion.state === "completed";
  const add = completed ? results.flatMap(({ files }) => files) : [];
  const read = tallyOfSplits(results);
  const tally = { ...read, numRowsPersisted: totalRows(add) };
  const files = fileStatuses(plan, results, conclusion);
  const loadedDigests = plan.inputs.flatMap(({ digest }, index) =>
    digest && files[index]!.status.startsWith("loaded") ? [digest] : [],
  );
  const receipt = { ...receiptFor(plan, conclusion, tally, files), loadedDigests };

  const replace = completed && plan.replacement && replacing({ stores, table: plan.table }, plan.replacement);
  await commit(stores, plan.table, async (snapshot) => {
    if (plan.skipLoadedFiles && loadedDigests.some((digest) => snapshot.loadedBy(digest))) {
      throw new Conflict("Another job has meanwhile loaded one of the files.");
    }
    const write: Change = {
      operation: "WRITE",
      by: { jobId: plan.jobId, attempt: plan.attempt, tally },
      receipt,
      add,
      definition:
        add.length > 0 ? definitionFor(plan.recipe, columnsWritten(plan, results), snapshot.definition) : undefined,
      ...rejectChanges(plan, results, snapshot, completed),
    };
    return replace ? combined(write, await replace(snapshot)) : write;
  });
  return receipt;
}

function rejectChanges(
  { jobId, replay }: BatchPlan,
  results: SplitResult[],
  snapshot: Snapshot,
  completed: boolean,
): Pick<Change, "addSide" | "removeSide" | "marks"> {
  if (replay) {
    const { ownerId, stamp } = replay;
    if (completed && stateStamp(snapshot, ownerId) !== stamp)
      throw new Conflict("Some of the rejects have meanwhile been resolved or dismissed.");
    const rejects = results
      .flatMap((result) => result.rejects)
      .map((file) => rejectSideFile(jobId, ownerId, file, NO_BASES));
    const resolved = completed ? results.flatMap((result) => result.resolved) : [];
    const closures = resolved.map((file) => closureSideFile(ownerId, { ...file, state: "resolved", by: jobId }));
    return { addSide: [...rejects, ...closures], removeSide: snapshot.sideFiles(jobId, "rejects") };
  }
  const first = nextNumber(snapshot, jobId);
  const bases = basesOf(results).map((each) => ({ ...each, number: first + each.number }));
  return {
    addSide: results.flatMap(({ rejects }, index) =>
      rejects.map((file) => rejectSideFile(jobId, jobId, file, bases[index]!)),
    ),
    // This attempt has read the source afresh, so the rejects of earlier ones no longer stand for any record.
    marks: results.length > 0 || completed ? supersede(snapshot, jobId) : {},
  };
}
