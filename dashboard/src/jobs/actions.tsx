import { ArchiveRestore, Ban, Pause, Play, RotateCcw, SkipBack, Table2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { hasEnded } from "tallyhouse/client/client";
import type { Connection } from "../connections/kinds";
import { useConnections } from "../connections/requests";
import { RestoreRows } from "../tables/removal-dialogs";
import { ButtonLink } from "../ui/button";
import { DialogButton, type Closable } from "../ui/dialog";
import { tableLink } from "../ui/links";
import { CancelJob, ResetStream, RunAgain, SuspendStream, UndoJob } from "./action-dialogs";
import { isActive, readsRecords, tableOf, type Job } from "./job";

interface Action {
  label: string;
  icon: typeof Play;
  applies: (job: Job, connection?: Connection) => boolean;
  dialog: (props: Closable & { job: Job }) => ReactNode;
}

const isStream = (job: Job): boolean => job.type === "streaming";
const isStopped = (job: Job): boolean => job.executionStatus === "suspended" || job.executionStatus === "failed";
const isRemoval = (job: Job): boolean => (job.type === "delete_data" && !job.jobId) || job.type === "drop_table";

const ACTIONS: Action[] = [
  { label: "Suspend", icon: Pause, dialog: SuspendStream, applies: (job) => isStream(job) && isActive(job) },
  { label: "Resume", icon: Play, dialog: RunAgain, applies: (job) => job.executionStatus === "suspended" },
  { label: "Restart", icon: RotateCcw, dialog: RunAgain, applies: (job) => job.executionStatus === "failed" },
  {
    label: "Reset",
    icon: SkipBack,
    dialog: ResetStream,
    applies: (job, connection) => isStream(job) && isStopped(job) && connection?.type !== "push_streaming",
  },
  { label: "Cancel", icon: Ban, dialog: CancelJob, applies: (job) => !hasEnded(job) },
  {
    label: "Undo",
    icon: Undo2,
    dialog: UndoJob,
    applies: (job) => readsRecords(job) && hasEnded(job) && job.totals.numRowsPersisted > 0,
  },
  {
    label: "Restore",
    icon: ArchiveRestore,
    dialog: ({ job, onClose }) => (
      <RestoreRows tableName={tableOf(job)} interval={job.target?.intervals?.[0]} onClose={onClose} />
    ),
    applies: (job) => isRemoval(job) && job.executionStatus === "completed" && job.softDelete !== false,
  },
];

export function JobActions({ job }: { job: Job }): ReactNode {
  const read = job.source?.type === "connection" && job.source.connectionName;
  const connection = useConnections().data?.find(({ name }) => name === read);
  return (
    <>
      {ACTIONS.filter(({ applies }) => applies(job, connection)).map(({ label, icon, dialog: ActionDialog }) => (
        <DialogButton
          key={label}
          icon={icon}
          needs={["ManageIngestionJobs"]}
          opens={(close) => <ActionDialog job={job} onClose={close} />}
        >
          {label}
        </DialogButton>
      ))}
      {job.type !== "drop_table" && (
        <ButtonLink to={tableLink(tableOf(job))} icon={Table2} needs={["ViewTables"]}>
          Open table
        </ButtonLink>
      )}
    </>
  );
}
