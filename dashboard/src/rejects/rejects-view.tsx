import { CircleCheck, Lock, Wrench, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { isActive, type Job } from "../jobs/job";
import { useRefusal } from "../session/session";
import { Button, ButtonLink } from "../ui/button";
import { DialogButton } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { jobLink } from "../ui/links";
import { Loaded } from "../ui/loaded";
import { Panel } from "../ui/panel";
import { Select } from "../ui/select";
import { queryOf, useAddress } from "../ui/use-address";
import { Causes } from "./causes";
import { DismissRejects } from "./dismiss";
import { DownloadRejects } from "./download";
import { formatOf } from "./record-text";
import { RejectCard } from "./reject-card";
import { RejectPages } from "./reject-pages";
import { useCauses } from "./requests";
import { isOpenIn, type Selection } from "./selection";

const STATES = ["open", "resolved", "dismissed", "warning", "superseded"] as const;

export function RejectsView({ job }: { job: Job }): ReactNode {
  const causes = useCauses(job);
  const refusal = useRefusal(["ReadRejects"]);
  if (refusal) return <Empty icon={Lock} title={refusal} />;
  const title = isActive(job) ? "No rejects have been committed yet" : "This job has no rejects to show";
  return (
    <Loaded from={causes}>
      {({ values }) =>
        values.length > 0 ? <Browser job={job} causes={values} /> : <Empty icon={CircleCheck} title={title} />
      }
    </Loaded>
  );
}

function Browser({ job, causes }: { job: Job; causes: Schemas["RejectCause"][] }): ReactNode {
  const [{ code, columnName, state }, change] = useAddress<Selection & { state?: Schemas["RejectState"] }>();
  const selection = { code, columnName };
  const filters = { ...selection, state };
  const hasOpen = causes.some((cause) => isOpenIn(selection, cause));
  const tools = (
    <>
      <Select
        aria-label="State"
        blank="Any state"
        options={STATES}
        value={state}
        onChange={(value) => change({ state: value })}
      />
      <DownloadRejects job={job} filters={filters} />
      <DialogButton
        icon={X}
        needs={["ManageIngestionJobs"]}
        disabled={!hasOpen}
        opens={(close) => <DismissRejects job={job} selection={selection} onClose={close} />}
      >
        Dismiss
      </DialogButton>
      <ReplayButton job={job} selection={selection} hasOpen={hasOpen} />
    </>
  );
  return (
    <div className="columns with-index">
      <Causes causes={causes} selection={selection} onSelect={change} />
      <Panel title="Rejects" aside={tools}>
        <RejectPages key={JSON.stringify(filters)} job={job} filters={filters} size={25}>
          {(reject) => <RejectCard key={reject.id} reject={reject} format={formatOf(job.resolvedSpec)} />}
        </RejectPages>
      </Panel>
    </div>
  );
}

function ReplayButton({ job, selection, hasOpen }: { job: Job; selection: Selection; hasOpen: boolean }): ReactNode {
  const isReplayable = job.type === "streaming" || job.executionStatus === "completed";
  const look = { kind: "primary", icon: Wrench, children: "Fix and replay" } as const;
  if (!isReplayable) return <Button {...look} disabled title="Only a completed job, or a stream, can be replayed." />;
  if (!hasOpen) return <Button {...look} disabled title="None of these rejects is open." />;
  const to = `${jobLink(job.id, "replay")}?${queryOf(selection)}`;
  return <ButtonLink {...look} to={to} needs={["ManageIngestionJobs"]} />;
}
