import { isDeepStrictEqual } from "node:util";
import type { Stores } from "../../catalog/stores.js";
import { counted } from "../../contract/counts.js";
import type { Schemas } from "../../contract/schemas.js";
import { bad } from "../../contract/tally.js";
import type { Progress } from "../../ingest/stream/ledger.js";
import type { Report } from "../../ingest/stream/load-stream.js";
import { runIfUnchanged, updateRun, type JobChange } from "../store/jobs.js";
import { rateCommands } from "../store/progress.js";
import { runOf, type JobRecord } from "../store/record.js";
import { lagCommand } from "./lag.js";

const WARN_FOR_MS = 15 * 60_000;

/** Copies a run's reports into its job's record. An idle stream writes nothing. */
export function reporter(stores: Stores, job: JobRecord): (report: Report) => Promise<void> {
  return async (report) => {
    if (!(await updateRun(stores, job, (current) => changeFor(current, report)))) return;
    const commands = [
      ...rateCommands(job.id, report.progress.tally.numRowsRead),
      lagCommand(job.id, report.partitions),
    ];
    await runIfUnchanged(stores, job.id, "run", runOf(job)!, commands);
  };
}

function changeFor(job: JobRecord, { progress, idle, notes }: Report): JobChange | undefined {
  const record = {
    executionStatus: idle ? ("idle" as const) : ("running" as const),
    phase: idle ? undefined : ("loading" as const),
    statusMessage: undefined,
    health: healthOf(progress),
    tally: progress.tally,
  };
  const isNews = (name: string): boolean =>
    !isDeepStrictEqual(record[name as keyof typeof record], job[name as keyof typeof record]);
  if (notes.length === 0 && !Object.keys(record).some(isNews)) return undefined;
  const recovered = { healthStatus: "ok" as const, code: "JobUnblocked", message: "The job is reading again." };
  return { record, notes: job.phase === "blocked" ? [recovered, ...notes] : notes };
}

function healthOf({ tally, lastBadAt = 0 }: Progress): Schemas["Health"] {
  if (Date.now() - lastBadAt > WARN_FOR_MS) return { status: "ok" };
  const message = `${counted(bad(tally), "record")} went wrong, the latest at ${new Date(lastBadAt).toISOString()}.`;
  return { status: "warn", code: "invalid_rows_found", message };
}
