import { connectRedis } from "./stores.js";

/** The first version with ZMSCORE and with exclusive ranges of streams. */
const OLDEST_VERSION = "6.2";

export interface RedisVerdict {
  /** Why Tallyhouse must not use this server. */
  refusal?: string;
  warning?: string;
}

/** The fields of INFO, which hosted servers answer where they refuse CONFIG. */
export function parseInfo(text: string): Record<string, string | undefined> {
  return Object.fromEntries([...text.matchAll(/^(\w+):(.*?)\r?$/gm)].map(([, name, value]) => [name, value]));
}

/** A server that is away is no reason not to start, since it may be starting too. One that refuses us is. */
export async function checkRedis(redisUrl: string): Promise<RedisVerdict> {
  const once = { maxRetriesPerRequest: 0, enableReadyCheck: false, connectTimeout: 3000, commandTimeout: 3000 };
  const redis = connectRedis({ redisUrl }, once).on("error", () => {});
  try {
    const info = parseInfo(await redis.info());
    const setting = (await redis.config("GET", "appendfsync").catch(() => [])) as string[] | Record<string, string>;
    return judgeRedis(info, Object.values(setting).at(-1));
  } catch (error) {
    const { name, message } = error as Error;
    return name === "ReplyError" && /^(NOAUTH|WRONGPASS|NOPERM)/.test(message)
      ? { refusal: `Redis refuses the user or password in REDIS_URL: ${message}` }
      : { warning: "Redis cannot be reached yet, so its settings were not checked. Check REDIS_URL." };
  } finally {
    redis.disconnect();
  }
}

export function judgeRedis(info: Record<string, string | undefined>, appendfsync: string | undefined): RedisVerdict {
  const { redis_version: version = OLDEST_VERSION, maxmemory_policy: policy = "noeviction" } = info;
  if (version.localeCompare(OLDEST_VERSION, "en", { numeric: true }) < 0) {
    return { refusal: `Redis is version ${version}. Tallyhouse needs ${OLDEST_VERSION} or later, or Valkey.` };
  }
  if (info.cluster_enabled === "1") {
    return { refusal: "Redis runs as a cluster, which Tallyhouse cannot use. Set REDIS_URL to a single primary." };
  }
  if (policy !== "noeviction") {
    return {
      refusal: `Redis has maxmemory-policy ${policy}, so it may throw jobs and events away. Set it to noeviction.`,
    };
  }
  if (info.aof_enabled === "1" && (appendfsync ?? "always") === "always") return {};
  const loss = "If it crashes, it can forget jobs and pushed events that were acknowledged.";
  return { warning: `Redis does not sync each write to disk. ${loss} Set appendonly yes and appendfsync always.` };
}
