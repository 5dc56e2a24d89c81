import { rm, stat } from "node:fs/promises";
import { literal, parquetScan } from "../engine/quoting.js";
import { onDisk } from "../storage/disk.js";
import type { SideFile } from "../tables/change.js";
import { newFilePath, tableKey } from "../tables/paths.js";
import type { Rewriting } from "../tables/rewrite.js";
import { withTableFiles } from "../tables/scan.js";
import type { Snapshot } from "../tables/snapshot.js";
import { commitMerge, mergeGroups } from "../tables/upkeep/compaction.js";
import {
  closureFiles,
  closureSideFile,
  NO_BASES,
  rejectFiles,
  REJECTS_FOLDER,
  rejectSideFile,
  type ClosureFile,
  type RejectFile,
  type StagedFile,
} from "./files.js";
import { withBases } from "./scan.js";
import { supersededBelow, supersededForGood } from "./superseding.js";
import { ROW_GROUP_ROWS } from "./writer.js";

const SMALL_BYTES = 512 * 1024;
/** A replay holds a whole reject file in memory. */
const MERGED_BYTES = 4 * 1024 * 1024;

/**
 * Merges each job's small reject files and closure files, where it has `fewest` of them in a row. Every reject keeps its
 * number, position and state, so a cursor, a replay or a target that is under way goes on as if nothing had happened.
 */
export async function compactRejects(rewriting: Rewriting, snapshot: Snapshot, fewest: number): Promise<void> {
  const merge = async <File extends StagedFile>(
    run: File[],
    into: (files: File[]) => Promise<SideFile>,
  ): Promise<void> => {
    for (const files of run.length < fewest ? [] : mergeGroups(run, MERGED_BYTES)) {
      await commitMerge(rewriting, { operation: "OPTIMIZE REJECTS", removeSide: files, addSide: [await into(files)] });
    }
  };
  for (const jobId of jobsWithMany(snapshot, fewest)) {
    const rejects = rejectFiles(snapshot, jobId);
    // Open rejects are counted file by file, so no file may hold both superseded rejects and others.
    const ownerId = rejects[0]?.ownerId ?? jobId;
    const [forGood, superseded] = [supersededForGood(snapshot, ownerId), supersededBelow(snapshot, ownerId)];
    for (const run of [
      rejects.filter(({ to }) => to <= forGood),
      rejects.filter(({ to }) => to > forGood && to <= superseded),
      rejects.filter(({ to }) => to > superseded),
    ].flatMap(smallRuns)) {
      await merge(run, (files) => mergeRejects(rewriting, jobId, files));
    }
    const closures = closureFiles(snapshot, jobId).filter(({ size, to }) => size < SMALL_BYTES && to > superseded);
    for (const closer of new Set(closures.map(({ by }) => by))) {
      const alike = closures.filter(({ by }) => by === closer);
      await merge(alike, (files) => mergeClosures(rewriting, jobId, files));
    }
  }
}

function jobsWithMany({ sides }: Snapshot, fewest: number): string[] {
  const counts = new Map<string, number>();
  for (const { jobId, size } of sides) if (size < SMALL_BYTES) counts.set(jobId, (counts.get(jobId) ?? 0) + 1);
  return [...counts].filter(([, count]) => count >= fewest).map(([jobId]) => jobId);
}

/** A job's reject files cover ranges of numbers that do not overlap, so only neighbours can merge. */
function smallRuns(files: RejectFile[]): RejectFile[][] {
  const runs: RejectFile[][] = [[]];
  for (const file of files) {
    if (file.size < SMALL_BYTES) runs.at(-1)!.push(file);
    else runs.push([]);
  }
  return runs;
}

async function mergeRejects(rewriting: Rewriting, jobId: string, files: RejectFile[]): Promise<SideFile> {
  const merged = await stageMerged(
    rewriting,
    files,
    (paths) => `FROM (SELECT * REPLACE (${withBases(files)}) FROM ${parquetScan(paths)}) ORDER BY number, error_index`,
  );
  const warnings = files.reduce((sum, file) => sum + (file.warnings ?? 0), 0);
  return rejectSideFile(jobId, files[0]!.ownerId, { ...merged, warnings }, NO_BASES);
}

async function mergeClosures(rewriting: Rewriting, ownerId: string, files: ClosureFile[]): Promise<SideFile> {
  const merged = await stageMerged(rewriting, files, (paths) => `FROM ${parquetScan(paths)} ORDER BY number`);
  return closureSideFile(ownerId, { ...files[0]!, ...merged });
}

async function stageMerged(
  { stores, table, signal }: Rewriting,
  files: StagedFile[],
  select: (paths: string[]) => string,
): Promise<StagedFile> {
  const [scratch, path] = [stores.storage.scratchPath(), newFilePath(REJECTS_FOLDER)];
  const options = `FORMAT parquet, COMPRESSION snappy, WRITE_BLOOM_FILTER false, ROW_GROUP_SIZE ${ROW_GROUP_ROWS}`;
  try {
    const located = files.map((file) => ({ ...file, table }));
    await withTableFiles(stores, located, (paths) => {
      const copy = `COPY (${select(paths)}) TO ${literal(scratch)} (${options})`;
      return onDisk(() => stores.engine.withConnection((connection) => connection.run(copy), signal));
    });
    const { size } = await stat(scratch);
    await stores.storage.publish(scratch, tableKey(table, path));
    const count = files.reduce((sum, file) => sum + file.count, 0);
    return {
      path,
      size,
      count,
      from: Math.min(...files.map(({ from }) => from)),
      to: Math.max(...files.map(({ to }) => to)),
    };
  } finally {
    await rm(scratch, { force: true });
  }
}
