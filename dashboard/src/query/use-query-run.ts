import { keepPreviousData, skipToken, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useId, useState } from "react";
import { useSession } from "../session/session";
import { runQuery, type Answer } from "./run-query";

interface QueryRun {
  result: UseQueryResult<Answer>;
  run: (sql: string) => void;
  stop: () => void;
}

/** A query runs when it is asked for, and at no other time. Leaving the page, or starting another, stops it. */
export function useQueryRun(first: string | undefined): QueryRun {
  const { api, projectId } = useSession().client;
  const box = useId();
  const [{ sql, count }, setRun] = useState({ sql: first, count: 0 });
  const result = useQuery({
    queryKey: ["query", box, count],
    queryFn: sql === undefined ? skipToken : ({ signal }) => runQuery({ api, path: { projectId }, signal }, sql),
    placeholderData: sql === undefined ? undefined : keepPreviousData,
    staleTime: "static",
    gcTime: 0,
  });
  return {
    result,
    run: (next) => setRun({ sql: next, count: count + 1 }),
    stop: () => setRun({ sql: undefined, count: count + 1 }),
  };
}
