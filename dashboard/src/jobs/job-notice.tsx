import type { ReactNode } from "react";
import { counted } from "tallyhouse/contract/counts";
import { useCauses } from "../rejects/requests";
import { ButtonLink } from "../ui/button";
import { jobLink } from "../ui/links";
import { Notice } from "../ui/notice";
import { readsRecords, type Job } from "./job";

/** What went wrong, ahead of everything else on a job's page. */
export function JobNotice({ job, isOnRejects }: { job: Job; isOnRejects: boolean }): ReactNode {
  const { executionStatus, health, phase, statusMessage, totals } = job;
  const causes = useCauses(job).data?.values;
  const message = health.message ?? statusMessage;
  const toRejects = totals.numRowsSkippedByError > 0 && !isOnRejects && (
    <ButtonLink to={jobLink(job.id, "rejects")} needs={["ReadRejects"]}>
      See the rejects
    </ButtonLink>
  );

  if (executionStatus === "failed") {
    return (
      <Notice tone="error" title="The job failed" action={toRejects}>
        {message}
      </Notice>
    );
  }
  // A job that removes or restores rows has no tally, so its message is all there is to show.
  if (!readsRecords(job) && executionStatus === "completed") return <Notice tone="ok">{statusMessage}</Notice>;
  if (executionStatus === "completed" && health.status === "ok" && job.skipLoadedFiles && totals.numRowsRead === 0) {
    return <Notice tone="info">Nothing was loaded, because the table already holds every one of these files.</Notice>;
  }
  if (health.status !== "warn") return null;
  if (health.code === "invalid_rows_found") {
    // Health tells how the job ended, and replays may have loaded its rejects since.
    if (totals.numRowsSkippedByError > 0 && causes?.length && causes.every(({ openCount }) => openCount === 0)) {
      return <Notice tone="ok">None of its {counted(totals.numRowsSkippedByError, "reject")} is still open.</Notice>;
    }
  }
  return (
    <Notice tone="warn" title={phase === "blocked" ? "The job is blocked, and keeps trying" : ""} action={toRejects}>
      {message}
    </Notice>
  );
}
