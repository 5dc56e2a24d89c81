import { useState, type ReactNode } from "react";
import { useWrite } from "../session/requests";
import { RejectLimit } from "../specs/reject-limit";
import { Dialog, type Closable } from "../ui/dialog";
import { readsRecords, tableOf, type Job } from "./job";
import { useStartJob, useStatusChange } from "./requests";

type Props = Closable & { job: Job };

export function CancelJob({ job, onClose }: Props): ReactNode {
  const write = useStatusChange(job, { desiredExecutionStatus: "canceled" });
  return (
    <Dialog title="Cancel this job?" confirm="Cancel the job" danger write={write} onClose={onClose}>
      <p>
        {job.type === "streaming"
          ? "The rows that it has loaded stay. A new stream into this table goes on where this one stops."
          : "It will change no row of the table, and cannot be restarted."}
      </p>
    </Dialog>
  );
}

export function SuspendStream({ job, onClose }: Props): ReactNode {
  const write = useStatusChange(job, { desiredExecutionStatus: "suspended" });
  return (
    <Dialog title="Suspend this stream?" confirm="Suspend" write={write} onClose={onClose}>
      <p>It stops at its last commit. You can then edit its spec, and resume from there.</p>
    </Dialog>
  );
}

export function RunAgain({ job, onClose }: Props): ReactNode {
  const [limit, setLimit] = useState(job.maxParseExceptions);
  const maxParseExceptions = limit === job.maxParseExceptions ? undefined : (limit ?? null);
  const write = useStatusChange(job, { desiredExecutionStatus: "running", maxParseExceptions });
  const verb = job.executionStatus === "suspended" ? "Resume" : "Restart";
  return (
    <Dialog title={`${verb} this job?`} confirm={verb} write={write} onClose={onClose}>
      <p>{job.type === "streaming" ? "It goes on from its last commit." : "It starts again from the beginning."}</p>
      {readsRecords(job) && <RejectLimit value={limit} onChange={setLimit} />}
    </Dialog>
  );
}

export function ResetStream({ job, onClose }: Props): ReactNode {
  const write = useWrite(({ api, path }) =>
    api.POST("/v1/projects/{projectId}/jobs/{jobId}/reset", { params: { path: { ...path, jobId: job.id } } }),
  );
  return (
    <Dialog title="Reset this stream's offsets?" confirm="Reset" danger write={write} onClose={onClose}>
      <p>
        {job.health.code === "offset_out_of_range"
          ? "Each partition that lost records moves to its earliest offset. The gap is logged, and never loaded."
          : job.readFromPoint === "latest"
            ? "The stream moves to the end of its topic. Records that it has not yet read are never loaded."
            : "The stream goes back to the start of its topic. Records that are already in the table load again."}
      </p>
    </Dialog>
  );
}

export function UndoJob({ job, onClose }: Props): ReactNode {
  const tableName = tableOf(job);
  const write = useStartJob(() => ({ type: "delete_data", target: { type: "table", tableName }, jobId: job.id }));
  return (
    <Dialog title="Undo this job?" confirm="Remove its rows" danger write={write} onClose={onClose}>
      <p>
        This removes from <strong>{tableName}</strong> the rows that the job and its replays loaded. Other rows stay.
      </p>
    </Dialog>
  );
}
