import { decodeEntry, encodeEntry } from "../../catalog/entries.js";
import type { Stores } from "../../catalog/stores.js";
import { RequestError } from "../../contract/errors.js";
import { stringifyWellFormed } from "../../contract/json.js";
import type { Note } from "../../ingest/report/notes.js";
import { saveCopy } from "./copies.js";
import { indexCommands } from "./indexes.js";
import { ACTIVE_KEY, FORWARDING_KEY, jobKey, logsKey, NEWS_CHANNEL, progressKey, workKey } from "./keys.js";
import { isActive, runOf, type JobDocuments, type JobRecord } from "./record.js";

const MOST_LOG_ENTRIES = 1000;

/** One change to a job. All of it happens at once, or none. */
export interface JobChange {
  record?: Partial<JobRecord>;
  /** Undefined removes a document. */
  documents?: Partial<JobDocuments>;
  notes?: Note[];
  /** Entries for the current run's work. */
  work?: Record<string, unknown>;
}

/** Runs commands only if a hash field still has the value on which they were decided. */
const IF_UNCHANGED = `
  if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 0 end
  for _, command in ipairs(cjson.decode(ARGV[3])) do redis.call(unpack(command)) end
  return 1`;

type Command = string[];

export async function runIfUnchanged(
  { redis }: Stores,
  id: string,
  field: "record" | "run",
  value: string,
  commands: Command[],
): Promise<boolean> {
  return (await redis.eval(IF_UNCHANGED, 1, jobKey(id), field, value, stringifyWellFormed(commands))) === 1;
}

export function pack(value: unknown): string {
  return encodeEntry({ value });
}

export function unpack<T>(text: string): T;
export function unpack<T>(text: string | null | undefined): T | undefined;
export function unpack<T>(text: string | null | undefined): T | undefined {
  return typeof text === "string" ? decodeEntry<{ value: T }>(text).value : undefined;
}

export async function findJob({ redis }: Stores, id: string): Promise<JobRecord | undefined> {
  return unpack<JobRecord>(await redis.hget(jobKey(id), "record"));
}

/** Another project's job does not exist. */
export async function requireJob(stores: Stores, project: string, id: string): Promise<JobRecord> {
  const job = /^[\w-]+$/.test(id) ? await findJob(stores, id) : undefined;
  if (job?.table.project !== project) throw new RequestError("ObjectNotFound", `There is no job "${id}".`);
  return job;
}

export async function readDocuments<K extends keyof JobDocuments>(
  { redis }: Stores,
  id: string,
  ...names: K[]
): Promise<Pick<JobDocuments, K>> {
  const texts = await redis.hmget(jobKey(id), ...names);
  return Object.fromEntries(names.map((name, index) => [name, unpack(texts[index])])) as Pick<JobDocuments, K>;
}

/** Gives false if a job with this id already exists. */
export async function insertJob(stores: Stores, job: JobRecord, change: JobChange): Promise<boolean> {
  const inserted = await runIfUnchanged(stores, job.id, "record", "", commandsFor(undefined, job, change));
  if (inserted) logNotes(stores, job, change);
  return inserted;
}

/**
 * Applies what `decide` makes of the job as it stands, asking again if another process changes it first. Gives the job
 * as it then is, or undefined if `decide` wanted no change or the job is gone.
 */
export async function updateJob(
  stores: Stores,
  id: string,
  decide: (job: JobRecord) => JobChange | undefined,
): Promise<JobRecord | undefined> {
  for (;;) {
    const text = await stores.redis.hget(jobKey(id), "record");
    const before = unpack<JobRecord>(text);
    const change = before && decide(before);
    if (!before || !change) return undefined;
    // The time always moves on, so that no two states of a job are the same text.
    const now = Math.max(Date.now(), Date.parse(before.lastUpdatedTimestamp) + 1);
    const after = { ...before, ...change.record, lastUpdatedTimestamp: new Date(now).toISOString() };
    if (change.documents?.spec || change.documents?.resolvedSpec) {
      // First, so that no job commits under a spec that storage has not seen.
      const documents = await readDocuments(stores, id, "spec", "resolvedSpec", "given");
      await saveCopy(stores, { record: after, documents: { ...documents, ...change.documents } });
    }
    if (await runIfUnchanged(stores, id, "record", text!, commandsFor(before, after, change))) {
      logNotes(stores, after, change);
      return after;
    }
  }
}

/** The process that makes a change tells of it in its own log too. Notes hold no record values. */
function logNotes({ log }: Stores, job: JobRecord, { notes = [] }: JobChange): void {
  const { id: jobId, type, table, attempt, executionStatus: status } = job;
  const about = { jobId, type, project: table.project, table: table.name, attempt, status };
  for (const note of notes) {
    const totals = note === notes.at(-1) && !isActive(job) ? job.tally : undefined;
    log.info({ ...about, code: note.code, health: note.healthStatus, totals }, note.message);
  }
}

/** `updateJob`, unless the run in which `job` was read has ended. */
export function updateRun(
  stores: Stores,
  job: JobRecord,
  decide: (job: JobRecord) => JobChange | undefined,
): Promise<JobRecord | undefined> {
  return updateJob(stores, job.id, (current) => (runOf(current) === runOf(job) ? decide(current) : undefined));
}

function commandsFor(
  before: JobRecord | undefined,
  after: JobRecord,
  { documents = {}, notes = [], work = {} }: JobChange,
): Command[] {
  const { id } = after;
  const run = runOf(after);
  const setOrRemove = (name: string, value: string | undefined): Command =>
    value === undefined ? ["HDEL", jobKey(id), name] : ["HSET", jobKey(id), name, value];
  return [
    setOrRemove("record", pack(after)),
    setOrRemove("run", run),
    ...Object.entries(documents).map(([name, value]) =>
      setOrRemove(name, value === undefined ? undefined : pack(value)),
    ),
    ...(before && runOf(before) !== run ? [["DEL", workKey(id), progressKey(id)]] : []),
    ...Object.entries(work).map(([name, value]) => ["HSET", workKey(id), name, pack(value)]),
    [run === undefined ? "SREM" : "SADD", ACTIVE_KEY, id],
    ...(after.forwards ? [["SADD", FORWARDING_KEY, id]] : []),
    ...indexCommands(before, after),
    ...notes.map((note) => {
      const entry = pack({ timestamp: after.lastUpdatedTimestamp, ...note });
      return ["XADD", logsKey(id), "MAXLEN", String(MOST_LOG_ENTRIES), "*", "entry", entry];
    }),
    ["PUBLISH", NEWS_CHANNEL, id],
  ];
}
