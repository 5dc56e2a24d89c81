import { Play } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useNavigate, useParams } from "react-router";
import type { Schemas } from "tallyhouse/client/client";
import { tableOf, type Job } from "../jobs/job";
import { useJob } from "../jobs/requests";
import { useWrite, type Call } from "../session/requests";
import { PreviewView } from "../specs/preview";
import { RequestEditor } from "../specs/request-editor";
import { usePreview } from "../specs/use-preview";
import { Button } from "../ui/button";
import { Failure } from "../ui/failure";
import { jobLink } from "../ui/links";
import { Loaded } from "../ui/loaded";
import { PageHeader } from "../ui/page-header";
import { useAddress } from "../ui/use-address";
import { Corrections } from "./corrections";
import { ReplayForm } from "./replay-form";
import { describeSelection, type Selection } from "./selection";

type Request = Schemas["ReplayRequest"];

export function ReplayPage(): ReactNode {
  const { jobId } = useParams();
  return <Loaded from={useJob(jobId!)}>{(job) => <Replay job={job} />}</Loaded>;
}

function Replay({ job }: { job: Job }): ReactNode {
  const [{ code, columnName }] = useAddress<Selection>();
  const [request, setRequest] = useState<Request>(code ? { select: { code, columnName } } : {});
  const [isValid, setValid] = useState(true);
  const navigate = useNavigate();

  const send = ({ api, path, signal }: Call, body: Request, preview?: boolean): Promise<{ data?: unknown }> =>
    api.POST("/v1/projects/{projectId}/jobs/{jobId}/replay", {
      params: { path: { ...path, jobId: job.id }, query: { preview } },
      body,
      signal,
    });
  const preview = usePreview(job.id, request, (call, body) => send(call, body, true));
  const start = useWrite(
    (call) => send(call, request),
    (replay) => navigate(jobLink((replay as Job).id)),
  );

  return (
    <>
      <PageHeader
        title="Fix and replay"
        back={{ to: jobLink(job.id, "rejects"), label: "Rejects" }}
        summary={`Loads the job's ${describeSelection(request.select ?? {})} into ${tableOf(job)}. What still fails stays open.`}
      >
        <Button kind="primary" icon={Play} disabled={!isValid} busy={start.isPending} onClick={() => start.mutate()}>
          Run the replay
        </Button>
      </PageHeader>
      <Failure error={start.error} />
      <div className="columns">
        <RequestEditor path={`${jobLink(job.id)}/replay`} request={request} onChange={setRequest} onValidity={setValid}>
          <ReplayForm job={job} request={request} onChange={setRequest} preview={preview} />
          <Corrections job={job} request={request} onChange={setRequest} />
        </RequestEditor>
        <PreviewView preview={preview} />
      </div>
    </>
  );
}
