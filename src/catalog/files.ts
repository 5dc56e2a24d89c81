import { createHash, randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { badArgument, Outage, RequestError } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import type { Schemas } from "../contract/schemas.js";
import { didYouMean } from "../contract/suggestions.js";
import { decodeEntry, encodeEntry, sortedByName } from "./entries.js";
import type { Stores } from "./stores.js";

/** Bytes in storage that no name leads to yet. */
export interface StoredContent {
  id: string;
  /** In storage. */
  key: string;
  sizeBytes: number;
  md5: string;
  sha256: string;
}

export interface Upload extends StoredContent {
  name: string;
  uploadedOnDate: string;
  /** Only if the uploader stated it. */
  dataFormat?: Schemas["FileFormat"];
  /** Only if the uploader stated it. */
  compressionFormat?: Schemas["Compression"];
}

/**
 * An upload's bytes last as long as it has a holder: its name, or a job. The last to let go puts its id among the
 * unheld, which anyone may then remove from storage, so a process that dies in between leaks nothing.
 */
const PRELUDE = `
  local names, unheld = KEYS[1], KEYS[1] .. ':unheld'
  local function holders(id) return KEYS[1] .. ':holders:' .. id end
  local function heldBy(job) return KEYS[1] .. ':held-by:' .. job end
  local function letGo(id, holder)
    if redis.call('SREM', holders(id), holder) == 1 and redis.call('EXISTS', holders(id)) == 0 then
      redis.call('SADD', unheld, id)
    end
  end`;
const NAME = `${PRELUDE}
  local old = redis.call('HGET', names, ARGV[1])
  if old == ARGV[3] then return 1 end
  if old and ARGV[4] ~= 'true' then return 0 end
  if old then letGo(cjson.decode(old).id, 'name') end
  redis.call('HSET', names, ARGV[1], ARGV[3])
  return redis.call('SADD', holders(ARGV[2]), 'name')`;
const UNNAME = `${PRELUDE}
  local old = redis.call('HGET', names, ARGV[1])
  if old then letGo(cjson.decode(old).id, 'name') end
  return redis.call('HDEL', names, ARGV[1])`;
const HOLD = `${PRELUDE}
  local ids = cjson.decode(ARGV[2])
  for at, id in ipairs(ids) do
    if redis.call('EXISTS', holders(id)) == 0 then return at end
  end
  for _, id in ipairs(ids) do
    redis.call('SADD', holders(id), 'job:' .. ARGV[1])
    redis.call('SADD', heldBy(ARGV[1]), id)
  end
  return 0`;
const RELEASE = `${PRELUDE}
  for _, id in ipairs(redis.call('SMEMBERS', heldBy(ARGV[1]))) do letGo(id, 'job:' .. ARGV[1]) end
  redis.call('DEL', heldBy(ARGV[1]))`;

/** ARGV: now, the time before which a stray is due, and ids. A stray has bytes in storage, and no holder. */
const NOTE_STRAYS = `${PRELUDE}
  local strays = KEYS[1] .. ':strays'
  for at = 3, #ARGV do
    if redis.call('EXISTS', holders(ARGV[at])) == 0 then redis.call('ZADD', strays, 'NX', ARGV[1], ARGV[at]) end
  end
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', strays, '-inf', ARGV[2])) do
    redis.call('ZREM', strays, id)
    if redis.call('EXISTS', holders(id)) == 0 then redis.call('SADD', unheld, id) end
  end`;
/** Time enough to restore a Redis that was lost, and with it the names of the uploads. */
const KEEP_STRAYS_MS = 7 * 24 * 60 * 60_000;

const filesOf = (project: string): string => `th:files:${project}`;
const folderOf = (project: string): string => `projects/${project}/files`;
const storageKey = (project: string, id: string): string => `${folderOf(project)}/${id}`;

/** Streams bytes to storage. The caller then names them with `nameUpload`, or removes them. */
export async function storeContent(
  { storage }: Stores,
  project: string,
  content: AsyncIterable<Uint8Array>,
  limitBytes: number = LIMITS.uploadBytes,
): Promise<StoredContent> {
  const [md5, sha256] = [createHash("md5"), createHash("sha256")];
  let sizeBytes = 0;
  async function* measured(): AsyncIterable<Uint8Array> {
    for await (const chunk of content) {
      sizeBytes += chunk.length;
      if (sizeBytes > limitBytes) throw uploadTooLarge();
      md5.update(chunk);
      sha256.update(chunk);
      yield chunk;
    }
  }
  const id = randomUUID();
  const key = storageKey(project, id);
  await storage.write(key, Readable.from(measured(), { objectMode: false }));
  return { id, key, sizeBytes, md5: md5.digest("hex"), sha256: sha256.digest("hex") };
}

export function uploadTooLarge(): RequestError {
  const limit = `${LIMITS.uploadBytes / 1024 ** 3} GB`;
  return new RequestError("PayloadTooLarge", `A file can be at most ${limit}. Compress it, or split it into several.`);
}

export function nameTaken(name: string): RequestError {
  const message = `There is already a file named "${name}". Add ?overwrite=true to replace it.`;
  return new RequestError("StateConflict", message, "file");
}

/** Makes an upload visible. If its name is taken and may not be overwritten, removes its bytes and throws a 409. */
export async function nameUpload(stores: Stores, project: string, upload: Upload, overwrite: boolean): Promise<void> {
  const { name, id } = upload;
  if (!(await stores.redis.eval(NAME, 1, filesOf(project), name, id, encodeEntry(upload), String(overwrite)))) {
    await stores.storage.remove(upload.key);
    throw nameTaken(name);
  }
  await removeUnheld(stores, project);
}

export async function findUploads(
  { redis }: Stores,
  project: string,
  names: string[],
): Promise<(Upload | undefined)[]> {
  const entries = (await redis.call("HMGET", [filesOf(project), ...names])) as (string | null)[];
  return entries.map((entry) => (entry === null ? undefined : decodeEntry<Upload>(entry)));
}

export async function findUpload(stores: Stores, project: string, name: string): Promise<Upload | undefined> {
  return (await findUploads(stores, project, [name]))[0];
}

export async function requireUpload(stores: Stores, project: string, name: string): Promise<Upload> {
  const upload = await findUpload(stores, project, name);
  if (upload) return upload;
  const hint = didYouMean(name, await uploadNames(stores, project));
  throw new RequestError("ObjectNotFound", `There is no file "${name}".${hint}`);
}

export function uploadNames({ redis }: Stores, project: string): Promise<string[]> {
  return redis.hkeys(filesOf(project));
}

export async function listUploads({ redis }: Stores, project: string): Promise<Upload[]> {
  return sortedByName((await redis.hvals(filesOf(project))).map(decodeEntry<Upload>));
}

export async function deleteUpload(stores: Stores, project: string, name: string): Promise<void> {
  await stores.redis.eval(UNNAME, 1, filesOf(project), name);
  await removeUnheld(stores, project);
}

/** Keeps these uploads' bytes until `releaseUploads`. Holds all or none: one that has just been deleted is a 400. */
export async function holdUploads(
  { redis }: Stores,
  project: string,
  jobId: string,
  uploads: Pick<Upload, "id" | "name">[],
): Promise<void> {
  const ids = JSON.stringify(uploads.map(({ id }) => id));
  const gone = uploads[Number(await redis.eval(HOLD, 1, filesOf(project), jobId, ids)) - 1];
  if (gone) throw badArgument({ message: `The file "${gone.name}" has been deleted or replaced.` });
}

export async function releaseUploads(stores: Stores, project: string, jobId: string): Promise<void> {
  await stores.redis.eval(RELEASE, 1, filesOf(project), jobId);
  await removeUnheld(stores, project);
}

/** Removes bytes that nothing has led to for a week: their process died before it named them, or Redis was lost. */
export async function removeStrayUploads(stores: Stores, project: string, now: number): Promise<void> {
  const note = (ids: string[]): Promise<unknown> =>
    stores.redis.eval(NOTE_STRAYS, 1, filesOf(project), now, now - KEEP_STRAYS_MS, ...ids);
  const ids: string[] = [];
  for await (const { key } of stores.storage.list(folderOf(project))) {
    if (ids.push(key.slice(key.lastIndexOf("/") + 1)) === 500) await note(ids.splice(0));
  }
  await note(ids);
  await removeUnheld(stores, project);
}

/** The jobs that hold uploads. */
export async function* uploadHolders({ redis }: Stores, project: string): AsyncIterable<string> {
  const prefix = `${filesOf(project)}:held-by:`;
  for await (const keys of redis.scanStream({ match: `${prefix}*`, count: 1000 }) as AsyncIterable<string[]>) {
    yield* keys.map((key) => key.slice(prefix.length));
  }
}

async function removeUnheld({ redis, storage, log }: Stores, project: string): Promise<void> {
  const unheld = `${filesOf(project)}:unheld`;
  try {
    for (const id of await redis.smembers(unheld)) {
      await storage.remove(storageKey(project, id));
      await redis.srem(unheld, id);
    }
  } catch (error) {
    // The caller's own change is made, and the next change to the project's files tries these again.
    if (!(error instanceof Outage)) throw error;
    log.warn({ reason: error.message }, "A deleted file's bytes could not be removed yet");
  }
}
