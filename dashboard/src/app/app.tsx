import { QueryClientProvider } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { BrowserRouter, Link, Navigate, Route, Routes } from "react-router";
import { ConnectionsPage } from "../connections/connections-page";
import { JobPage } from "../jobs/job-page";
import { JobsPage } from "../jobs/jobs-page";
import { LoadPage } from "../load/load-page";
import { QueryPage } from "../query/query-page";
import { ReplayPage } from "../rejects/replay-page";
import { Gate } from "../session/gate";
import { useKey } from "../session/key-store";
import { projectHome, projectInAddress } from "../session/project";
import { createQueryClient } from "../session/requests";
import { SignIn } from "../session/sign-in";
import { TablePage } from "../tables/table-page";
import { TablesPage } from "../tables/tables-page";
import { Empty } from "../ui/empty";
import { Shell } from "./shell";

export function App(): ReactNode {
  const apiKey = useKey();
  return apiKey === null ? <SignIn /> : <SignedIn key={apiKey} apiKey={apiKey} />;
}

/** Each key has a cache of its own, so nothing that one key read is shown to the next. */
function SignedIn({ apiKey }: { apiKey: string }): ReactNode {
  const [queries] = useState(createQueryClient);
  const project = projectInAddress();
  return (
    <QueryClientProvider client={queries}>
      <Gate apiKey={apiKey}>
        {(isAway) => (
          <BrowserRouter basename={project && projectHome(project)} useTransitions={false}>
            <Shell isAway={isAway}>
              <Pages />
            </Shell>
          </BrowserRouter>
        )}
      </Gate>
    </QueryClientProvider>
  );
}

function Pages(): ReactNode {
  const notFound = (
    <Empty title="There is no such page">
      <Link to="/jobs">See the jobs</Link>
    </Empty>
  );
  return (
    <Routes>
      <Route index element={<Navigate to="/jobs" replace />} />
      <Route path="jobs" element={<JobsPage />} />
      <Route path="jobs/:jobId/replay" element={<ReplayPage />} />
      <Route path="jobs/:jobId/:tab?" element={<JobPage />} />
      <Route path="load" element={<LoadPage />} />
      <Route path="tables" element={<TablesPage />} />
      <Route path="tables/:tableName/:tab?" element={<TablePage />} />
      <Route path="query" element={<QueryPage />} />
      <Route path="connections" element={<ConnectionsPage />} />
      <Route path="*" element={notFound} />
    </Routes>
  );
}
