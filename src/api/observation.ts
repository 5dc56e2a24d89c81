import { randomUUID } from "node:crypto";
import type { RequestHandler } from "express";
import type { Logger } from "pino";
import type { RequestMetrics } from "./metrics/requests.js";

/** What has been learnt about a request so far. It lives in `response.locals`. */
export interface Trace {
  operation?: string;
  project?: string;
  keyId?: string;
}

/** What proxies log for a client that left before its reply was sent. */
const CLIENT_LEFT = 499;

/** Gives each request an id, and logs and times it. No header, query or body is logged: any of them may hold a secret. */
export function observeRequests(log: Logger, metrics: RequestMetrics): RequestHandler {
  return (request, response, next) => {
    const started = performance.now();
    const offered = request.get("X-Request-Id");
    const requestId = offered && /^[\w.:-]{1,128}$/.test(offered) ? offered : randomUUID();
    response.setHeader("X-Request-Id", requestId);
    response.setHeader("X-Content-Type-Options", "nosniff");

    response.on("close", () => {
      const elapsedMs = performance.now() - started;
      const { operation = "other", project = "", keyId } = response.locals as Trace;
      const status = response.writableFinished ? response.statusCode : CLIENT_LEFT;
      metrics.observe({ project, operation, status }, elapsedMs / 1000);

      // Polling would drown everything else.
      const level = request.method === "GET" && (status < 400 || status === CLIENT_LEFT) ? "debug" : "info";
      if (!log.isLevelEnabled(level)) return;
      const { method, path } = request;
      log[level]({ requestId, method, path, operation, keyId, status, durationMs: Math.round(elapsedMs) }, "Request");
    });
    next();
  };
}
