import { emptyTally } from "../contract/tally.js";
import type { ReceiptDetails } from "../ingest/receipt.js";
import type { Receipt } from "../tables/change.js";
import type { JobChange } from "./store/jobs.js";
import { isActive, type JobRecord } from "./store/record.js";

// A job's life:  pending -> running -> completed, canceled, or failed, from which a restart leads back to pending.
// A stream also goes between running and idle, and may be suspended, which a restart undoes too.
// Each function here gives the change that makes one of those moves.

const HEALTHY = { health: { status: "ok" }, statusMessage: undefined } as const;

export const QUEUED = {
  ...HEALTHY,
  executionStatus: "pending",
  desiredExecutionStatus: "running",
  phase: "queued",
  round: 0,
} as const;

export const UNBLOCKED = { ...HEALTHY, phase: "loading" } as const;

export function started(job: JobRecord): JobChange | undefined {
  if (job.executionStatus !== "pending") return undefined;
  return {
    record: { executionStatus: "running", phase: "loading", startedTimestamp: new Date().toISOString() },
    notes: [{ healthStatus: "ok", code: "JobStarted", message: "A worker has started the job." }],
  };
}

/** The job waits for something that is away. It rejects nothing and skips nothing. */
export function blocked(job: JobRecord, reason: string): JobChange | undefined {
  if (job.phase === "blocked" && job.statusMessage === reason) return undefined;
  return {
    record: {
      executionStatus: "running",
      phase: "blocked",
      statusMessage: reason,
      health: { status: "warn", code: "lost_connection_to_source", message: reason },
    },
    notes: [{ healthStatus: "warn", code: "JobBlocked", message: `${reason} The job keeps trying.` }],
  };
}

export function replanned(job: JobRecord, reason: string): JobChange {
  return {
    record: { round: job.round + 1, phase: "loading", plannedBytes: undefined },
    notes: [
      {
        healthStatus: "ok",
        code: "JobReplanned",
        message: `${reason} The job starts over, with the table as it is now.`,
      },
    ],
  };
}

/**
 * The job's receipt is about to be committed. Its run gives way to one that only does that, in case whoever asked dies
 * first. A suspended job's attempt has its receipt already, so canceling it takes another.
 */
export function stopping(job: JobRecord, desiredExecutionStatus: "canceled" | "suspended"): JobChange {
  const run = isActive(job) ? { round: job.round + 1 } : { ...QUEUED, attempt: job.attempt + 1 };
  return { record: { ...run, desiredExecutionStatus, phase: "stopping" } };
}

export function restarted(job: JobRecord): JobChange {
  const attempt = job.attempt + 1;
  // What a stream has committed stays in its table, and so in its totals.
  const tally = job.type === "streaming" ? job.tally : emptyTally();
  const note =
    job.executionStatus === "suspended"
      ? { code: "JobResumed", message: "The job was resumed." }
      : { code: "JobRestarted", message: `The job was restarted. This is attempt ${attempt}.` };
  return {
    record: {
      ...QUEUED,
      attempt,
      tally,
      plannedBytes: undefined,
      tableVersion: undefined,
      completedTimestamp: undefined,
    },
    documents: { files: undefined },
    notes: [{ healthStatus: "ok", ...note }],
  };
}

/** A job's final state follows from its receipt alone. */
export function ended({ state, tally, finishedAt, details }: Receipt): JobChange {
  const { health, message, notes, files } = details as ReceiptDetails;
  const desiredExecutionStatus = state === "canceled" || state === "suspended" ? state : "running";
  const completedTimestamp = state === "suspended" ? undefined : finishedAt;
  return {
    record: {
      executionStatus: state,
      desiredExecutionStatus,
      phase: undefined,
      statusMessage: message,
      health,
      tally,
      completedTimestamp,
    },
    documents: { files },
    notes,
  };
}
