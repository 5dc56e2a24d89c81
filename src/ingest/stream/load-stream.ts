import type { Stores } from "../../catalog/stores.js";
import type { Schemas } from "../../contract/schemas.js";
import type { Sample } from "../../formats/format.js";
import type { Stream } from "../../sources/streams/stream.js";
import type { Receipt } from "../../tables/change.js";
import { readSnapshot } from "../../tables/read.js";
import type { Note } from "../report/notes.js";
import { checkLoadSpec } from "../spec/check.js";
import { commitStaged, standingAt, type Standing, type StreamAttempt } from "./commits.js";
import { gather } from "./gather.js";
import { hasBegun, requireUnmoved, type Progress } from "./ledger.js";
import { planLoading, type Resolution } from "./loader.js";
import { Narrator } from "./narrator.js";
import { openReader, timeFiltersOf } from "./spec.js";
import { nothingStaged, stageChunks } from "./stage.js";

/** What a run says after each commit, and each time that it has waited in vain. */
export interface Report {
  progress: Progress;
  idle: boolean;
  partitions: Schemas["PartitionPosition"][];
  notes: Note[];
}

export interface StreamWatch {
  signal: AbortSignal;
  /** What an earlier run of this spec has sampled. */
  sample?: Sample;
  onResolved(resolution: Resolution): Promise<void>;
  onReport(report: Report): Promise<void>;
}

/** Loads until a limit ends the attempt. Every other way out is a throw, and the next run goes on from the last commit. */
export async function loadStream(
  stores: Stores,
  attempt: StreamAttempt,
  stream: Stream,
  watch: StreamWatch,
): Promise<Receipt> {
  const { table, spec } = attempt;
  let standing = await begin(stores, attempt, stream);
  const reader = await openReader({ stores, project: table.project }, spec);
  const given = { table: standing.snapshot.definition, reader, sample: watch.sample };
  const loadingFor = await planLoading(stores, attempt, given, watch.onResolved);
  const narrator = new Narrator();

  for (const batches = gather(stream, watch.signal); !standing.receipt;) {
    const { value: chunks } = await batches.next();
    const notes: Note[] = [];
    if (chunks.length > 0) {
      const loading = await loadingFor(chunks);
      const allowance = (spec.maxParseExceptions ?? Infinity) - standing.progress.bad;
      const conditions = { allowance, loadTime: Date.now(), timeFilters: timeFiltersOf(spec, Date.now()) };
      const staged = await stageChunks(stores, table, loading, conditions, chunks);
      // One commit: a position saved on its own could outlive the rows it stands for.
      standing = await commitStaged(stores, attempt, standing, staged, loading);
      await stream.release?.(standing.positions);
      notes.push(...narrator.tell(loading, staged));
    } else requireUnmoved(standing.snapshot, await readSnapshot(stores, table), attempt.family);
    notes.push(...narrator.repeats(standing.receipt !== undefined));
    const partitions = await stream.lag(standing.positions);
    await watch.onReport({ progress: standing.progress, idle: chunks.length === 0, partitions, notes });
  }
  return standing.receipt;
}

/** Commits the starting offsets before anything is read, or "latest" would mean a later place after each crash. */
async function begin(stores: Stores, attempt: StreamAttempt, stream: Stream): Promise<Standing> {
  const { jobId, table, spec } = attempt;
  const standing = await standingAt(stores, attempt, await readSnapshot(stores, table));
  checkLoadSpec(spec, standing.snapshot.definition);
  const begun = hasBegun(standing.snapshot, jobId);
  const starts = await stream.start(standing.positions, begun ? "earliest" : (spec.readFromPoint ?? "earliest"));
  await stream.release?.(standing.positions);
  return begun && starts.length === 0 ? standing : commitStaged(stores, attempt, standing, nothingStaged(starts));
}
