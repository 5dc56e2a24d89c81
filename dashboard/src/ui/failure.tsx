import type { ReactNode } from "react";
import { TallyhouseError } from "tallyhouse/client/client";
import { Notice } from "./notice";

/** Why a request failed, in the service's own words. Shows nothing without an error. */
export function Failure({ error, action }: { error: Error | null | undefined; action?: ReactNode }): ReactNode {
  if (!error) return null;
  const refusal = error instanceof TallyhouseError ? error : undefined;
  const isUnreachable = error instanceof TypeError || error.name === "TimeoutError";
  return (
    <Notice tone="error" action={action}>
      {refusal && refusal.details.length > 1 ? (
        refusal.details.map(({ target, message }, at) => <p key={at}>{target ? `${target}: ${message}` : message}</p>)
      ) : (
        <p>{isUnreachable ? "Tallyhouse did not answer. Check that it is running." : error.message}</p>
      )}
      {refusal?.code === "InternalError" && refusal.requestId && <small>Request {refusal.requestId}</small>}
    </Notice>
  );
}

/** Whether the service blamed this part of a request, such as `mappings[2]`. */
export function blames(error: Error | null, path: string): boolean {
  return error instanceof TallyhouseError && [error, ...error.details].some(({ target }) => target?.startsWith(path));
}
