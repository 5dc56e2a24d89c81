import type { ReactNode } from "react";
import type { Job } from "../jobs/job";
import { useWrite } from "../session/requests";
import { Dialog, type Closable } from "../ui/dialog";
import { describeSelection, type Selection } from "./selection";

export function DismissRejects({ job, selection, onClose }: Closable & { job: Job; selection: Selection }): ReactNode {
  const write = useWrite(({ api, path }) =>
    api.POST("/v1/projects/{projectId}/jobs/{jobId}/rejects/dismiss", {
      params: { path: { ...path, jobId: job.id } },
      body: { select: selection },
    }),
  );
  return (
    <Dialog title="Dismiss these rejects?" confirm="Dismiss" danger write={write} onClose={onClose}>
      <p>This closes all the job's {describeSelection(selection)}. They stay readable, but no replay will load them.</p>
    </Dialog>
  );
}
