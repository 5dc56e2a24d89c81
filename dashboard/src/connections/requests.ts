import type { UseQueryResult } from "@tanstack/react-query";
import { allPages, useRead } from "../session/requests";
import { useRefusal } from "../session/session";
import type { Connection } from "./kinds";

/** Every connection. Where they are only a convenience, a key that may not see them does not ask. */
export function useConnections({ required = false } = {}): UseQueryResult<Connection[]> {
  const isAllowed = useRefusal(["ManageConnections"]) === undefined;
  return useRead(
    ["connections"],
    ({ api, path, signal }) =>
      allPages((query) => api.GET("/v1/projects/{projectId}/connections", { params: { path, query }, signal })),
    { enabled: required || isAllowed },
  );
}
