import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { StoreSettings } from "../../src/catalog/stores.js";
import type { Child } from "../../src/cli/child.js";
import { privateRedisUrl, REDIS_READY, startRedis } from "../../src/cli/private-redis.js";
import { findRedis } from "../../src/cli/redis-program.js";
import { apiAt } from "./http.js";
import { cleanEnvironment, kill, startProcess, temporaryFolder, track } from "./sandbox.js";

export const MAIN_SCRIPT = resolve("dist/src/cli/main.js");

export type Service = Awaited<ReturnType<typeof startService>>;
export type Worker = Child & { kill(): Promise<void>; freeze(): void; wake(): void };

/** A real Redis on a Unix socket. `restart` is `kill -9` and a new start on the same files. */
export async function startTestRedis(folder = temporaryFolder()) {
  const program = await findRedis(process.env);
  let child: Child;
  const start = async () => void (await (child = track(startRedis(program, folder))).printed(REDIS_READY));
  const stop = () => kill(child);
  await start();
  return { url: privateRedisUrl(folder), start, kill: stop, restart: () => stop().then(start) };
}

/** Redis, the API and workers as processes of their own, which end with the test file. */
export async function startService({ workers = 1, env = {} as NodeJS.ProcessEnv } = {}) {
  const folder = temporaryFolder();
  const dataFolder = join(folder, "data");
  const localRoot = join(folder, "local");
  for (const path of [dataFolder, localRoot]) mkdirSync(path);
  const redis = await startTestRedis(dataFolder);
  const environment = {
    ...cleanEnvironment(),
    REDIS_URL: redis.url,
    TALLYHOUSE_PORT: "0",
    TALLYHOUSE_DATA_DIR: dataFolder,
    TALLYHOUSE_STORAGE: dataFolder,
    TALLYHOUSE_LOCAL_ROOTS: localRoot,
    TALLYHOUSE_ADMIN_KEY: "test-admin-key",
    TALLYHOUSE_SECRET_KEY: "test-secret-key",
    ...env,
  };
  const startRole = (role: string, more?: NodeJS.ProcessEnv) =>
    startProcess(role, process.execPath, [MAIN_SCRIPT, role], { env: { ...environment, ...more } });

  let apiProcess!: Child;
  async function startApi(more?: NodeJS.ProcessEnv): Promise<string> {
    apiProcess = startRole("api", more);
    return (await apiProcess.printed(/listens on (\S+)\n/))[1]!;
  }

  const running: Worker[] = [];
  async function startWorker(more?: NodeJS.ProcessEnv): Promise<Worker> {
    const child = startRole("worker", more);
    const freeze = () => child.signal("SIGSTOP");
    const worker = { ...child, kill: () => kill(child), freeze, wake: () => child.signal("SIGCONT") };
    running.push(worker);
    void child.ended.then(() => running.splice(running.indexOf(worker), 1));
    await child.printed(/worker is ready/);
    return worker;
  }

  const [url] = await Promise.all([startApi(), ...Array.from({ length: workers }, () => startWorker())]);
  const adminKey = environment.TALLYHOUSE_ADMIN_KEY;
  const settings: StoreSettings = {
    redisUrl: environment.REDIS_URL,
    storage: environment.TALLYHOUSE_STORAGE,
    dataFolder,
    secretKey: environment.TALLYHOUSE_SECRET_KEY,
    localRoots: [localRoot],
    logLevel: "silent",
  };

  return {
    ...apiAt(url, adminKey),
    /** The same calls with another key, or in another project. */
    as: (key: string, project?: string) => apiAt(url, key, project),
    url,
    adminKey,
    /** For `openStores`, where a test has to look behind the API. */
    settings,
    /** A folder that `directory` connections may use. */
    localRoot,
    redis,
    /** The workers that are alive. */
    workers: running,
    startWorker,
    apiProcess: () => apiProcess,
    /** `kill -9`, and a new API at the same address. */
    async restartApi(more?: NodeJS.ProcessEnv): Promise<void> {
      await kill(apiProcess);
      await startApi({ TALLYHOUSE_PORT: new URL(url).port, ...more });
    },
    /** Frees the machine early. */
    stop: () => Promise.all([apiProcess, ...running].map(kill)).then(redis.kill),
  };
}
