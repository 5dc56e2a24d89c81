import express, { type Express, type RequestHandler } from "express";
import { projectChecker } from "../catalog/projects.js";
import type { Stores } from "../catalog/stores.js";
import { listOperations, type Operation } from "../contract/document.js";
import { RequestError } from "../contract/errors.js";
import { didYouMean } from "../contract/suggestions.js";
import { authenticator } from "./auth.js";
import { dispatcher, type AnyHandler, type Context } from "./dispatch.js";
import { replyToFailure } from "./failures.js";
import type { Handlers } from "./handler.js";
import { createRequestMetrics } from "./metrics/requests.js";
import { observeRequests } from "./observation.js";
import { pages } from "./pages.js";

/** A route for each operation of openapi.yaml, then the pages, then the refusals. */
export function createApp(stores: Stores, adminKey: string, handlers: Handlers): Express {
  const context: Context = {
    stores,
    requestMetrics: createRequestMetrics(),
    authenticate: authenticator(stores, adminKey),
    requireProject: projectChecker(stores),
  };
  const operations = listOperations();
  const app = express().disable("x-powered-by").enable("case sensitive routing");

  app.use(observeRequests(stores.log, context.requestMetrics));
  for (const operation of operations) {
    const handler = handlers[operation.operationId] as AnyHandler;
    app[operation.method](operation.path.replace(/\{(\w+)\}/g, ":$1"), dispatcher(context, operation, handler));
  }
  app.use(pages());
  app.use(refuseUnknownPath(operations));
  app.use(replyToFailure(stores.log));
  return app;
}

function refuseUnknownPath(operations: Operation[]): RequestHandler {
  return ({ method, originalUrl }) => {
    const asked = originalUrl.slice(0, 500).replace(/\/?(\?.*)?$/, "");
    const steps = asked.split("/");
    // Each path as this caller would have written it.
    const fill = (step: string, at: number): string => (step.startsWith("{") ? (steps[at] ?? step) : step);
    const paths = operations.map(({ path }) => path.split("/").map(fill).join("/"));
    const methods = operations.filter((_, at) => paths[at] === asked).map((other) => other.method.toUpperCase());
    const hint = methods.length > 0 ? ` That path takes ${methods.join(", ")}.` : didYouMean(asked, paths);
    const drop = method === "DELETE" && /\/tables\/[^/]+$/.test(asked) ? " A drop_table job removes a table." : "";
    throw new RequestError("ObjectNotFound", `There is no ${method} ${asked || "/"}.${hint}${drop} See /docs.`);
  };
}
