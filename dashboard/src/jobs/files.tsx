import { useState, type ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { grouped } from "tallyhouse/contract/counts";
import { Failure } from "../ui/failure";
import { Pager } from "../ui/pager";
import { Panel } from "../ui/panel";
import type { Job } from "./job";
import { useJobPart } from "./requests";

const PAGE_SIZE = 20;

const TONES: Record<Schemas["JobFile"]["status"], string> = {
  pending: "",
  loading: "info live",
  loaded: "ok",
  loaded_with_errors: "warn",
  partial: "warn",
  skipped: "",
  failed: "error",
};

export function JobFiles({ job }: { job: Job }): ReactNode {
  const [page, setPage] = useState(0);
  const query = { paginationLimit: PAGE_SIZE, paginationOffset: page * PAGE_SIZE };
  const { data, error } = useJobPart(job, ["files", page], ({ api, path, signal }) =>
    api.GET("/v1/projects/{projectId}/jobs/{jobId}/files", { params: { path, query }, signal }),
  );
  if (!data?.values.length) return <Failure error={error} />;
  return (
    <Panel title="Files">
      <table className="list">
        <thead>
          <tr>
            <th>Name</th>
            <th className="status">Status</th>
            <th className="number minor">Read</th>
            <th className="number minor">Rejected</th>
          </tr>
        </thead>
        <tbody>
          {data.values.map(({ name, status, statusMessage, totals }, at) => (
            <tr key={at}>
              <td>
                <div>{name}</div>
                <small>{statusMessage}</small>
              </td>
              <td>
                <span className={`badge ${TONES[status]}`}>{status.replaceAll("_", " ")}</span>
              </td>
              <td className="number minor">{grouped(totals.numRowsRead)}</td>
              <td className="number minor">{grouped(totals.numRowsSkippedByError)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <Pager
        page={page}
        size={PAGE_SIZE}
        shown={data.values.length}
        hasMore={data.moreResultsAvailable}
        onChange={setPage}
      />
    </Panel>
  );
}
