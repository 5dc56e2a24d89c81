import type { Schemas } from "../../contract/schemas.js";
import type { Tally } from "../../contract/tally.js";
import type { Attempt } from "../../ingest/batch/plan.js";
import type { TableRef } from "../../tables/paths.js";

/** A job's state. It is small, and is read and written whole. Once an attempt has ended, its table's log is the truth. */
export interface JobRecord {
  id: string;
  type: Schemas["JobType"];
  table: TableRef;
  connectionName?: string;
  replayOf?: string;
  /** Its rejects are copied to targets, and this is why one of them is behind. */
  forwards?: boolean;
  targetProblem?: string;
  /** A few words that a search can find the job by. */
  sourceLabel: string;

  /** Counts restarts, from 1. An attempt ends in one receipt. */
  attempt: number;
  /** Counts how often this attempt has been planned afresh because its table changed under it, from 0. */
  round: number;
  /** The table's version when this attempt was first planned. */
  tableVersion?: number;

  executionStatus: Schemas["ExecutionStatus"];
  desiredExecutionStatus: Schemas["DesiredExecutionStatus"];
  phase?: Schemas["Phase"];
  statusMessage?: string;
  health: Schemas["Health"];
  /** What is committed. While a batch runs, its splits' progress stands in for it. */
  tally: Tally;
  /** How many stored bytes the run has to read, once it is planned. */
  plannedBytes?: number;

  createdBy: Schemas["KeyIdentity"];
  createdTimestamp: string;
  startedTimestamp?: string;
  completedTimestamp?: string;
  lastUpdatedTimestamp: string;
}

/** The parts of a job that can be large, and are read only when needed. */
export interface JobDocuments {
  spec: Schemas["JobSpec"];
  resolvedSpec?: Schemas["JobSpec"];
  /** What the job's kind settled when it was posted. Only that kind reads it. */
  given?: unknown;
  files?: Schemas["JobFile"][];
}

export function isActive({ executionStatus }: JobRecord): boolean {
  return executionStatus === "pending" || executionStatus === "running" || executionStatus === "idle";
}

/** Whether the job may yet read or commit without being restarted. */
export function usesConnections(job: JobRecord): boolean {
  return isActive(job) || job.executionStatus === "suspended";
}

/** A target that is behind shows in any health but an error. */
export function healthOf({ health, targetProblem }: JobRecord): Schemas["Health"] {
  return targetProblem && health.status !== "error"
    ? { status: "warn", code: "unable_to_proceed", message: targetProblem }
    : health;
}

/** Names the one go at the job that may make progress now. Work for any other is stale. */
export function runOf(job: JobRecord): string | undefined {
  return isActive(job) ? `${job.attempt}.${job.round}` : undefined;
}

export function attemptOf({ id, attempt, table }: JobRecord): Attempt {
  return { jobId: id, attempt, table };
}

/** The list filters that the job matches. */
export function facetsOf(job: JobRecord): string[] {
  const { type, executionStatus, table, connectionName } = job;
  const filters = {
    type,
    executionStatus,
    healthStatus: healthOf(job).status,
    targetTableName: table.name,
    connectionName,
  };
  return ["all", ...facetsFor(filters)];
}

export function facetsFor(filters: Record<string, string | undefined>): string[] {
  return Object.entries(filters).flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`]));
}
