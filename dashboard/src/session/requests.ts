import {
  keepPreviousData,
  QueryClient,
  useMutation,
  useQuery,
  useQueryClient,
  type UseMutationResult,
  type UseQueryResult,
} from "@tanstack/react-query";
import { TallyhouseError, type Api } from "tallyhouse/client/client";
import { useSession } from "./session";

/** How often, in milliseconds, to read something that is changing and something that might. */
export const POLL = { live: 1000, calm: 5000 };

export interface Call {
  api: Api;
  path: { projectId: string };
  signal?: AbortSignal;
}

interface ReadOptions<T> {
  enabled?: boolean;
  every?: number | false | ((data: T | undefined) => number | false);
}

export function createQueryClient(): QueryClient {
  // "always": a service on this computer answers without a network. Structural sharing would lose a field `__proto__`.
  const shared = { networkMode: "always", retry: false } as const;
  return new QueryClient({ defaultOptions: { queries: { ...shared, structuralSharing: false }, mutations: shared } });
}

/** Whether the service, or its Redis, did not answer. `fetch` throws a TypeError when it cannot connect. */
export function isOutage(error: unknown): boolean {
  return error instanceof TallyhouseError ? error.code === "ServiceUnavailable" : error instanceof TypeError;
}

/** Reads from the API. When the key changes, the old answer stays until the new one is there. */
export function useRead<T>(
  queryKey: unknown[],
  read: (call: Call) => Promise<{ data?: T }>,
  { enabled, every = false }: ReadOptions<T> = {},
): UseQueryResult<T> {
  const { api, projectId } = useSession().client;
  return useQuery({
    queryKey,
    queryFn: async ({ signal }) => (await read({ api, path: { projectId }, signal })).data as T,
    enabled,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (typeof every === "function" ? every(state.data) : every),
  });
}

/** Sends a change to the API, and then reads again whatever is on the page. */
export function useWrite<T, Input = void>(
  write: (call: Call, input: Input) => Promise<{ data?: T }>,
  onSuccess?: (data: T) => unknown,
): UseMutationResult<T, Error, Input> {
  const { api, projectId } = useSession().client;
  const queries = useQueryClient();
  return useMutation({
    mutationFn: async (input: Input) => (await write({ api, path: { projectId } }, input)).data as T,
    async onSuccess(data) {
      await onSuccess?.(data);
      void queries.invalidateQueries();
    },
  });
}

/** Every entry of a list that pages by offset. */
export async function allPages<T>(
  read: (query: { paginationLimit: number; paginationOffset: number }) => Promise<{
    data?: { values: T[]; moreResultsAvailable: boolean };
  }>,
): Promise<{ data: T[] }> {
  for (const data: T[] = []; ;) {
    const page = (await read({ paginationLimit: 1000, paginationOffset: data.length })).data!;
    data.push(...page.values);
    if (!page.moreResultsAvailable) return { data };
  }
}
