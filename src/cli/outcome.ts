import type { Schemas } from "../client/client.js";
import { counted } from "../contract/counts.js";
import { bad } from "../contract/tally.js";
import { EXIT } from "./exit.js";
import { causeLines, tallyLines } from "./reports.js";
import type { Session } from "./session.js";
import { note, print, progressBar, showProgress } from "./terminal.js";
import { printJson } from "./values.js";

const TOP_CAUSES = 8;
const WORKER_CHECK_MS = 5000;

/** These log entries say what the reject causes say. */
const REJECT_LOG_CODES = ["CannotParseExternalData", "CannotProcessRow"];

/** A job that has ended, with what a person would look up next. */
export type Outcome = Schemas["Job"] & {
  files: Schemas["JobFile"][];
  warnings: Schemas["LogEntry"][];
  rejectCauses: Schemas["RejectCause"][];
};

/** Posts a job and shows its progress until it ends. */
export async function runJob(session: Session, post: () => Promise<Schemas["Job"]>): Promise<Schemas["Job"]> {
  session.isPostingJob = true;
  const { id } = await post().finally(() => (session.isPostingJob = false));
  session.watchedJobId = id;
  const workerCheck = setTimeout(() => void warnIfNoWorker(session).catch(() => {}), WORKER_CHECK_MS);
  let blockedBy: string | undefined;
  try {
    return await session.client.waitForJob(id, {
      onProgress({ overallProgress, totals, phase, health }) {
        if (phase === "blocked" && health.message !== blockedBy) note(`Blocked: ${(blockedBy = health.message)}`);
        showProgress(`${progressBar(overallProgress)}  ${counted(totals.numRowsRead, "record")}  ${phase ?? ""}`);
      },
    });
  } finally {
    clearTimeout(workerCheck);
    session.watchedJobId = undefined;
    showProgress("");
  }
}

async function warnIfNoWorker({ client: { api, projectId }, command }: Session): Promise<void> {
  const { data } = await api.GET("/v1/projects/{projectId}/status", { params: { path: { projectId } } });
  if (data?.workers === 0) note(`The job waits, since no worker is running. Start one with: ${command("worker")}`);
}

export async function readOutcome({ client }: Session, job: Schemas["Job"]): Promise<Outcome> {
  const { api, projectId } = client;
  const path = { projectId, jobId: job.id };
  const params = { path, query: { paginationLimit: 1000 } };
  const [files, logs, summary] = await Promise.all([
    api.GET("/v1/projects/{projectId}/jobs/{jobId}/files", { params }),
    api.GET("/v1/projects/{projectId}/jobs/{jobId}/logs", { params }),
    // The job has run either way: a key that may not read rejects still gets its tally.
    bad(job.totals) > 0
      ? api.GET("/v1/projects/{projectId}/jobs/{jobId}/rejects/summary", { params: { path } }).catch(() => undefined)
      : undefined,
  ]);
  return {
    ...job,
    files: files.data!.values,
    warnings: logs.data!.logs.filter(({ healthStatus }) => healthStatus !== "ok"),
    rejectCauses: summary?.data?.values.toSorted((a, b) => b.count - a.count) ?? [],
  };
}

export async function printOutcome(subject: string, outcome: Outcome, json?: boolean): Promise<void> {
  if (json) return printJson(outcome);
  const { id, executionStatus, statusMessage, health, totals, files, warnings, rejectCauses } = outcome;
  const failure = executionStatus === "completed" ? undefined : (statusMessage ?? health.message);
  const repeated = ["CannotReadFile", ...(rejectCauses.length > 0 ? REJECT_LOG_CODES : [])];
  const remarks = [
    ...files
      .filter(({ status }) => status === "skipped" || status === "partial")
      .map(({ name, status, statusMessage }) => `${name} (${status}): ${statusMessage}`),
    ...warnings
      .filter(({ code, message }) => message !== failure && !repeated.includes(code))
      .map(({ code, message }) => `${code}: ${message}`),
  ];
  const more = rejectCauses.length - TOP_CAUSES;
  await print(
    `${subject}: job ${id} ${executionStatus}`,
    ...(failure ? [failure] : []),
    ...tallyLines(totals, executionStatus === "completed" ? "loaded" : "good, but not loaded"),
    ...(remarks.length > 0 ? ["", ...remarks] : []),
    ...(rejectCauses.length > 0 ? ["", ...causeLines(rejectCauses.slice(0, TOP_CAUSES))] : []),
    ...(more > 0 ? [`and ${counted(more, "more cause")}`] : []),
    "",
  );
}

export function exitCodeOf({ executionStatus, totals }: Schemas["Job"]): number {
  if (executionStatus !== "completed") return EXIT.failed;
  return bad(totals) > 0 ? EXIT.rejects : EXIT.ok;
}
