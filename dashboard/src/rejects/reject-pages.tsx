import { useState, type ReactNode } from "react";
import type { RejectFilters, Schemas } from "tallyhouse/client/client";
import type { Job } from "../jobs/job";
import { Loaded } from "../ui/loaded";
import { Pager } from "../ui/pager";
import { useRejects } from "./requests";

interface PagesProps {
  job: Job;
  filters: RejectFilters;
  size: number;
  children: (reject: Schemas["Reject"]) => ReactNode;
}

export function RejectPages({ job, filters, size, children }: PagesProps): ReactNode {
  // A cursor leads only forward, so those of the pages passed are kept.
  const [cursors, setCursors] = useState<string[]>([]);
  const rejects = useRejects(job, { ...filters, paginationLimit: size, cursor: cursors.at(-1) });
  return (
    <Loaded from={rejects}>
      {({ values, nextCursor }) => (
        <div aria-busy={rejects.isPlaceholderData}>
          {values.map(children)}
          {values.length === 0 && <p className="padded muted">No reject matches.</p>}
          <Pager
            page={cursors.length}
            size={size}
            shown={values.length}
            hasMore={nextCursor !== undefined && nextCursor !== cursors.at(-1)}
            onChange={(page) => setCursors([...cursors, nextCursor!].slice(0, page))}
          />
        </div>
      )}
    </Loaded>
  );
}
