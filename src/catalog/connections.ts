import { randomUUID } from "node:crypto";
import { badArgument, RequestError } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { didYouMean } from "../contract/suggestions.js";
import { applyPatch, checkConnection, withoutSecrets } from "./connection-rules.js";
import { decrypt, encrypt } from "./encryption.js";
import { decodeEntry, encodeEntry, sortedByName } from "./entries.js";
import type { Stores } from "./stores.js";

/** With its secrets in the clear: never for a reply or a log. One made again under the same name has another `id`. */
export type Connection = Schemas["Connection"] & { id: string };
export type ConnectionOf<Type extends Connection["type"]> = Extract<Connection, { type: Type }>;

interface Entry {
  id: string;
  view: Schemas["ConnectionView"];
  /** The whole connection, so that nobody who can write to Redis can pair its secrets with another host. */
  sealed: string;
}

const connectionsOf = (project: string): string => `th:connections:${project}`;

/** A job takes its holds a moment before it is stored or restarted, so a new hold counts whatever the job's record says. */
const NEW_HOLD_MS = 30_000;

const PRELUDE = `
  local function holders(name) return KEYS[1] .. ':holders:' .. name end
  local function heldBy(job) return KEYS[1] .. ':held-by:' .. job end
  local function newHold(job) return KEYS[1] .. ':new-hold:' .. job end`;
const REPLACE = `
  if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
  return 1`;
/** ARGV: the name, then the holders that were found to have no use for it. */
const DELETE = `${PRELUDE}
  for at = 2, #ARGV do
    if redis.call('EXISTS', newHold(ARGV[at])) == 0 then
      redis.call('SREM', holders(ARGV[1]), ARGV[at])
      redis.call('SREM', heldBy(ARGV[at]), ARGV[1])
    end
  end
  local job = redis.call('SRANDMEMBER', holders(ARGV[1]))
  if not job then redis.call('HDEL', KEYS[1], ARGV[1]) end
  return job`;
const HOLD = `${PRELUDE}
  for at = 2, #ARGV do
    if redis.call('HEXISTS', KEYS[1], ARGV[at]) == 0 then return ARGV[at] end
  end
  for _, name in ipairs(redis.call('SMEMBERS', heldBy(ARGV[1]))) do redis.call('SREM', holders(name), ARGV[1]) end
  redis.call('DEL', heldBy(ARGV[1]), newHold(ARGV[1]))
  if #ARGV > 1 then redis.call('SET', newHold(ARGV[1]), 1, 'PX', ${NEW_HOLD_MS}) end
  for at = 2, #ARGV do
    redis.call('SADD', holders(ARGV[at]), ARGV[1])
    redis.call('SADD', heldBy(ARGV[1]), ARGV[at])
  end
  return false`;

export async function createConnection(
  stores: Stores,
  project: string,
  connection: Schemas["Connection"],
): Promise<Schemas["ConnectionView"]> {
  await checkConnection(stores.settings, connection);
  const { name } = connection;
  if (!(await stores.redis.hsetnx(connectionsOf(project), name, seal(stores, project, randomUUID(), connection)))) {
    throw new RequestError("StateConflict", `There is already a connection named "${name}".`, "name");
  }
  return withoutSecrets(connection);
}

/** Never cached: a blocked job that reads its connection again sees what was mended. */
export async function findConnection(stores: Stores, project: string, name: string): Promise<Connection | undefined> {
  const entry = await stores.redis.hget(connectionsOf(project), name);
  return entry === null ? undefined : unseal(stores, project, entry);
}

/** `findConnection`, or a 404 with the nearest name. */
export async function requireConnection(stores: Stores, project: string, name: string): Promise<Connection> {
  return unseal(stores, project, await requireEntry(stores, project, name));
}

export async function viewConnection(stores: Stores, project: string, name: string): Promise<Entry["view"]> {
  return decodeEntry<Entry>(await requireEntry(stores, project, name)).view;
}

export async function listConnections({ redis }: Stores, project: string): Promise<Entry["view"][]> {
  return sortedByName((await redis.hvals(connectionsOf(project))).map((entry) => decodeEntry<Entry>(entry).view));
}

export function connectionNames({ redis }: Stores, project: string): Promise<string[]> {
  return redis.hkeys(connectionsOf(project));
}

export async function updateConnection(
  stores: Stores,
  project: string,
  name: string,
  patch: Schemas["ConnectionPatch"],
): Promise<Schemas["ConnectionView"]> {
  // A try fails only because another update got through.
  for (;;) {
    const before = await requireEntry(stores, project, name);
    const { id, ...connection } = unseal(stores, project, before);
    const patched = applyPatch(connection, patch);
    await checkConnection(stores.settings, patched);
    const after = seal(stores, project, id, patched);
    if (await stores.redis.eval(REPLACE, 1, connectionsOf(project), name, before, after))
      return withoutSecrets(patched);
  }
}

/** Gives the id that it had. A process may die with a hold that it should have let go, so each holder is asked about. */
export async function deleteConnection(
  stores: Stores,
  project: string,
  name: string,
  needsHolds: (jobId: string) => Promise<boolean>,
): Promise<string> {
  const { id } = decodeEntry<Entry>(await requireEntry(stores, project, name));
  const stale: string[] = [];
  for (const holder of await stores.redis.smembers(`${connectionsOf(project)}:holders:${name}`)) {
    if (await needsHolds(holder)) break;
    stale.push(holder);
  }
  const jobId = await stores.redis.eval(DELETE, 1, connectionsOf(project), name, ...stale);
  if (jobId) throw new RequestError("StateConflict", `Job ${jobId} uses the connection "${name}". Cancel it first.`);
  return id;
}

/** Keeps these connections, in place of any that the job held, from being deleted. A missing one is a 400. */
export async function holdConnections(
  { redis }: Stores,
  project: string,
  jobId: string,
  names: string[],
): Promise<void> {
  const missing = await redis.eval(HOLD, 1, connectionsOf(project), jobId, ...names);
  if (missing !== null) throw badArgument({ message: `There is no connection "${missing}".` });
}

export function releaseConnections(stores: Stores, project: string, jobId: string): Promise<void> {
  return holdConnections(stores, project, jobId, []);
}

async function requireEntry(stores: Stores, project: string, name: string): Promise<string> {
  const entry = await stores.redis.hget(connectionsOf(project), name);
  if (entry !== null) return entry;
  const hint = didYouMean(name, await connectionNames(stores, project));
  throw new RequestError("ObjectNotFound", `There is no connection "${name}".${hint}`);
}

function seal({ settings }: Stores, project: string, id: string, connection: Schemas["Connection"]): string {
  const sealed = encrypt(settings.secretKey, JSON.stringify(connection), `${project}/${id}`);
  return encodeEntry({ id, view: withoutSecrets(connection), sealed } satisfies Entry);
}

function unseal({ settings }: Stores, project: string, entry: string): Connection {
  const { id, view, sealed } = decodeEntry<Entry>(entry);
  const text = decrypt(settings.secretKey, sealed, `${project}/${id}`);
  if (text === undefined) {
    const message = `The connection "${view.name}" was saved under another TALLYHOUSE_SECRET_KEY. Create it again.`;
    throw new RequestError("StateConflict", message);
  }
  return { ...(JSON.parse(text) as Schemas["Connection"]), id };
}
