import type { UseMutationResult, UseQueryResult } from "@tanstack/react-query";
import { useNavigate } from "react-router";
import type { Schemas } from "tallyhouse/client/client";
import { POLL, useRead, useWrite, type Call } from "../session/requests";
import { jobLink } from "../ui/links";
import { isActive, type Job } from "./job";

/** Most jobs are over within a second or two, and their page should not lag behind. */
const EAGER_MS = 250;

export interface JobCall extends Call {
  path: { projectId: string; jobId: string };
}

function pollFor(job: Job | undefined): number {
  if (!job || !isActive(job)) return POLL.calm;
  return Date.now() - Date.parse(job.lastUpdatedTimestamp) < 2000 && job.type !== "streaming" ? EAGER_MS : POLL.live;
}

export function useJob(jobId: string): UseQueryResult<Job> {
  return useRead(
    ["job", jobId],
    ({ api, path, signal }) =>
      api.GET("/v1/projects/{projectId}/jobs/{jobId}", { params: { path: { ...path, jobId } }, signal }),
    { every: pollFor },
  );
}

/** Reads something of a job's: while it runs, and once more whenever its state changes. */
export function useJobPart<T>(
  job: Job,
  key: unknown[],
  read: (call: JobCall) => Promise<{ data?: T }>,
  { every = POLL.live, enabled = true } = {},
): UseQueryResult<T> {
  return useRead(
    ["job", job.id, job.executionStatus, job.completedTimestamp, ...key],
    (call) => read({ ...call, path: { ...call.path, jobId: job.id } }),
    // A stopped stream still falls behind.
    { every: isActive(job) ? every : job.type === "streaming" && POLL.calm, enabled },
  );
}

export function useMetrics(job: Job): UseQueryResult<Schemas["Metrics"]> {
  return useJobPart(job, ["metrics"], ({ api, path, signal }) =>
    api.GET("/v1/projects/{projectId}/jobs/{jobId}/metrics", { params: { path }, signal }),
  );
}

/** Posts a job and opens its page. */
export function useStartJob(spec: () => Schemas["JobSpec"]): UseMutationResult<Job, Error, void> {
  const navigate = useNavigate();
  return useWrite(
    ({ api, path }) => api.POST("/v1/projects/{projectId}/jobs", { params: { path }, body: spec() }),
    ({ id }) => navigate(jobLink(id)),
  );
}

export function useStatusChange(
  { id: jobId }: Job,
  body: Schemas["StatusChange"],
): UseMutationResult<Schemas["JobStatus"], Error, void> {
  return useWrite(({ api, path }) =>
    api.POST("/v1/projects/{projectId}/jobs/{jobId}/status", { params: { path: { ...path, jobId } }, body }),
  );
}
