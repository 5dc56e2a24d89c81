import { checkSecretKey } from "../catalog/encryption.js";
import type { StoreSettings } from "../catalog/stores.js";
import { Outage } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import { checkStorage, openStorage } from "../storage/open.js";
import type { Storage } from "../storage/storage.js";
import { startChild, type Child } from "./child.js";
import { MAIN_SCRIPT } from "./command-line.js";
import { claimDataFolder, createDataFolder, type FolderClaim } from "./data-folder.js";
import { CommandError } from "./exit.js";
import { ensureKey } from "./keys.js";
import { runUntilStopped, type OnStop } from "./lifetime.js";
import { privateRedisUrl, REDIS_READY, startRedis } from "./private-redis.js";
import { findRedis } from "./redis-program.js";
import { localUrl, readSettings, type Environment, type Settings } from "./settings.js";
import { keepRunning } from "./supervisor.js";

export interface RunningService {
  url: string;
  adminKey: string;
}

/** Checked before anything starts, so that a mistake is reported once and not by each process. */
interface Setup {
  settings: Settings;
  storeSettings: StoreSettings;
}

/** `tallyhouse api`. With `REDIS_URL`, several may share a data folder. */
export function runApi(env: Environment): Promise<void> {
  return runUntilStopped(async (onStop) => {
    const setup = await prepare(env);
    const adminKey = await ensureKey("admin", env, setup.settings);
    const claim = setup.settings.redisUrl ? undefined : await claimFolder(setup.settings, env, onStop);
    const url = await listen(setup, adminKey, onStop);
    claim?.announce(url);
    console.log(`The API listens on ${url}`);
  });
}

/** `tallyhouse worker`. Without `REDIS_URL`, it joins the service that runs on the same data folder. */
export function runWorker(env: Environment): Promise<void> {
  return runUntilStopped(async (onStop) => {
    const { storeSettings } = await prepare(env);
    const { startWorker } = await import("../../workers/worker.js");
    const worker = startWorker(storeSettings);
    onStop(() => worker.close());
    await worker.ready;
    console.log("The worker is ready");
  });
}

/** Every role on one machine. The worker has a process of its own, so no load can stall or crash the API. */
export async function startAllRoles(env: Environment, onStop: OnStop): Promise<RunningService> {
  const setup = await prepare(env);
  const adminKey = await ensureKey("admin", env, setup.settings);
  const claim = await claimFolder(setup.settings, env, onStop);

  const startWorkerProcess = (): Child =>
    startChild(process.execPath, [...process.execArgv, MAIN_SCRIPT, "worker"], {
      env,
      onOutput: (text, stream) => stream === "stderr" && process.stderr.write(text),
    });
  onStop(keepRunning(startWorkerProcess(), startWorkerProcess, reportRestart("The worker")));

  const url = await listen(setup, adminKey, onStop);
  claim.announce(url);
  return { url, adminKey };
}

async function prepare(env: Environment): Promise<Setup> {
  const settings = readSettings(env);
  const { host: _host, port: _port, ...shared } = settings;
  const { storage, dataFolder } = settings;
  createDataFolder(dataFolder);
  const secretKey = await ensureKey("secret", env, settings);
  const problem = await storageProblem(openStorage(storage, dataFolder), secretKey);
  if (problem) throw new CommandError(problem);
  if (settings.redisUrl) await requireSafeRedis(settings.redisUrl);
  const redisUrl = settings.redisUrl ?? privateRedisUrl(dataFolder);
  return { settings, storeSettings: { ...shared, redisUrl, secretKey } };
}

async function storageProblem(storage: Storage, secretKey: string): Promise<string | undefined> {
  try {
    return (await checkStorage(storage)) ?? (await checkSecretKey(storage, secretKey));
  } catch (error) {
    if (!(error instanceof Outage)) throw error;
    return `${error.message} Check TALLYHOUSE_STORAGE and, for S3, the AWS_* settings.`;
  }
}

async function requireSafeRedis(redisUrl: string): Promise<void> {
  const { checkRedis } = await import("../catalog/redis-settings.js");
  const { refusal, warning } = await checkRedis(redisUrl);
  if (refusal) throw new CommandError(refusal);
  if (warning) console.error(warning);
}

/** Takes the data folder, and runs the private Redis in it unless there is another. */
async function claimFolder(settings: Settings, env: Environment, onStop: OnStop): Promise<FolderClaim> {
  const claim = await claimDataFolder(settings.dataFolder);
  onStop(claim.release);
  if (settings.redisUrl) return claim;

  const program = await findRedis(env);
  const start = (): Child => startRedis(program, settings.dataFolder);
  const redis = start();
  await redis.printed(REDIS_READY).catch((error: Error) => {
    throw new CommandError(`The private Redis did not start. ${error.message}`);
  });
  onStop(keepRunning(redis, start, reportRestart("Redis")));
  return claim;
}

async function listen({ settings, storeSettings }: Setup, adminKey: string, onStop: OnStop): Promise<string> {
  const { host, port } = settings;
  const [{ openStores }, { startApi }, { startSweeping }] = await Promise.all([
    import("../catalog/stores.js"),
    import("../api/server.js"),
    import("../../workers/upkeep.js"),
  ]);
  const stores = openStores(storeSettings, { memoryLimit: `${LIMITS.queryMemoryBytes}B` });
  onStop(() => stores.close());
  onStop(startSweeping(stores).close);
  const api = await startApi(stores, { host, port, adminKey }).catch((error: NodeJS.ErrnoException) => {
    throw explainListenError(error, settings);
  });
  onStop(() => api.close());
  return localUrl(host, port || Number(new URL(api.url).port));
}

function explainListenError(error: NodeJS.ErrnoException, { host, port }: Settings): Error {
  if (error.code === "EADDRINUSE") {
    return new CommandError(`Port ${port} on ${host} is in use. Stop what uses it, or set TALLYHOUSE_PORT to another.`);
  }
  if (error.syscall === "listen" || (error.syscall === "getaddrinfo" && error.message.endsWith(host))) {
    return new CommandError(
      `Cannot listen on ${host}, port ${port} (${error.code}). Check TALLYHOUSE_HOST and TALLYHOUSE_PORT.`,
    );
  }
  return error;
}

function reportRestart(name: string): (how: number | string) => void {
  return (how) => console.error(`${name} ended (${how}), and is being started again.`);
}
