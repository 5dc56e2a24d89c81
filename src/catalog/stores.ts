import { Redis, type RedisOptions } from "ioredis";
import { destination, pino, type Logger } from "pino";
import { Engine, type EngineSettings } from "../engine/engine.js";
import { openStorage } from "../storage/open.js";
import type { Storage } from "../storage/storage.js";

/** Plain JSON, so that a thread can be handed a copy. */
export interface StoreSettings {
  /** `redis://`, `rediss://`, or `unix://` and the path of a socket. */
  redisUrl: string;
  /** A folder, or `s3://bucket/prefix`. */
  storage: string;
  /** This machine's own folder. */
  dataFolder: string;
  secretKey: string;
  localRoots: string[];
  logLevel: string;
  /** About how much of a file one worker reads at a go, where that should not follow from its cores. */
  splitBytes?: number;
  /** How long a job is kept after its end, if not for the usual time. */
  retentionDays?: number;
}

/** What a process or a thread keeps open. Nothing connects or starts before its first use. */
export interface Stores {
  settings: StoreSettings;
  redis: Redis;
  storage: Storage;
  engine: Engine;
  log: Logger;
  close(): Promise<void>;
}

const UNIX = "unix://";

export function connectRedis({ redisUrl }: Pick<StoreSettings, "redisUrl">, options: RedisOptions = {}): Redis {
  const all = { lazyConnect: true, ...options };
  return redisUrl.startsWith(UNIX)
    ? new Redis({ path: redisUrl.slice(UNIX.length), ...all })
    : new Redis(redisUrl, all);
}

export function openStores(settings: StoreSettings, engineSettings: Partial<EngineSettings> = {}): Stores {
  const log = pino({ level: settings.logLevel }, destination({ fd: 2, sync: true }));
  const redis = connectRedis(settings);
  redis.on("error", (error: Error) => log.warn({ reason: error.message }, "Redis cannot be reached"));
  const storage = openStorage(settings.storage, settings.dataFolder);
  const engine = new Engine({ spillFolder: storage.scratchPath(), ...engineSettings });
  const close = async (): Promise<void> => {
    redis.disconnect();
    await engine.close();
  };
  return { settings, redis, storage, engine, log, close };
}
