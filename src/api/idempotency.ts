import { createHash, hash, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import { decodeEntry, encodeEntry } from "../catalog/entries.js";
import { badArgument, RequestError } from "../contract/errors.js";
import type { Written } from "./reply.js";

const KEPT_MS = 24 * 60 * 60 * 1000;
/** Renewed while the handler runs, so this is how long a repeat waits for a process that has died. */
const LEASE_MS = 3000;
const POLL_MS = 20;

/** KEYS: the entry and its lease. ARGV: the request's digest, this run's id, and the two lifetimes. */
const CLAIM = `
  if redis.call('HSETNX', KEYS[1], 'request', ARGV[1]) == 1 then
    redis.call('HSET', KEYS[1], 'action', ARGV[2])
    redis.call('PEXPIRE', KEYS[1], ARGV[3])
  end
  local request, action, reply = unpack(redis.call('HMGET', KEYS[1], 'request', 'action', 'reply'))
  if request ~= ARGV[1] then return {'conflict'} end
  if reply then return {'answered', reply} end
  if redis.call('SET', KEYS[2], ARGV[2], 'NX', 'PX', ARGV[4]) then return {'claimed', action} end
  return {'busy'}`;

/** Ends a run. ARGV: its id, its outcome, and any reply. Only the first run's refusal frees the key. */
const SETTLE = `
  if redis.call('GET', KEYS[2]) == ARGV[1] then redis.call('DEL', KEYS[2]) end
  local action = redis.call('HGET', KEYS[1], 'action')
  if ARGV[2] == 'answered' and action then redis.call('HSETNX', KEYS[1], 'reply', ARGV[3]) end
  if ARGV[2] == 'refused' and action == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

export interface Repeatable {
  /** The header's value. */
  key: string;
  /** Whose keys it is among. */
  owner: string;
  url: string;
  body: Buffer;
  signal: AbortSignal;
}

/**
 * Runs `act` for the first request under a key, and gives repeats the same reply; one that arrives meanwhile waits for
 * it. A refusal is not kept, so the key can be used again for the mended request.
 */
export async function onlyOnce(
  redis: Redis,
  { key, owner, url, body, signal }: Repeatable,
  act: (actionId: string) => Promise<Written>,
): Promise<Written> {
  if (key.length === 0 || key.length > 255) {
    throw badArgument({ message: "It must have 1 to 255 characters.", target: "Idempotency-Key" });
  }
  const entry = `th:idempotency:${owner}:${hash("sha256", key)}`;
  const lease = `${entry}:lease`;
  const digest = createHash("sha256").update(`${url}\n`).update(body).digest("hex");
  const runId = randomUUID();

  const run = async (actionId: string): Promise<Written> => {
    const renewal = setInterval(() => redis.pexpire(lease, LEASE_MS).catch(() => {}), LEASE_MS / 3);
    try {
      const reply = await act(actionId);
      await redis.eval(SETTLE, 2, entry, lease, runId, "answered", encodeEntry(reply));
      return reply;
    } catch (error) {
      // After any other error the effect may have been made, so the next try must get the same action id.
      const outcome = error instanceof RequestError ? "refused" : "unknown";
      // If Redis is away, the lease runs out by itself.
      await redis.eval(SETTLE, 2, entry, lease, runId, outcome).catch(() => {});
      throw error;
    } finally {
      clearInterval(renewal);
    }
  };

  for (;;) {
    const [state, value] = (await redis.eval(CLAIM, 2, entry, lease, digest, runId, KEPT_MS, LEASE_MS)) as string[];
    if (state === "claimed") return run(value!);
    if (state === "answered") return decodeEntry<Written>(value!);
    if (state === "conflict") {
      const message = "This Idempotency-Key was used for a different request. Use a new key for each request.";
      throw new RequestError("StateConflict", message, "Idempotency-Key");
    }
    await sleep(POLL_MS, undefined, { signal });
  }
}
