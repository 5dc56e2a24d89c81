import type { ReactNode } from "react";
import type { operations } from "tallyhouse/contract/generated";
import { POLL, useRead } from "../session/requests";
import { Loaded } from "../ui/loaded";
import { Pager } from "../ui/pager";
import { useAddress } from "../ui/use-address";
import { isActive } from "./job";
import { JobRow } from "./job-row";

const PAGE_SIZE = 50;

export type JobFilters = Omit<
  NonNullable<operations["listJobs"]["parameters"]["query"]>,
  "paginationLimit" | "paginationOffset"
>;

export function JobList({ filters, empty }: { filters: JobFilters; empty: ReactNode }): ReactNode {
  const [address, change] = useAddress<{ page?: string }>();
  const page = Math.max(0, Number.parseInt(address.page ?? "") - 1 || 0);
  const query = { ...filters, paginationLimit: PAGE_SIZE, paginationOffset: page * PAGE_SIZE };
  const jobs = useRead(
    ["jobs", query],
    ({ api, path, signal }) => api.GET("/v1/projects/{projectId}/jobs", { params: { path, query }, signal }),
    { every: (list) => (list?.values.some(isActive) ? POLL.live : POLL.calm) },
  );

  return (
    <section className="panel" aria-label="Jobs" aria-busy={jobs.isPlaceholderData}>
      <Loaded from={jobs}>
        {({ values, moreResultsAvailable }) =>
          values.length === 0 && page === 0 ? (
            empty
          ) : (
            <>
              <table className="list jobs">
                <thead>
                  <tr>
                    <th>Table and source</th>
                    <th className="status">Status</th>
                    <th className="bar optional">Tally</th>
                    <th className="number minor">Loaded</th>
                    <th className="number">Rejected</th>
                    <th className="number optional">Records/s</th>
                    <th className="number optional">Took</th>
                    <th className="number minor">Created</th>
                  </tr>
                </thead>
                <tbody>
                  {values.map((job) => (
                    <JobRow key={job.id} job={job} />
                  ))}
                </tbody>
              </table>
              <Pager
                page={page}
                size={PAGE_SIZE}
                shown={values.length}
                hasMore={moreResultsAvailable}
                onChange={(next) => change({ page: next > 0 ? String(next + 1) : undefined })}
              />
            </>
          )
        }
      </Loaded>
    </section>
  );
}
