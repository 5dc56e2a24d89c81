import type { UseQueryResult } from "@tanstack/react-query";
import type { RejectFilters, Schemas } from "tallyhouse/client/client";
import { readsRecords, type Job } from "../jobs/job";
import { useJobPart } from "../jobs/requests";
import { POLL } from "../session/requests";
import { useRefusal } from "../session/session";

/** Reading rejects scans their files, so a running job's are not read every second. */
function useRejectOptions(job: Job): { every: number; enabled: boolean } {
  return { every: POLL.calm, enabled: useRefusal(["ReadRejects"]) === undefined && readsRecords(job) };
}

export function useCauses(job: Job): UseQueryResult<Schemas["RejectSummary"]> {
  return useJobPart(
    job,
    ["causes"],
    ({ api, path, signal }) =>
      api.GET("/v1/projects/{projectId}/jobs/{jobId}/rejects/summary", { params: { path }, signal }),
    useRejectOptions(job),
  );
}

export function useRejects(
  job: Job,
  query: RejectFilters & { cursor?: string },
): UseQueryResult<Schemas["RejectList"]> {
  return useJobPart(
    job,
    ["rejects", query],
    ({ api, path, signal }) =>
      api.GET("/v1/projects/{projectId}/jobs/{jobId}/rejects", { params: { path, query }, signal }),
    useRejectOptions(job),
  );
}
