import { useLayoutEffect, useRef, type ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { Loaded } from "../ui/loaded";
import { Panel } from "../ui/panel";
import { utc } from "../ui/time";
import { isActive, type Job } from "./job";
import { useJobPart } from "./requests";

export function JobLogs({ job }: { job: Job }): ReactNode {
  // A job keeps no more entries than fit on one page.
  const logs = useJobPart(job, ["logs"], ({ api, path, signal }) =>
    api.GET("/v1/projects/{projectId}/jobs/{jobId}/logs", {
      params: { path, query: { paginationLimit: 1000 } },
      signal,
    }),
  );
  return (
    <Panel title="Logs" aside={isActive(job) && <span className="badge info live">live</span>}>
      <Loaded from={logs}>{(page) => <Entries entries={page.logs} />}</Loaded>
    </Panel>
  );
}

/** Stays at the newest entry, unless the reader has scrolled up. */
function Entries({ entries }: { entries: Schemas["LogEntry"][] }): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    if (isFollowing.current) list.current!.scrollTop = list.current!.scrollHeight;
  }, [entries]);

  return (
    <div
      ref={list}
      className="logs"
      role="log"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isFollowing.current = scrollHeight - scrollTop - clientHeight < 20;
      }}
    >
      {entries.map(({ timestamp, healthStatus, code, message }, at) => (
        <div key={at} className={healthStatus}>
          <time dateTime={timestamp} title={utc(timestamp)}>
            {timestamp.slice(11, 19)}
          </time>
          <code>{code}</code>
          <p>{message}</p>
        </div>
      ))}
    </div>
  );
}
