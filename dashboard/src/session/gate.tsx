import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, type ReactNode } from "react";
import { createClient, TallyhouseError } from "tallyhouse/client/client";
import { Button } from "../ui/button";
import { Failure } from "../ui/failure";
import { Loading } from "../ui/loaded";
import { signOut } from "./key-store";
import { chooseProject } from "./project";
import { isOutage, POLL } from "./requests";
import { SessionContext, type Session } from "./session";
import { SignIn } from "./sign-in";

const PATIENCE_MS = 10_000;

async function openSession(apiKey: string): Promise<Session> {
  const options = { baseUrl: location.origin, apiKey };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const listed = await createClient(options).api.GET("/v1/projects", { signal });
  const projects = listed.data!.map(({ metadata }) => metadata.uid);
  const client = createClient({ ...options, project: chooseProject(projects) });
  const params = { path: { projectId: client.projectId } };
  const { data } = await client.api.GET("/v1/projects/{projectId}/status", { params, signal });
  return { apiKey, client, projects, status: data! };
}

const isRefusal = (error: unknown): boolean => error instanceof TallyhouseError && error.status === 401;

/** Shows its children while the key is good, and keeps asking: a revoked key or a lost service shows within seconds. */
export function Gate({ apiKey, children }: { apiKey: string; children: (isAway: boolean) => ReactNode }): ReactNode {
  const { data: session, error } = useQuery({
    queryKey: ["session"],
    queryFn: () => openSession(apiKey),
    refetchInterval: ({ state }) => !isRefusal(state.error) && (state.error ? POLL.live : POLL.calm),
    refetchOnWindowFocus: ({ state }) => !isRefusal(state.error),
  });
  useRefreshAfterOutage(error !== null);

  if (isRefusal(error)) return <SignIn wasRefused />;
  if (session) return <SessionContext value={session}>{children(error !== null)}</SessionContext>;
  return (
    <main className="doorway">
      {error ? (
        <div className="panel padded stack">
          <Failure error={error} />
          {!isOutage(error) && <a href="/">Go to the start</a>}
          <Button onClick={signOut}>Sign out</Button>
        </div>
      ) : (
        <Loading />
      )}
    </main>
  );
}

function useRefreshAfterOutage(isAway: boolean): void {
  const queries = useQueryClient();
  const wasAway = useRef(false);
  useEffect(() => {
    if (wasAway.current && !isAway) void queries.invalidateQueries();
    wasAway.current = isAway;
  }, [isAway, queries]);
}
