import type { Redis } from "ioredis";
import { connectRedis, type Stores } from "../../catalog/stores.js";
import { NEWS_CHANNEL } from "./keys.js";

/** News is lost while the subscriber reconnects, so a waiter also looks for itself this often. */
const LOOK_EVERY_MS = 2000;

/** One subscription for a process, which it keeps only while somebody waits. */
interface Listener {
  redis: Redis;
  subscribed: Promise<unknown>;
  waiters: Map<string, Set<() => void>>;
  idle: NodeJS.Timeout;
}

const listeners = new WeakMap<Stores["settings"], Listener>();

/** Runs `look` now and whenever the job changes, until it finds something or `signal` aborts. */
export async function watchJob<T>(
  stores: Stores,
  id: string,
  signal: AbortSignal,
  look: () => Promise<T | undefined>,
): Promise<T | undefined> {
  const { waiters, subscribed, idle } = listenerOf(stores);
  let wake = (): void => {};
  const onNews = (): void => wake();
  waiters.set(id, (waiters.get(id) ?? new Set()).add(onNews));
  signal.addEventListener("abort", onNews);
  const timer = setInterval(onNews, LOOK_EVERY_MS);
  void subscribed.then(onNews);
  try {
    while (!signal.aborted) {
      const news = new Promise<void>((resolve) => (wake = resolve));
      const found = await look();
      if (found !== undefined) return found;
      await news;
    }
    return undefined;
  } finally {
    clearInterval(timer);
    signal.removeEventListener("abort", onNews);
    waiters.get(id)!.delete(onNews);
    if (waiters.get(id)!.size === 0) waiters.delete(id);
    idle.refresh();
  }
}

function listenerOf({ settings }: Stores): Listener {
  const existing = listeners.get(settings);
  if (existing) return existing;
  const redis = connectRedis(settings, { maxRetriesPerRequest: null });
  const waiters: Listener["waiters"] = new Map();
  redis.on("error", () => {}).on("connect", () => redis.stream.unref());
  redis.on("message", (_, id: string) => waiters.get(id)?.forEach((notify) => notify()));
  const idle = setTimeout(() => {
    if (waiters.size > 0) return;
    listeners.delete(settings);
    redis.disconnect();
  }, 30_000).unref();
  const listener = { redis, waiters, idle, subscribed: redis.subscribe(NEWS_CHANNEL).catch(() => {}) };
  listeners.set(settings, listener);
  return listener;
}
