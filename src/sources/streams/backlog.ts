import type { Redis } from "ioredis";
import { RequestError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";

// Pushed events wait in a Redis stream, an entry for each request, until a table has committed them.
//
// A table remembers its place by the entry's id, which Redis takes from its clock. A count would start again when Redis
// is emptied or restored from a backup, and new events would then seem to have been loaded already.

const FORMAT = "1";
const REPEATS_KEPT_SECONDS = 24 * 60 * 60;
/** What Redis spends on an entry beside its body. */
const ENTRY_BYTES = 64;

/** A hash: `next`, the offset of the next event; and the `bytes` that wait. */
const totalsKey = (connectionId: string): string => `th:push:${connectionId}`;
const entriesKey = (connectionId: string): string => `th:push:${connectionId}:entries`;
const keysOf = (connectionId: string): string[] => [totalsKey(connectionId), entriesKey(connectionId)];

/** ARGV: the body, its number of events, and the limit. A third key, if there is one, marks the request as taken. */
const APPEND = `
  if KEYS[3] and redis.call('EXISTS', KEYS[3]) == 1 then return 1 end
  local size = #ARGV[1] + ${ENTRY_BYTES}
  if (redis.call('HGET', KEYS[1], 'bytes') or 0) + size > tonumber(ARGV[3]) then return 0 end
  local first = redis.call('HGET', KEYS[1], 'next') or '0'
  redis.call('XADD', KEYS[2], '*', 'format', '${FORMAT}', 'first', first, 'count', ARGV[2], 'body', ARGV[1])
  redis.call('HINCRBY', KEYS[1], 'next', ARGV[2])
  redis.call('HINCRBY', KEYS[1], 'bytes', size)
  if KEYS[3] then redis.call('SET', KEYS[3], 1, 'EX', ${REPEATS_KEPT_SECONDS}) end
  return 1`;

/** Goes through the entries from ARGV[1] to ARGV[2], one at a time, since each may be large. */
const EACH_ENTRY = `
  local function each(visit)
    local from = ARGV[1]
    while true do
      local entry = redis.call('XRANGE', KEYS[2], from, ARGV[2], 'COUNT', 1)[1]
      if not entry or visit(entry, entry[2][4] + entry[2][6], #entry[2][8] + ${ENTRY_BYTES}) then return end
      from = '(' .. entry[1]
    end
  end`;

/** ARGV[3] and ARGV[4] are the position, inside the first entry, and about how many bytes to give. */
const TAKE = `${EACH_ENTRY}
  local entries, room = {}, tonumber(ARGV[4])
  each(function(entry, after, size)
    if entry[1] == ARGV[1] and after <= tonumber(ARGV[3]) then return false end
    entries[#entries + 1] = entry
    room = room - size
    return room <= 0 or #entries == 10000
  end)
  return entries`;

/** The last entry goes only if the position, ARGV[3], is past all of its events. */
const TRIM = `${EACH_ENTRY}
  each(function(entry, after, size)
    if entry[1] == ARGV[2] and after > tonumber(ARGV[3]) then return true end
    redis.call('XTRIM', KEYS[2], 'MAXLEN', redis.call('XLEN', KEYS[2]) - 1)
    redis.call('HINCRBY', KEYS[1], 'bytes', -size)
  end)`;

const COUNT_AFTER = `${EACH_ENTRY}
  local first
  each(function(entry)
    first = entry[1] == ARGV[1] and ARGV[3] or entry[2][4]
    return true
  end)
  return first and redis.call('HGET', KEYS[1], 'next') - first or 0`;

/** The place after one event: its entry, and the next offset. */
export interface Place {
  id: string;
  offset: number;
}

export const BEGINNING: Place = { id: "0-0", offset: 0 };

export interface BacklogEntry {
  id: string;
  /** The offset of its first event. */
  first: number;
  body: Buffer;
}

/** The lines of a request that are not blank, without their line ends. */
export function eventsIn(body: Buffer): Buffer[] {
  const events: Buffer[] = [];
  for (let start = 0; start < body.length;) {
    const feed = body.indexOf(0x0a, start);
    const end = feed < 0 ? body.length : feed;
    let first = start;
    while (first < end && (body[first] === 0x20 || body[first] === 0x0d)) first++;
    if (first < end) events.push(body.subarray(start, body[end - 1] === 0x0d ? end - 1 : end));
    start = end + 1;
  }
  return events;
}

/** Gives how many events there were, once Redis has them. Under one `onceId`, only the first call adds them. */
export async function appendEvents(redis: Redis, connectionId: string, body: Buffer, onceId?: string): Promise<number> {
  const count = eventsIn(body).length;
  const keys = [...keysOf(connectionId), ...(onceId === undefined ? [] : [`th:pushed:${onceId}`])];
  if (count === 0 || (await redis.eval(APPEND, keys.length, ...keys, body, count, LIMITS.pushBacklogBytes)))
    return count;
  const limit = `${LIMITS.pushBacklogBytes / 2 ** 20} MB`;
  const message = `${limit} of events are waiting to be loaded. Check that the connection's job is running, and send these again.`;
  throw new RequestError("TooManyRequests", message);
}

/** The entries that have events after `place`: about `bytes` of them. */
export async function takeEntries(
  redis: Redis,
  connectionId: string,
  place: Place,
  bytes: number,
): Promise<BacklogEntry[]> {
  const found = await redis.callBuffer("EVAL", TAKE, 2, ...keysOf(connectionId), place.id, "+", place.offset, bytes);
  return (found as [Buffer, Buffer[]][]).map(([id, [, format, , first, , , , body]]) => {
    if (String(format) !== FORMAT) throw new Error("These events were stored by a later version of Tallyhouse.");
    return { id: String(id), first: Number(String(first)), body: body! };
  });
}

/** Holds up the connection until there is an entry after `place`, or for `waitMs`. */
export async function awaitEntry(redis: Redis, connectionId: string, place: Place, waitMs: number): Promise<void> {
  await redis.xreadBuffer("COUNT", 1, "BLOCK", Math.ceil(waitMs), "STREAMS", entriesKey(connectionId), place.id);
}

export async function trimEntries(redis: Redis, connectionId: string, { id, offset }: Place): Promise<void> {
  await redis.eval(TRIM, 2, ...keysOf(connectionId), "-", id, offset);
}

export function countEventsAfter(redis: Redis, connectionId: string, { id, offset }: Place): Promise<number> {
  return redis.eval(COUNT_AFTER, 2, ...keysOf(connectionId), id, "+", offset) as Promise<number>;
}

export async function dropBacklog(redis: Redis, connectionId: string): Promise<void> {
  await redis.unlink(keysOf(connectionId));
}
