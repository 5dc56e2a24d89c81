import { hasEnded } from "tallyhouse/client/client";
import type { Job } from "./job";

/** How to draw a job's tally. Only a stream keeps what it accepted before it failed or was canceled. */
export function barOf(job: Job): { totals: Job["totals"]; progress: number; isVoid: boolean } {
  const isStream = job.type === "streaming";
  return {
    totals: job.totals,
    progress: isStream || hasEnded(job) ? 1 : job.overallProgress,
    isVoid: !isStream && hasEnded(job) && job.executionStatus !== "completed",
  };
}
