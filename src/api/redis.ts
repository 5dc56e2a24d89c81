import type { Redis } from "ioredis";
import { connectRedis, type Stores } from "../catalog/stores.js";

/**
 * A worker waits for Redis to come back; a caller would rather have a prompt 503. This connection fails a command at
 * the first lost connection, and so never sends one twice.
 */
export function connectImpatiently({ settings, log }: Stores): Redis {
  const redis = connectRedis(settings, {
    maxRetriesPerRequest: 0,
    connectTimeout: 3000,
    commandTimeout: 5000,
    retryStrategy: (tries) => Math.min(tries * 50, 250),
  });
  let reported = false;
  redis.on("ready", () => (reported = false));
  redis.on("error", (error: Error) => {
    if (!reported) log.warn({ reason: error.message }, "Redis cannot be reached");
    reported = true;
  });
  gatherWrites(redis);
  return redis;
}

/** Sends the commands of one turn of the event loop in one write. Unlike a pipeline, none waits for an earlier reply. */
function gatherWrites(redis: Redis): void {
  const send = redis.sendCommand.bind(redis);
  redis.sendCommand = (...args): unknown => {
    const { stream, status } = redis;
    if (status === "ready" && !stream.writableCorked) {
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    return send(...args);
  };
}
