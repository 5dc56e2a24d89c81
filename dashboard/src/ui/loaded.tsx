import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isOutage } from "../session/requests";
import { Button } from "./button";
import { Failure } from "./failure";

export function Loading(): ReactNode {
  return (
    <div className="skeleton" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

/** What a read gave, or that it is under way, or why it failed. In an outage the last answer stays. */
export function Loaded<T>({
  from,
  children,
}: {
  from: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}): ReactNode {
  const { data, error, refetch } = from;
  if (error && (data === undefined || !isOutage(error))) {
    return <Failure error={error} action={<Button onClick={() => refetch()}>Try again</Button>} />;
  }
  return data === undefined ? <Loading /> : children(data);
}
