import { once } from "node:events";
import { createServer, type Server, type ServerResponse } from "node:http";
import { isIPv6, type AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Stores } from "../catalog/stores.js";
import { prepareValidation } from "../contract/validation.js";
import { createApp } from "./app.js";
import { connectImpatiently } from "./redis.js";
import { HANDLERS } from "./routes.js";

export interface ApiSettings {
  host: string;
  /** 0 for any free port. */
  port: number;
  adminKey: string;
}

export interface RunningApi {
  url: string;
  close(): Promise<void>;
}

const SILENT_CONNECTION_MS = 10 * 60_000;
const CLOSING_GRACE_MS = 5000;

export async function startApi(
  stores: Stores,
  { host, port, adminKey }: ApiSettings,
  handlers = HANDLERS,
): Promise<RunningApi> {
  const redis = connectImpatiently(stores);
  // A 10 GB upload may take hours, so it is silence that ends a request, not its age.
  const timeouts = { requestTimeout: 0, headersTimeout: 60_000, keepAliveTimeout: 65_000 };
  const server = createServer(timeouts, createApp({ ...stores, redis }, adminKey, handlers));
  server.setTimeout(SILENT_CONNECTION_MS);
  const drain = drainer(server);

  await once(server.listen(port, host), "listening");
  setImmediate(() => prepareValidation("JobSpec"));
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => drain().finally(() => redis.disconnect()),
  };
}

/** Makes the function that stops a server. Changes get a moment to finish; reads, which may be long polls, do not. */
function drainer(server: Server): () => Promise<void> {
  const open = new Set<ServerResponse>();
  server.on("request", (_request, response) => {
    open.add(response);
    response.on("close", () => open.delete(response));
  });
  return async () => {
    const closed = once(server.close(), "close");
    const answered = Promise.all([...open].map((response) => new Promise((done) => response.on("close", done))));
    for (const response of open) if (response.req.method === "GET") response.destroy();
    await Promise.race([answered, sleep(CLOSING_GRACE_MS, undefined, { ref: false })]);
    server.closeAllConnections();
    await closed;
  };
}
