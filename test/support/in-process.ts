import { afterAll } from "vitest";
import type { Handlers } from "../../src/api/handler.js";
import { HANDLERS } from "../../src/api/routes.js";
import { startApi, type RunningApi } from "../../src/api/server.js";
import { openStores } from "../../src/catalog/stores.js";
import { temporaryFolder } from "./sandbox.js";
import { startTestRedis } from "./service.js";

export const IN_PROCESS_KEY = "admin";

/** Gives a function that starts API servers in this process, on one real Redis, with some handlers replaced. */
export async function inProcessApis(replaced: Handlers): Promise<() => Promise<RunningApi>> {
  const folder = temporaryFolder();
  const { url: redisUrl } = await startTestRedis(folder);
  const stores = openStores({
    redisUrl,
    storage: folder,
    dataFolder: folder,
    secretKey: "s",
    localRoots: [],
    logLevel: "silent",
  });
  const servers: RunningApi[] = [];
  afterAll(() => Promise.all(servers.map((server) => server.close())).then(stores.close));
  return async () => {
    servers.push(
      await startApi(stores, { host: "127.0.0.1", port: 0, adminKey: IN_PROCESS_KEY }, { ...HANDLERS, ...replaced }),
    );
    return servers.at(-1)!;
  };
}
