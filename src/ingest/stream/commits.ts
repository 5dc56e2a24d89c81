import type { Stores } from "../../catalog/stores.js";
import { NO_BASES, rejectSideFile } from "../../rejects/files.js";
import { nextNumber } from "../../rejects/superseding.js";
import { advance, type Positions } from "../../sources/streams/stream.js";
import type { Receipt } from "../../tables/change.js";
import { commit } from "../../tables/commit.js";
import type { Snapshot } from "../../tables/snapshot.js";
import type { Attempt } from "../batch/plan.js";
import { definitionFor } from "../pipeline/definition.js";
import { outputsFor } from "../pipeline/transform.js";
import { receiptFor, type Conclusion } from "../receipt.js";
import { positionMarks, positionsOf, progressMarks, progressOf, requireUnmoved, type Progress } from "./ledger.js";
import { judgeLimits, progressAfter } from "./limits.js";
import type { StreamSpec } from "./spec.js";
import type { Loading, Staged } from "./stage.js";

export interface StreamAttempt extends Attempt {
  spec: StreamSpec;
  family: string;
}

/** Where a run stands, as of its latest commit. */
export interface Standing {
  snapshot: Snapshot;
  positions: Positions;
  progress: Progress;
  /** Set if that commit took the attempt past a limit, and so ended it. */
  receipt?: Receipt;
}

export async function standingAt(stores: Stores, attempt: StreamAttempt, snapshot: Snapshot): Promise<Standing> {
  return {
    snapshot,
    positions: positionsOf(snapshot, attempt.family),
    progress: await progressOf(stores, attempt, snapshot),
  };
}

/** Rows, rejects, counts and positions in one commit. Throws `Conflict` if the table has moved on from `before`. */
export async function commitStaged(
  stores: Stores,
  attempt: StreamAttempt,
  before: Standing,
  staged: Staged,
  loading?: Loading,
): Promise<Standing> {
  const { jobId, table, spec, family } = attempt;
  const { tally, files } = staged;
  const positions = advance(before.positions, staged.chunks);
  const progress = progressAfter(spec, before.progress, tally);
  const conclusion = judgeLimits(spec, progress, staged);
  const receipt = conclusion && receiptFor(attempt, conclusion, progress.tally);
  const columns = loading && outputsFor(loading.transform, loading.fields.fields).map(({ column }) => column);

  const snapshot = await commit(stores, table, (current) => {
    requireUnmoved(before.snapshot, current, family);
    const bases = { ...NO_BASES, number: nextNumber(current, jobId) };
    return {
      operation: "STREAMING UPDATE",
      by: { jobId, attempt: attempt.attempt, tally },
      receipt,
      add: files,
      definition: files.length > 0 ? definitionFor(loading!.transform.recipe, columns!, current.definition) : undefined,
      addSide: staged.rejects.map((file) => rejectSideFile(jobId, jobId, file, bases)),
      marks: { ...positionMarks(family, before.positions, positions), ...progressMarks(progress) },
    };
  });
  return { snapshot, positions, progress, receipt };
}

/** Ends an attempt at whatever it has committed by now. */
export async function commitEnding(stores: Stores, attempt: Attempt, conclusion: Conclusion): Promise<Receipt> {
  let receipt!: Receipt;
  await commit(stores, attempt.table, async (snapshot) => {
    receipt = receiptFor(attempt, conclusion, (await progressOf(stores, attempt, snapshot)).tally);
    return { operation: conclusion.state.toUpperCase(), receipt };
  });
  return receipt;
}
