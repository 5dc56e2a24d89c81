import type { Stored } from "./stored.js";
import { fateOf, idsOf, quantityOf, type Input } from "./workload.js";

/** A job as the API shows it once it has ended. A replay has no input of its own. */
export interface Reported {
  id: string;
  executionStatus: string;
  totals: Record<string, number>;
  input?: Input;
}

/**
 * Holds a table to all the jobs that were posted for it, and gives what is wrong. Each id of a completed job is in
 * exactly one place, the one that its record calls for; no other id is anywhere; and every count agrees.
 */
export function check(stored: Stored, jobs: Reported[]): string[] {
  const places = placesOfIds(stored, jobs);
  const problems = jobs.flatMap((job) => [...checkCounts(stored, job), ...checkPositions(stored, job)]);
  for (const { input, executionStatus } of jobs) {
    if (!input || executionStatus !== "completed") continue;
    for (const id of idsOf(input)) {
      const found = (places.get(id) ?? []).sort().join(" and ");
      const allowed = ALLOWED[fateOf(id)];
      if (!allowed.includes(found)) problems.push(`Record ${id} is ${found || "lost"}.`);
      places.delete(id);
    }
  }
  for (const [id, found] of places) problems.push(`Record ${id} of no completed job is ${found.join(" and ")}.`);
  for (const { id, qty } of stored.rows) if (qty !== quantityOf(id)) problems.push(`Record ${id} has changed.`);
  return problems;
}

const ALLOWED = {
  loaded: ["loaded"],
  filtered: [""],
  broken: ["open", "dismissed"],
  mendable: ["open", "dismissed", "replayed and resolved"],
};

function placesOfIds({ rows, rejects, closures }: Stored, jobs: Reported[]): Map<number, string[]> {
  const places = new Map<number, string[]>();
  const add = (id: number, ...found: string[]) => places.set(id, [...(places.get(id) ?? []), ...found]);
  const loads = new Map(jobs.filter(({ input }) => input).map((job) => [job.id, job.executionStatus]));
  const states = new Map<string, string[]>();
  for (const { job, number, state } of closures)
    states.set(`${job}.${number}`, [...(states.get(`${job}.${number}`) ?? []), state]);

  for (const { id, job } of rows) add(id, loads.has(job) ? "loaded" : "replayed");
  for (const { id, job, number } of rejects)
    if (loads.get(job) === "completed") add(id, ...(states.get(`${job}.${number}`) ?? ["open"]));
  return places;
}

function checkCounts({ rows, rejects, receipts }: Stored, { id, executionStatus, totals, input }: Reported): string[] {
  const own = receipts.filter(({ jobId }) => jobId === id);
  const { state, tally = {} } = own.at(-1) ?? {};
  const { filteredBy: _, ...committed } = tally as Record<string, number>;
  const persisted = rows.filter(({ job }) => job === id).length;
  const completed = executionStatus === "completed";
  const pairs: Record<string, [unknown, unknown]> = {
    "the number of receipts": [own.length, new Set(own.map(({ attempt }) => attempt)).size],
    "the status": [executionStatus, state],
    "the tally": [Object.entries(totals).sort().join(), Object.entries(committed).sort().join()],
    "the count of rows": [totals.numRowsPersisted, persisted],
    "the count of accepted records": [completed ? totals.numRowsProcessed : 0, persisted],
    "the count of rejects": [totals.numRowsSkippedByError, rejects.filter(({ job }) => job === id).length],
    "the sum of outcomes": [sumOfOutcomes(totals), totals.numRowsRead],
  };
  if (completed && input) pairs["the count of records"] = [totals.numRowsRead, input.count];
  return Object.entries(pairs)
    .filter(([, [reported, found]]) => reported !== found)
    .map(([what, [reported, found]]) => `Job ${id}: ${what} is ${reported}, and should be ${found}.`);
}

export function sumOfOutcomes(totals: Record<string, number>): number {
  const outcomes = ["Processed", "ProcessedWithWarning", "SkippedByError", "SkippedByFilter"];
  return outcomes.reduce((sum, outcome) => sum + totals[`numRows${outcome}`]!, 0);
}

function checkPositions({ rejects }: Stored, { id: jobId, input }: Reported): string[] {
  return rejects
    .filter(({ job, id, recordNumber }) => input && job === jobId && recordNumber !== id - input.from + 1)
    .map(({ id, recordNumber }) => `Record ${id} was kept as number ${recordNumber} of its file.`);
}
