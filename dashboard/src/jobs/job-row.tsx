import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { grouped } from "tallyhouse/contract/counts";
import { jobLink } from "../ui/links";
import { compact, duration, percent } from "../ui/quantities";
import { Ago } from "../ui/time";
import { elapsedMs, isActive, kindOf, readsRecords, subjectOf, tableOf, type Job } from "./job";
import { barOf } from "./job-bar";
import { useMetrics } from "./requests";
import { StatusBadge } from "./status";
import { outcomesOf, TallyBar } from "./tally";

export function JobRow({ job }: { job: Job }): ReactNode {
  const bar = barOf(job);
  const { loaded, rejected } = outcomesOf(job.totals);
  const isStream = job.type === "streaming";
  const elapsed = isStream ? undefined : elapsedMs(job);
  const subject = `${kindOf(job)} · ${subjectOf(job)}`;
  return (
    <tr>
      <td>
        <Link to={jobLink(job.id)} className="row-link clipped" title={tableOf(job)}>
          {tableOf(job)}
        </Link>
        <small className="clipped">{subject}</small>
      </td>
      <td>
        <div className="row tight">
          <StatusBadge job={job} />
          {job.executionStatus === "running" && !isStream && <small>{percent(bar.progress, 1)}</small>}
          {job.health.status === "warn" && (
            <span className="raised warn-text" role="img" aria-label="Warning" title={job.health.message}>
              <TriangleAlert />
            </span>
          )}
        </div>
      </td>
      <td className="optional">{readsRecords(job) && <TallyBar {...bar} />}</td>
      <td className="number minor">{readsRecords(job) && <Count of={bar.isVoid ? 0 : loaded} />}</td>
      <td className="number">
        {rejected > 0 ? (
          <Link to={jobLink(job.id, "rejects")} className="raised rejected-text">
            {grouped(rejected)}
          </Link>
        ) : (
          readsRecords(job) && <Count of={0} />
        )}
      </td>
      <td className="number optional muted">
        {isStream && isActive(job) && <StreamRate job={job} />}
        {!!elapsed && job.totals.numRowsRead > 0 && compact((job.totals.numRowsRead * 1000) / elapsed)}
      </td>
      <td className="number optional muted">{elapsed !== undefined && duration(elapsed)}</td>
      <td className="number minor muted">
        <Ago timestamp={job.createdTimestamp} />
      </td>
    </tr>
  );
}

function Count({ of }: { of: number }): ReactNode {
  return <span className={of === 0 ? "faint" : undefined}>{grouped(of)}</span>;
}

/** A stream's average over its life says nothing of how it is doing now. */
function StreamRate({ job }: { job: Job }): ReactNode {
  const rate = useMetrics(job).data?.rates?.recordsPerSecond;
  return rate !== undefined && compact(rate);
}
