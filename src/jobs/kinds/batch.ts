import { counted } from "../../contract/counts.js";
import type { Stores } from "../../catalog/stores.js";
import { acceptBatch } from "../../ingest/batch/accept.js";
import { commitBatch } from "../../ingest/batch/commit-batch.js";
import { concludeBatch } from "../../ingest/batch/conclusion.js";
import { finishRows } from "../../ingest/batch/finish.js";
import { loadSplit } from "../../ingest/batch/load-split.js";
import { planBatch, type BatchGiven, type BatchPlan, type BatchSpec } from "../../ingest/batch/plan.js";
import { settleSplits } from "../../ingest/batch/settle.js";
import { tallyOfSplits, type SplitResult } from "../../ingest/batch/split-result.js";
import { acceptStatement, type SqlSpec } from "../../ingest/statements/accept.js";
import { finishStatement, planStatement } from "../../ingest/statements/run.js";
import type { Receipt } from "../../tables/change.js";
import { readSnapshot } from "../../tables/read.js";
import { enqueue } from "../queue.js";
import { UNBLOCKED } from "../states.js";
import { readDocuments, updateRun } from "../store/jobs.js";
import { readPlan, readProgress, readWork, saveProgress, type SplitProgress } from "../store/progress.js";
import type { JobRecord } from "../store/record.js";
import type { JobKind, StepContext } from "./kind.js";

/** Plan, then the splits side by side, then one commit, which falls to whichever split finishes last. */
export const BATCH: JobKind<BatchSpec> = {
  accept: acceptBatch,

  async run(context) {
    const { stores, job, step } = context;
    const plan = (await readPlan<BatchPlan>(stores, job.id)) ?? (await makePlan(context));
    if (!plan) return undefined;
    const progress = await readProgress(stores, job.id);
    const waiting = [...plan.splits.keys()].filter((split) => !progress.get(split)?.done);
    if (waiting.length === 0) return conclude(context, plan, await storedResults(stores, job, plan));
    if (step.split === undefined && plan.splits.length > 1) return void (await enqueue(stores, job, waiting));
    return waiting.includes(step.split ?? 0) ? runSplit(context, plan, step.split ?? 0) : undefined;
  },

  async cutShort(stores, job, conclusion) {
    const plan = await readPlan<BatchPlan>(stores, job.id);
    if (plan?.attempt !== job.attempt) return undefined;
    return commitBatch(stores, plan, await settleSplits(plan, await storedResults(stores, job, plan)), conclusion);
  },
};

/** A statement is lowered to a batch load, and differs only in how it is planned and finished. */
export const SQL: JobKind<SqlSpec> = { ...BATCH, accept: acceptStatement };

/** Of several steps that plan at once, the first to store its plan wins. Undefined if the run has ended. */
async function makePlan({ stores, job, sizing }: StepContext): Promise<BatchPlan | undefined> {
  const { spec, given } = await readDocuments(stores, job.id, "spec", "given");
  const attempt = {
    jobId: job.id,
    attempt: job.attempt,
    table: job.table,
    loadTime: Date.parse(job.startedTimestamp!),
    tableVersion: job.tableVersion ?? (await readSnapshot(stores, job.table)).version,
  };
  const order = { ...attempt, given: given as BatchGiven };
  const { plan, resolved, notes } = await (spec.type === "sql"
    ? planStatement(stores, { ...order, spec }, sizing)
    : planBatch(stores, { ...order, spec: spec as BatchSpec }, sizing));
  const read = plan.inputs.filter(({ skipped }) => skipped === undefined);
  const message = `Reading ${counted(read.length, "input")} in ${counted(plan.splits.length, "split")}.`;
  const stored = await updateRun(stores, job, ({ plannedBytes }) =>
    plannedBytes === undefined
      ? {
          record: {
            ...UNBLOCKED,
            tableVersion: attempt.tableVersion,
            plannedBytes: read.reduce((sum, { size }) => sum + size, 0),
          },
          documents: { resolvedSpec: resolved },
          work: { plan },
          notes: [...notes, { healthStatus: "ok", code: "JobPlanned", message }],
        }
      : undefined,
  );
  return stored ? plan : readPlan<BatchPlan>(stores, job.id);
}

async function runSplit(context: StepContext, plan: BatchPlan, split: number): Promise<Receipt | undefined> {
  const { stores, job, signal } = context;
  const save = async (result: SplitResult): Promise<SplitProgress[] | undefined> => {
    if (job.phase === "blocked")
      await updateRun(stores, job, ({ phase }) => (phase === "blocked" ? { record: UNBLOCKED } : undefined));
    const storedBytes = result.parts.reduce((sum, part) => sum + part.storedBytes, 0);
    return saveProgress(stores, job, split, { tally: tallyOfSplits([result]), storedBytes, done: result.done }, result);
  };
  const result = await loadSplit(stores, plan, plan.splits[split]!, {
    signal,
    onProgress: async (partial) => void (await save(partial)),
  });
  if (plan.splits.length === 1) return conclude(context, plan, [result]);

  const progress = await save(result);
  if (progress?.filter(({ done }) => done).length !== plan.splits.length) return undefined;
  await updateRun(stores, job, () => ({ record: { phase: "committing" } }));
  return conclude(context, plan, await storedResults(stores, job, plan));
}

/** None, if the run that made `plan` has given way to another. */
async function storedResults(stores: Stores, job: JobRecord, plan: BatchPlan): Promise<(SplitResult | undefined)[]> {
  const work = await readWork<BatchPlan, SplitResult>(stores, job.id);
  return plan.splits.map((_, split) => (work.plan?.id === plan.id ? work.results.get(split) : undefined));
}

async function conclude(
  { stores, job, signal }: StepContext,
  plan: BatchPlan,
  results: (SplitResult | undefined)[],
): Promise<Receipt | undefined> {
  if (!results.every((result) => result?.done)) return undefined;
  const settled = await settleSplits(plan, results, (split, hindsight) =>
    loadSplit(stores, plan, split, { signal }, hindsight),
  );
  const finish = job.type === "sql" ? finishStatement : finishRows;
  const last = await finish(stores, { plan, results: settled, conclusion: concludeBatch(plan, settled) }, signal);
  return commitBatch(stores, last.plan, last.results, last.conclusion);
}
