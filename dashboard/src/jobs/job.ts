import { hasEnded, type Schemas } from "tallyhouse/client/client";
import { counted } from "tallyhouse/contract/counts";
import { loadingSpec } from "../specs/spec";

export type Job = Schemas["Job"];

export const JOB_TYPES: Record<Job["type"], string> = {
  batch: "Batch",
  streaming: "Stream",
  sql: "SQL",
  delete_data: "Delete",
  drop_table: "Drop",
  restore_data: "Restore",
};

export function kindOf(job: Job): string {
  if (job.replayOf) return "Replay";
  return job.jobId ? "Undo" : JOB_TYPES[job.type];
}

export function tableOf(job: Job): string {
  return job.target!.tableName;
}

export function isActive(job: Job): boolean {
  return !hasEnded(job) && job.executionStatus !== "suspended";
}

/** Whether the job reads records, and so has a tally and perhaps rejects. */
export function readsRecords({ type }: Job): boolean {
  return type === "batch" || type === "streaming" || type === "sql";
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}

export function elapsedMs({ startedTimestamp, completedTimestamp }: Job): number | undefined {
  if (!startedTimestamp) return undefined;
  return (completedTimestamp ? Date.parse(completedTimestamp) : Date.now()) - Date.parse(startedTimestamp);
}

/** What the job works on, in a few words. */
export function subjectOf(job: Job): string {
  const source = job.source ?? loadingSpec(job.resolvedSpec)?.source;
  if (source) return sourceLabel(source);
  if (job.type === "sql") return job.query!.slice(0, 500);
  if (job.jobId) return `rows of job ${shortId(job.jobId)}`;
  if (job.type === "drop_table") return "the whole table";
  return job.interval ?? job.target?.intervals?.join(", ") ?? "all rows";
}

export function sourceLabel(source: Schemas["Source"]): string {
  switch (source.type) {
    case "uploaded":
      return source.fileList.length === 1 ? source.fileList[0]! : counted(source.fileList.length, "file");
    case "inline":
      return "inline data";
    case "table":
      return `table ${source.tableName}`;
    case "rejects":
      return `rejects of job ${shortId(source.jobId)}`;
    default:
      return source.connectionName;
  }
}
