import type { ErrorRequestHandler } from "express";
import type { Logger } from "pino";
import { Outage, RequestError, STATUS_BY_CODE } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { isRedisOutage } from "../catalog/redis-outage.js";
import { Conflict } from "../tables/change.js";
import { send, writeJson, type Written } from "./reply.js";

const HEADERS_BY_STATUS: Record<number, Record<string, string>> = {
  401: { "WWW-Authenticate": "Bearer" },
  429: { "Retry-After": "5" },
  503: { "Retry-After": "2" },
};

/** The last middleware: every error becomes the one error shape, and only those written for callers show a message. */
export function replyToFailure(log: Logger): ErrorRequestHandler {
  return (error: unknown, request, response, _next) => {
    const requestId = String(response.getHeader("X-Request-Id"));
    const refusal = asRefusal(error);
    if (error instanceof Outage) log.warn({ requestId, reason: error.message }, "A store cannot be reached");
    else if (!refusal && !causedByLeaving(error)) log.error({ requestId, ...summarize(error) }, "A request failed");

    if (response.headersSent) return void response.destroy();
    // A client that is still sending may not read the reply until it has finished.
    request.resume();
    send(response, refusal ? writeRefusal(refusal) : writeInternalError(requestId));
  };
}

function asRefusal(error: unknown): RequestError | undefined {
  if (error instanceof RequestError) return error;
  if (error instanceof Outage) return new RequestError("ServiceUnavailable", error.message);
  if (error instanceof Conflict) return new RequestError("StateConflict", error.message);
  if (isRedisOutage(error)) {
    return new RequestError("ServiceUnavailable", "Redis cannot be reached or takes no writes. Try again shortly.");
  }
  // The router's, for a path that it cannot decode.
  if (error instanceof URIError && "status" in error) {
    return new RequestError("BadArgument", 'The path is not valid percent-encoded UTF-8. Write "%" as "%25".');
  }
  // The static file server's, for a condition in a header that it cannot meet.
  if (error instanceof Error && "expose" in error && error.expose)
    return new RequestError("BadArgument", error.message);
  return undefined;
}

function causedByLeaving(error: unknown): boolean {
  const { name, code, message } = Object(error) as NodeJS.ErrnoException;
  const replyCut = code === "ERR_STREAM_PREMATURE_CLOSE" || code === "ERR_STREAM_UNABLE_TO_PIPE";
  return name === "AbortError" || replyCut || (code === "ECONNRESET" && message === "aborted");
}

/** Not the error itself, whose other properties may hold a command's arguments or a request's body. */
function summarize(error: unknown): { reason: string } {
  return { reason: error instanceof Error ? (error.stack ?? error.message) : String(error) };
}

function writeRefusal({ code, message, target, problems }: RequestError): Written {
  const status = STATUS_BY_CODE[code];
  const details = problems.length > 0 ? problems.map((problem) => ({ code, ...problem })) : undefined;
  const body: Schemas["ErrorReply"] = { error: { code, message, target, details } };
  return writeJson(status, body, HEADERS_BY_STATUS[status]);
}

function writeInternalError(requestId: string): Written {
  const message = `Something went wrong in the service. Its log has the cause, under the request id ${requestId}.`;
  return writeJson(500, { error: { code: "InternalError", message } } satisfies Schemas["ErrorReply"]);
}
