import type { ReactNode } from "react";
import { Link } from "react-router";
import { grouped } from "tallyhouse/contract/counts";
import { Facts } from "../ui/facts";
import { jobLink, tableLink } from "../ui/links";
import { Panel } from "../ui/panel";
import { bytes, duration, percent } from "../ui/quantities";
import { utc } from "../ui/time";
import { JobFiles } from "./files";
import { elapsedMs, isActive, readsRecords, shortId, tableOf, type Job } from "./job";
import { barOf } from "./job-bar";
import { JobLogs } from "./logs";
import { Partitions } from "./partitions";
import { useMetrics } from "./requests";
import { Tally } from "./tally";
import { Throughput } from "./throughput";

export function JobOverview({ job }: { job: Job }): ReactNode {
  const metrics = useMetrics(job).data;
  const bar = barOf(job);
  const isUnderWay = isActive(job) && job.type !== "streaming";
  const size = bytes(job.totals.numBytesProcessed);
  return (
    <>
      {readsRecords(job) && (
        <Tally
          {...bar}
          filteredBy={metrics?.filteredBy}
          acceptedAs={bar.isVoid ? "Not committed" : isUnderWay ? "Accepted so far" : "Loaded"}
          readRemark={isUnderWay ? `${size}, ${percent(bar.progress, 1)} of the source` : size}
        />
      )}
      <div className="columns with-aside">
        <div className="stack">
          {metrics?.partitions && <Partitions partitions={metrics.partitions} />}
          <JobLogs job={job} />
          {job.type !== "streaming" && !job.replayOf && <JobFiles job={job} />}
        </div>
        <div className="stack">
          {readsRecords(job) && metrics?.rates && <Throughput rates={metrics.rates} isLive={isActive(job)} />}
          <Details job={job} />
        </div>
      </div>
    </>
  );
}

function Details({ job }: { job: Job }): ReactNode {
  const elapsed = job.executionStatus === "suspended" ? undefined : elapsedMs(job);
  const linkTo = (id?: string): ReactNode => id && <Link to={jobLink(id)}>job {shortId(id)}</Link>;
  return (
    <Panel title="Details" padded>
      <Facts
        of={{
          Table: <Link to={tableLink(tableOf(job))}>{tableOf(job)}</Link>,
          "Rows written": readsRecords(job) && grouped(job.totals.numRowsPersisted),
          Replays: linkTo(job.replayOf),
          Undoes: linkTo(job.jobId),
          Phase: job.phase,
          Created: utc(job.createdTimestamp),
          Ended: job.completedTimestamp && utc(job.completedTimestamp),
          [isActive(job) ? "Running for" : "Took"]: elapsed !== undefined && duration(elapsed),
          "By key": job.createdBy.name,
          Id: <code className="select-all">{job.id}</code>,
        }}
      />
    </Panel>
  );
}
