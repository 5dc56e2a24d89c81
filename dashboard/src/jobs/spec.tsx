import { Pencil } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useWrite } from "../session/requests";
import { JsonEditor } from "../specs/json-editor";
import { prettyJson } from "../specs/json-text";
import { CodeBlock } from "../ui/code";
import { Dialog, DialogButton, type Closable } from "../ui/dialog";
import { Panel } from "../ui/panel";
import type { Job } from "./job";

export function JobSpec({ job }: { job: Job }): ReactNode {
  const isEditable = (job.executionStatus === "failed" || job.executionStatus === "suspended") && !job.replayOf;
  const edit = isEditable && (
    <DialogButton
      icon={Pencil}
      needs={["ManageIngestionJobs"]}
      opens={(close) => <EditSpec job={job} onClose={close} />}
    >
      Edit
    </DialogButton>
  );
  return (
    <div className="columns">
      <div className="stack">
        <Panel title="As posted" aside={edit}>
          <CodeBlock text={prettyJson(job.spec)} />
        </Panel>
        {job.query && (
          <Panel title="As SQL">
            <CodeBlock text={job.query} />
          </Panel>
        )}
      </div>
      {job.resolvedSpec && (
        <Panel title="With what was inferred">
          <CodeBlock text={prettyJson(job.resolvedSpec)} />
        </Panel>
      )}
    </div>
  );
}

function EditSpec({ job, onClose }: Closable & { job: Job }): ReactNode {
  const [body, setBody] = useState(job.spec);
  const [isValid, setValid] = useState(true);
  const write = useWrite(({ api, path }) =>
    api.PUT("/v1/projects/{projectId}/jobs/{jobId}", { params: { path: { ...path, jobId: job.id } }, body }),
  );
  return (
    <Dialog title="Edit the spec" confirm="Save" ready={isValid} write={write} onClose={onClose}>
      <p className="muted">Saving does not start the job. It keeps its table, and a stream keeps its offsets.</p>
      <JsonEditor label="Spec" initial={body} onChange={setBody} onValidity={setValid} />
    </Dialog>
  );
}
