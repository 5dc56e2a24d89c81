import { Conflict, inGroups, type Change, type DataFile } from "../change.js";
import { commit } from "../commit.js";
import { stagedAt } from "../paths.js";
import { rewriteFiles, type Rewriting } from "../rewrite.js";
import type { Snapshot } from "../snapshot.js";
import { timeRange } from "../stats.js";
import { deleteFiles } from "./removed.js";

const MB = 1024 * 1024;
/** Writing this much again costs next to nothing. */
const TINY_BYTES = MB / 4;
const SMALL_BYTES = 32 * MB;
const MERGED_BYTES = 128 * MB;
/** Files above a megabyte come from bulk loads, which should not have to share the machine with their own compaction. */
const SETTLING_MS = 10 * 60_000;

/** Merges small data files, once there are `fewest` of them. No row changes, so no job notices. */
export async function compactData(
  rewriting: Rewriting,
  snapshot: Snapshot,
  fewest: number,
  now: number,
): Promise<void> {
  const settled = snapshot.files.filter(({ size, path }) => size < MB || stagedAt(path)! < now - SETTLING_MS);
  const small = worthMerging(settled);
  if (small.length < fewest) return;
  // Neighbours in time stay together, so that a time filter can still skip most files.
  const inOrder = small.sort((a, b) => timeRange(a).from - timeRange(b).from || 0);
  for (const remove of mergeGroups(inOrder, MERGED_BYTES)) {
    const keep = await rewriteFiles(rewriting, snapshot.definition, remove);
    await commitMerge(rewriting, { operation: "OPTIMIZE", remove, keep, dataChange: false });
  }
}

/** A file is taken only if the smaller ones make it half as large again, so a row is rewritten a few times at most. */
function worthMerging(files: DataFile[]): DataFile[] {
  const ascending = files.filter(({ size }) => size < SMALL_BYTES).sort((a, b) => a.size - b.size);
  let [bytes, count] = [0, 0];
  for (const [index, { size }] of ascending.entries()) {
    if (size <= Math.max(2 * bytes, TINY_BYTES)) count = index + 1;
    bytes += size;
  }
  return ascending.slice(0, count);
}

/** The runs of about this many bytes that have more than one file to merge. */
export function mergeGroups<File extends { size: number }>(files: readonly File[], bytes: number): File[][] {
  return inGroups(files, bytes).filter((group) => group.length > 1);
}

/** Throws `Conflict` if a job has removed one of the old files. The copy then goes at once: the job may be a hard delete. */
export async function commitMerge({ stores, table }: Rewriting, change: Change): Promise<void> {
  try {
    await commit(stores, table, () => change);
  } catch (error) {
    if (error instanceof Conflict)
      await deleteFiles(stores, table, [...(change.keep ?? []), ...(change.addSide ?? [])]);
    throw error;
  }
}
