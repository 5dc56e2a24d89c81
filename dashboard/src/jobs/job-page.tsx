import type { ReactNode } from "react";
import { useParams } from "react-router";
import { RejectsView } from "../rejects/rejects-view";
import { jobLink } from "../ui/links";
import { Loaded } from "../ui/loaded";
import { PageHeader } from "../ui/page-header";
import { Tabs } from "../ui/tabs";
import { JobActions } from "./actions";
import { kindOf, readsRecords, subjectOf, tableOf, type Job } from "./job";
import { JobNotice } from "./job-notice";
import { JobOverview } from "./overview";
import { useJob } from "./requests";
import { JobSpec } from "./spec";
import { StatusBadge } from "./status";

export function JobPage(): ReactNode {
  const { jobId, tab } = useParams();
  return <Loaded from={useJob(jobId!)}>{(job) => <JobDetails job={job} tab={tab} />}</Loaded>;
}

function JobDetails({ job, tab }: { job: Job; tab?: string }): ReactNode {
  const rejects = { to: jobLink(job.id, "rejects"), label: "Rejects", count: job.totals.numRowsSkippedByError };
  return (
    <>
      <PageHeader
        title={tableOf(job)}
        back={{ to: "/jobs", label: "Jobs" }}
        badge={<StatusBadge job={job} />}
        summary={`${kindOf(job)} · ${subjectOf(job)}`}
      >
        <JobActions job={job} />
      </PageHeader>
      <JobNotice job={job} isOnRejects={tab === "rejects"} />
      <Tabs
        tabs={[
          { to: jobLink(job.id), label: "Overview" },
          ...(readsRecords(job) ? [rejects] : []),
          { to: jobLink(job.id, "spec"), label: "Spec" },
        ]}
      />
      {tab === "rejects" ? (
        <RejectsView job={job} />
      ) : tab === "spec" ? (
        <JobSpec job={job} />
      ) : (
        <JobOverview job={job} />
      )}
    </>
  );
}
