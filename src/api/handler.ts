import type { Request } from "express";
import type { Stores } from "../catalog/stores.js";
import type { OperationId } from "../contract/document.js";
import type { operations } from "../contract/generated.js";
import type { Caller } from "./auth.js";
import type { RequestMetrics } from "./metrics/requests.js";
import type { Reply } from "./reply.js";

/** A request that has passed authentication, the operation's `x-permissions` and validation. */
export interface Call<Id extends OperationId = OperationId> {
  stores: Stores;
  caller: Caller;
  /** The project in the path, which exists. Empty for an operation outside projects. */
  project: string;
  params: operations[Id]["parameters"]["path"];
  /** With its defaults filled in. */
  query: WithDefaults<NonNullable<operations[Id]["parameters"]["query"]>>;
  /** Validated JSON, with no defaults filled in; or the decompressed bytes, where any content type is taken. */
  body: RequestBody<NonNullable<operations[Id]["requestBody"]>>;
  /**
   * A fresh UUID, except that repeats under one `Idempotency-Key` share it. A handler is run again if its first run
   * died or met an outage before its reply was kept, so it should make its effect only once for each id.
   */
  actionId: string;
  /** Aborts when the client leaves. Made when it is first read, so a hot path should not read it early. */
  signal: AbortSignal;
  request: Request;
  requestMetrics: RequestMetrics;
}

/** Returns the JSON body, which is sent with the operation's first success status, or a `Reply` to say more. */
export type Handler<Id extends OperationId> = (call: Call<Id>) => Promise<ReplyBody<Id> | Reply<ReplyBody<Id>>>;

/** One area's handlers, by `operationId`. */
export type Handlers = { [Id in OperationId]?: Handler<Id> };

type Defaulted = "paginationLimit" | "paginationOffset" | "sortColumn" | "sortOrder" | "format";
type WithDefaults<Query> = Query & Required<Pick<Query, keyof Query & Defaulted>>;

type JsonOf<Payload> = Payload extends { content: { "application/json": infer Body } } ? Body : void;
type RequestBody<Payload> = Payload extends { content: { "*/*": unknown } } ? Buffer : JsonOf<Payload>;
type ReplyBody<Id extends OperationId, All = operations[Id]["responses"]> = JsonOf<All[keyof All & (200 | 201 | 204)]>;
