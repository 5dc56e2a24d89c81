import { randomUUID } from "node:crypto";
import type { Request, RequestHandler, Response } from "express";
import type { Stores } from "../catalog/stores.js";
import type { Operation } from "../contract/document.js";
import { queryValidator } from "../contract/validation.js";
import { requireOwnProject, requirePermission, type Caller } from "./auth.js";
import { readBody } from "./body.js";
import { onlyOnce } from "./idempotency.js";
import type { RequestMetrics } from "./metrics/requests.js";
import type { Trace } from "./observation.js";
import { Reply, send, sendChunks, unlessUnchanged, writeJson, type Written } from "./reply.js";

/** What all of a server's operations share. */
export interface Context {
  stores: Stores;
  requestMetrics: RequestMetrics;
  authenticate(header: string | undefined): Promise<Caller>;
  requireProject(project: string): Promise<void>;
}

/** A handler whose types have been checked against its operation, and are no longer needed. */
export type AnyHandler = (call: object) => Promise<unknown>;

const NOBODY: Caller = { id: "", name: "", project: "", permissions: [] };

/** Wraps a handler in all that openapi.yaml declares for it: permissions, validation, idempotency and ETags. */
export function dispatcher(context: Context, operation: Operation, handler: AnyHandler): RequestHandler {
  const { stores, requestMetrics } = context;
  const validateQuery = queryValidator(operation.parameters);
  const takes = (header: string): boolean => operation.parameters.some(({ name }) => name === header);
  const [repeatable, tagged] = [takes("Idempotency-Key"), takes("If-None-Match")];
  const usualStatus = Number(Object.keys(operation.responses)[0]);
  const write = (result: unknown): Written => {
    const {
      status = usualStatus,
      body,
      headers,
    } = result instanceof Reply ? result.parts : ({ body: result } as Reply<unknown>["parts"]);
    return writeJson(status, body, headers);
  };

  return async (request, response) => {
    response.setHeader("Cache-Control", "no-store");
    const project = (request.params.projectId as string | undefined) ?? "";
    const caller = await admit(context, operation, project, request, response.locals as Trace);
    const { query, params } = request;
    validateQuery(query);
    const { bytes, value: body } = await readBody(request, operation.requestBody);

    let signal: AbortSignal | undefined;
    const signalOnce = (): AbortSignal => (signal ??= abortOnLeaving(response));
    const act = (actionId: string): Promise<unknown> =>
      handler({
        stores,
        requestMetrics,
        caller,
        project,
        params,
        query,
        body,
        actionId,
        request,
        // Most handlers never ask, and a signal is costly to make.
        get signal() {
          return signalOnce();
        },
      });

    const key = repeatable ? request.get("Idempotency-Key") : undefined;
    if (key !== undefined) {
      const url = request.url.replace(/^([^?]*)\/(?=\?|$)/, "$1");
      const repeat = { key, owner: `${project}:${caller.id}`, url, body: bytes, signal: signalOnce() };
      return send(response, await onlyOnce(stores.redis, repeat, (actionId) => act(actionId).then(write)));
    }
    const result = await act(randomUUID());
    if (result instanceof Reply && result.parts.chunks) {
      return sendChunks(response, result.parts.headers ?? {}, result.parts.chunks);
    }
    send(response, tagged ? unlessUnchanged(write(result), request.headers["if-none-match"]) : write(result));
  };
}

async function admit(
  { stores, authenticate, requireProject }: Context,
  operation: Operation,
  project: string,
  request: Request,
  trace: Trace,
): Promise<Caller> {
  trace.operation = operation.operationId;
  const permissions = operation["x-permissions"];
  if (!permissions) return NOBODY;

  const caller = await authenticate(request.headers.authorization);
  trace.keyId = caller.id;
  if (project) {
    requireOwnProject(caller, project);
    await requireProject(project);
    trace.project = project;
  }
  for (const permission of permissions) requirePermission(caller, permission);
  // Fails promptly while Redis is away, where a queue would wait for it to come back.
  if (project && stores.redis.status !== "ready") await stores.redis.ping();
  return caller;
}

function abortOnLeaving(response: Response): AbortSignal {
  const controller = new AbortController();
  if (response.closed) controller.abort();
  else response.once("close", () => response.writableFinished || controller.abort());
  return controller.signal;
}
