import { hash, randomBytes, randomUUID } from "node:crypto";
import type { Schemas } from "../contract/schemas.js";
import { decodeEntry, encodeEntry, sortedByName } from "./entries.js";
import type { Stores } from "./stores.js";

export type ApiKey = Schemas["ApiKey"] & { project: string };

const BY_DIGEST = "th:keys";
const digestsOf = (project: string): string => `th:keys:${project}`;

const ADD = `redis.call('HSET', KEYS[1], ARGV[2], ARGV[3]); redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])`;
const REVOKE = `
  local digest = redis.call('HGET', KEYS[2], ARGV[1])
  if not digest then return 0 end
  redis.call('HDEL', KEYS[1], digest)
  return redis.call('HDEL', KEYS[2], ARGV[1])`;

/** All that is stored of a secret. A key is 256 random bits, so it needs no salt and no slow hash. */
export function keyDigest(secret: string): string {
  return hash("sha256", secret);
}

export async function createKey(
  { redis }: Stores,
  project: string,
  { name, permissions }: Schemas["ApiKeySpec"],
): Promise<{ key: ApiKey; secret: string }> {
  const secret = `thk_${randomBytes(32).toString("base64url")}`;
  const createdTimestamp = new Date().toISOString();
  const key = { id: randomUUID(), project, name, permissions: [...new Set(permissions)], createdTimestamp };
  await redis.eval(ADD, 2, BY_DIGEST, digestsOf(project), key.id, keyDigest(secret), encodeEntry(key));
  return { key, secret };
}

/** Never cached, so that a revoked key stops working at once in every process. */
export async function findKey({ redis }: Stores, digest: string): Promise<ApiKey | undefined> {
  const entry = await redis.hget(BY_DIGEST, digest);
  return entry === null ? undefined : decodeEntry<ApiKey>(entry);
}

export async function listKeys({ redis }: Stores, project: string): Promise<ApiKey[]> {
  const digests = await redis.hvals(digestsOf(project));
  const entries = digests.length > 0 ? await redis.hmget(BY_DIGEST, ...digests.sort()) : [];
  return sortedByName(entries.filter((entry) => entry !== null).map(decodeEntry<ApiKey>));
}

/** False if the project has no such key. */
export async function revokeKey({ redis }: Stores, project: string, id: string): Promise<boolean> {
  return (await redis.eval(REVOKE, 2, BY_DIGEST, digestsOf(project), id)) === 1;
}
