import type { Stores } from "../../catalog/stores.js";
import { indexKey } from "./keys.js";
import { facetsOf, type JobRecord } from "./record.js";

export const SORT_COLUMNS = ["createdTimestamp", "lastUpdatedTimestamp"] as const;

/** A sorted set, in the order of its text, of each search term with its job's id. */
const termsKey = (project: string): string => `th:jobs:${project}:terms`;

const TERM_LENGTH = 32;
const WORD = /\p{Ideographic}|(?:(?!\p{Ideographic})[\p{L}\p{M}])+|\p{N}+/gu;

/** The Redis commands that move a job in its project's indexes. It is new without `before`, and gone without `after`. */
export function indexCommands(before: JobRecord | undefined, after: JobRecord | undefined): string[][] {
  const { id, table } = (after ?? before)!;
  const facets = after ? facetsOf(after) : [];
  const left = before ? facetsOf(before).filter((facet) => !facets.includes(facet)) : [];
  const sorted = SORT_COLUMNS.flatMap((column) => [
    ...left.map((facet) => ["ZREM", indexKey(table.project, column, facet), id]),
    ...facets.map((facet) => ["ZADD", indexKey(table.project, column, facet), String(Date.parse(after![column])), id]),
  ]);
  if (before?.sourceLabel === after?.sourceLabel) return sorted;
  const entries = (job?: JobRecord): string[] => (job ? termsOf(job).map((term) => `${term}\0${id}`) : []);
  return [
    ...sorted,
    ...entries(before).map((entry) => ["ZREM", termsKey(table.project), entry]),
    ...entries(after).map((entry) => ["ZADD", termsKey(table.project), "0", entry]),
  ];
}

/** What a search may begin with: the job's id, or the name of its table or of a source from any word on. */
function termsOf({ id, table, sourceLabel }: JobRecord): string[] {
  const tails = [table.name, sourceLabel]
    .map((text) => text.toLowerCase())
    .flatMap((text) => [...text.matchAll(WORD)].map(({ index }) => text.slice(index)));
  return [...new Set([id, ...tails].map(shortened))];
}

function shortened(text: string): string {
  return [...text.slice(0, 2 * TERM_LENGTH)].slice(0, TERM_LENGTH).join("");
}

/** The start of a term that a search needs. Empty for one without a word, which the index cannot answer. */
function termFor(search: string): string {
  return shortened(search.slice(search.search(new RegExp(`${WORD.source}|$`, "u"))));
}

/** `search` is in lower case. */
export function matchesSearch(job: JobRecord, search: string): boolean {
  const term = termFor(search);
  return (
    [job.id, job.table.name, job.sourceLabel].some((text) => text.toLowerCase().includes(search)) &&
    (term === "" || termsOf(job).some((each) => each.startsWith(term)))
  );
}

/** The ids of all jobs that may match, or undefined if there are more than `most`. */
export async function searchIndex(
  { redis }: Stores,
  project: string,
  search: string,
  most: number,
): Promise<string[] | undefined> {
  const from = Buffer.from(`[${termFor(search)}`);
  // No text in UTF-8 has this byte, so it sorts after all that begin alike.
  const range = [termsKey(project), from, Buffer.concat([from, Buffer.of(0xff)])] as const;
  if (termFor(search) === "" || (await redis.zlexcount(...range)) > most) return undefined;
  return [...new Set((await redis.zrangebylex(...range)).map((entry) => entry.slice(entry.lastIndexOf("\0") + 1)))];
}
