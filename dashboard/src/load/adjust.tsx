import { Play } from "lucide-react";
import { useState, type ReactNode } from "react";
import { sourceLabel } from "../jobs/job";
import { useStartJob } from "../jobs/requests";
import { PreviewView } from "../specs/preview";
import { RequestEditor } from "../specs/request-editor";
import { loadingSpec, type LoadingSpec } from "../specs/spec";
import { usePreview } from "../specs/use-preview";
import { Button } from "../ui/button";
import { Dialog, type Closable } from "../ui/dialog";
import { Failure } from "../ui/failure";
import { PageHeader } from "../ui/page-header";
import { ColumnsForm } from "./columns-form";
import { FormatForm } from "./format-form";
import { RulesForm } from "./rules-form";
import { TargetForm } from "./target-form";

/** A spec beside what it would do. The spec holds only what the user chose, and the preview fills in the rest. */
export function Adjust({ initial, onBack }: { initial: LoadingSpec; onBack: () => void }): ReactNode {
  const [spec, setSpec] = useState(initial);
  const [isValid, setValid] = useState(true);
  const [isConfirming, setConfirming] = useState(false);
  const preview = usePreview("job", spec, ({ api, path, signal }, body) =>
    api.POST("/v1/projects/{projectId}/jobs/preview", { params: { path }, body, signal }),
  );
  const start = useStartJob(() => spec);
  const isReplace = spec.type === "batch" && spec.ingestionMode === "replace";
  const form = { spec, onChange: setSpec };

  return (
    <>
      <PageHeader
        title={spec.type === "streaming" ? "Start a stream" : "Load data"}
        summary={sourceLabel(initial.source)}
      >
        <Button onClick={onBack}>Change the source</Button>
        <Button
          kind="primary"
          icon={Play}
          needs={["ManageIngestionJobs"]}
          disabled={!isValid}
          busy={start.isPending}
          onClick={() => (isReplace ? setConfirming(true) : start.mutate())}
        >
          Start the job
        </Button>
      </PageHeader>
      <Failure error={start.error} />
      {isConfirming && <ConfirmReplace spec={spec} onClose={() => setConfirming(false)} />}
      <div className="columns">
        <RequestEditor path="/jobs" request={spec} onChange={setSpec} onValidity={setValid}>
          <TargetForm {...form} />
          <FormatForm {...form} inferred={loadingSpec(preview.data?.resolvedSpec)?.source.formatSettings} />
          <ColumnsForm {...form} preview={preview} />
          <RulesForm {...form} error={preview.error} />
        </RequestEditor>
        <PreviewView preview={preview} showsRecords />
      </div>
    </>
  );
}

function ConfirmReplace({ spec, onClose }: Closable & { spec: LoadingSpec }): ReactNode {
  const write = useStartJob(() => spec);
  return (
    <Dialog title="Replace the table's rows?" confirm="Replace" danger write={write} onClose={onClose}>
      <p>
        If the job completes, its rows take the place of those in <strong>{spec.target?.tableName}</strong>
        {!!spec.target?.intervals?.length && ` within ${String(spec.target.intervals)}`}.
      </p>
    </Dialog>
  );
}
