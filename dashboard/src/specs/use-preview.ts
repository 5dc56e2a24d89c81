import { useState } from "react";
import { stringifyJson, type Schemas } from "tallyhouse/client/client";
import { parseTrustedJson } from "tallyhouse/contract/json";
import { useRead, type Call } from "../session/requests";
import { useSettled } from "../ui/use-settled";

export interface PreviewState {
  /** Of the last request that the service accepted, so that a form keeps its rows while one of them is wrong. */
  data?: Schemas["Preview"];
  error: Error | null;
  /** A newer one is on its way. */
  isStale: boolean;
  refresh: () => void;
}

/** Previews a request each time that its editing pauses. */
export function usePreview<T>(
  subject: string,
  request: T,
  send: (call: Call, request: T) => Promise<{ data?: unknown }>,
): PreviewState {
  const text = stringifyJson(request);
  const settled = useSettled(text);
  const { data, error, isFetching, refetch } = useRead(["preview", subject, settled], (call) =>
    send(call, parseTrustedJson(settled) as T),
  );
  const [accepted, setAccepted] = useState(data);
  if (data && data !== accepted) setAccepted(data);
  return {
    data: accepted as Schemas["Preview"] | undefined,
    error,
    isStale: isFetching || text !== settled,
    refresh: () => void refetch(),
  };
}
