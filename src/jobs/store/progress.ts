import type { Stores } from "../../catalog/stores.js";
import type { Schemas } from "../../contract/schemas.js";
import { sumTallies, type Tally } from "../../contract/tally.js";
import { findJob, pack, runIfUnchanged, unpack } from "./jobs.js";
import { progressKey, ratesKey, workKey } from "./keys.js";
import { isActive, runOf, type JobRecord } from "./record.js";

const RATE_SAMPLES = 120;
const RATE_WINDOW_MS = 5000;

/** How far one split has got. It is set, never added to, so a split that runs twice counts once. */
export interface SplitProgress {
  tally: Tally;
  storedBytes: number;
  done: boolean;
}

/** Keeps what a split has staged so far, and gives every split's progress: or undefined if the run has ended. */
export async function saveProgress(
  stores: Stores,
  job: JobRecord,
  split: number,
  progress: SplitProgress,
  result: unknown,
): Promise<SplitProgress[] | undefined> {
  const others = await readProgress(stores, job.id);
  // A slower copy of a split that has finished must not take its result back.
  if (others.get(split)?.done) return [...others.values()];
  const { numRowsRead } = sumTallies([...others.set(split, progress).values()].map(({ tally }) => tally));
  const [set, name] = progress.done ? ["HSETNX", `done ${split}`] : ["HSET", `partial ${split}`];
  const saved = await runIfUnchanged(stores, job.id, "run", runOf(job)!, [
    [set, workKey(job.id), name, pack(result)],
    [set, progressKey(job.id), name, pack(progress)],
    ...rateCommands(job.id, numRowsRead),
  ]);
  return saved ? [...(await readProgress(stores, job.id)).values()] : undefined;
}

/** Notes that the job has read this many records by now. */
export function rateCommands(id: string, recordsRead: number): string[][] {
  return [
    ["RPUSH", ratesKey(id), `${Date.now()},${recordsRead}`],
    ["LTRIM", ratesKey(id), String(-RATE_SAMPLES), "-1"],
  ];
}

/** By split: what it ended with, or else how far it is. */
function bySplit<T>(entries: Record<string, string>): Map<number, T> {
  const found = new Map<number, T>();
  for (const state of ["partial ", "done "]) {
    for (const [name, text] of Object.entries(entries))
      if (name.startsWith(state)) found.set(Number(name.slice(state.length)), unpack<T>(text));
  }
  return found;
}

export async function readProgress({ redis }: Stores, id: string): Promise<Map<number, SplitProgress>> {
  return bySplit(await redis.hgetall(progressKey(id)));
}

/** The current run's plan and each split's result, read at one instant. */
export async function readWork<Plan, Result>(
  { redis }: Stores,
  id: string,
): Promise<{ plan?: Plan; results: Map<number, Result> }> {
  const entries = await redis.hgetall(workKey(id));
  return { plan: unpack<Plan>(entries.plan), results: bySplit(entries) };
}

export async function readPlan<Plan>({ redis }: Stores, id: string): Promise<Plan | undefined> {
  return unpack<Plan>(await redis.hget(workKey(id), "plan"));
}

/** The job's totals and how far it is, from 0 to 1. They are provisional while a batch runs. */
export async function liveTotals(stores: Stores, job: JobRecord): Promise<{ tally: Tally; progress: number }> {
  if (!isActive(job) || job.plannedBytes === undefined)
    return { tally: job.tally, progress: job.executionStatus === "completed" ? 1 : 0 };
  const splits = [...(await readProgress(stores, job.id)).values()];
  // The run may have ended, and taken its progress with it, since `job` was read.
  if (splits.length === 0) return { tally: ((await findJob(stores, job.id)) ?? job).tally, progress: 0 };
  const read = splits.reduce((sum, { storedBytes }) => sum + storedBytes, 0);
  return {
    tally: { ...sumTallies(splits.map(({ tally }) => tally)), numRowsPersisted: 0 },
    progress: Math.min(0.99, read / (job.plannedBytes || 1)),
  };
}

/** Records a second: over the last few seconds of an active job, or over the whole of one that has ended. */
export async function readRates({ redis }: Stores, job: JobRecord): Promise<NonNullable<Schemas["Metrics"]["rates"]>> {
  const started = Date.parse(job.startedTimestamp ?? job.createdTimestamp);
  const stored = (await redis.lrange(ratesKey(job.id), 0, -1)).map(
    (text) => text.split(",").map(Number) as [number, number],
  );
  const ended =
    job.completedTimestamp === undefined
      ? []
      : [[Date.parse(job.completedTimestamp), job.tally.numRowsRead] as [number, number]];
  const recent = stored.filter(([at]) => at >= started);
  const whole = recent.length < RATE_SAMPLES && job.type !== "streaming";
  const samples = [...(whole ? [[started, 0] as [number, number]] : []), ...(recent.length > 0 ? recent : ended)];

  const rateAt = (now: number, read: number, window: number): number => {
    const [at, before] = samples.findLast(([time]) => time <= now - window) ?? samples[0] ?? [now, read];
    return Math.round((Math.max(0, read - before) * 1000) / Math.max(1, now - at));
  };
  const history = samples
    .slice(1)
    .map(([at, read]) => ({ timestamp: new Date(at).toISOString(), recordsPerSecond: rateAt(at, read, 250) }));
  const [end] = ended;
  const current = isActive(job) ? rateAt(Date.now(), samples.at(-1)?.[1] ?? 0, RATE_WINDOW_MS) : 0;
  return {
    recordsPerSecond:
      end && job.type !== "streaming" ? Math.round((end[1] * 1000) / Math.max(1, end[0] - started)) : current,
    history,
  };
}
