import { decodeEntry, encodeEntry } from "../../catalog/entries.js";
import type { Stores } from "../../catalog/stores.js";
import type { JobDocuments, JobRecord } from "./record.js";

/**
 * A job as it was when its spec last changed, kept in storage for the day that Redis is lost. How it went on is in its
 * table's log. A spec may hold records, so it is not there too: the log is never deleted, and a copy goes with its job.
 */
export interface JobCopy {
  record: JobRecord;
  documents: JobDocuments;
}

const folderOf = (project: string): string => `projects/${project}/jobs`;
const keyOf = (project: string, id: string): string => `${folderOf(project)}/${id}.json`;

export function saveCopy({ storage }: Stores, copy: JobCopy): Promise<void> {
  return storage.write(keyOf(copy.record.table.project, copy.record.id), Buffer.from(encodeEntry(copy)));
}

/** For a job that is already in Redis. It gives way to a worker's later copy, which also makes up for its failure. */
export async function saveFirstCopy({ storage, log }: Stores, copy: JobCopy): Promise<void> {
  const { id, table } = copy.record;
  await storage
    .create(keyOf(table.project, id), Buffer.from(encodeEntry(copy)))
    .catch((error: Error) => log.warn({ jobId: id, reason: error.message }, "The job was not copied to storage"));
}

export async function readCopy({ storage }: Stores, project: string, id: string): Promise<JobCopy | undefined> {
  const content = await storage.read(keyOf(project, id));
  return content && decodeEntry<JobCopy>(content.toString());
}

export async function* listCopies(
  { storage }: Stores,
  project: string,
): AsyncGenerator<{ id: string; savedAt: number }> {
  for await (const { key, modified } of storage.list(folderOf(project))) {
    const id = /[\w-]+(?=\.json$)/.exec(key)?.[0];
    if (id) yield { id, savedAt: modified.getTime() };
  }
}

export function removeCopy({ storage }: Stores, project: string, id: string): Promise<void> {
  return storage.remove(keyOf(project, id));
}
