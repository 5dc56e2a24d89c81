import type { UseQueryResult } from "@tanstack/react-query";
import type { Schemas } from "tallyhouse/client/client";
import { allPages, POLL, useRead } from "../session/requests";
import { useRefusal } from "../session/session";

export type Table = Schemas["Table"];

/** Every table. Where they are only a convenience, a key that may not see them does not ask. */
export function useTables({ required = false } = {}): UseQueryResult<Table[]> {
  const isAllowed = useRefusal(["ViewTables"]) === undefined;
  return useRead(
    ["tables"],
    ({ api, path, signal }) =>
      allPages((query) => api.GET("/v1/projects/{projectId}/tables", { params: { path, query }, signal })),
    { enabled: required || isAllowed, every: required && POLL.calm },
  );
}

export function useTable(tableName: string): UseQueryResult<Table> {
  return useRead(
    ["table", tableName],
    ({ api, path, signal }) =>
      api.GET("/v1/projects/{projectId}/tables/{tableName}", { params: { path: { ...path, tableName } }, signal }),
    { every: POLL.calm },
  );
}
