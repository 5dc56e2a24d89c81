import { JOB_COLUMN } from "../../contract/values.js";
import { literal } from "../../engine/quoting.js";
import type { Change, DataFile } from "../../tables/change.js";
import { deletedSideFile, type DeletedFile } from "../../tables/deleted.js";
import type { TableDefinition } from "../../tables/definition.js";
import { contains, inRangesSql, overlap } from "../../tables/intervals.js";
import { oncePerFile, queryFiles, rewriteFiles, type Rewriting } from "../../tables/rewrite.js";
import { timeRange, type TimeRange } from "../../tables/stats.js";

/** Some of a table's rows: those in these ranges of time, or those that these jobs wrote. */
export type Selection = { ranges: TimeRange[] } | { jobIds: string[] };

type RowsByJob = [jobId: string, rows: number][];

/** A file that holds selected rows, parted into those and the rest. */
export interface Sifted<File extends DataFile = DataFile> {
  file: File;
  rowsByJob: RowsByJob;
  /** The file itself, if all its rows are selected. Empty if they are to be discarded. */
  selected: DataFile[];
  rest: DataFile[];
}

export type Sieve = <File extends DataFile>(
  definition: TableDefinition,
  files: readonly File[],
) => Promise<Sifted<File>[]>;

/** Parts files by a selection. Only a file that straddles its edge is written again, and only once. */
export function sieve(rewriting: Rewriting, selection: Selection, selected: "keep" | "discard"): Sieve {
  const once = oncePerFile<Omit<Sifted, "file">>();
  const part = async (definition: TableDefinition, file: DataFile): Promise<Omit<Sifted, "file">> => {
    const rowsByJob = await countSelected(rewriting, definition, file, selection);
    const where = (condition: string): Promise<DataFile[]> =>
      rewriteFiles(rewriting, definition, [file], { select: (rows) => `SELECT * FROM ${rows} WHERE ${condition}` });
    if (rowsByJob.length === 0) return { rowsByJob, selected: [], rest: [file] };
    const whole = sumOf(rowsByJob) === file.rows;
    return {
      rowsByJob,
      selected: selected === "discard" ? [] : whole ? [file] : await where(conditionOf(selection)),
      rest: whole ? [] : await where(`NOT ${conditionOf(selection)}`),
    };
  };
  return async (definition, files) => {
    const sifted = [];
    for (const file of files) sifted.push({ file, ...(await once(file, () => part(definition, file))) });
    return sifted.filter(({ rowsByJob }) => rowsByJob.length > 0);
  };
}

/** For a commit whose selection depends on the version that it follows: the same selection gets the same sieve. */
export function sieves(rewriting: Rewriting, selected: "keep" | "discard"): (selection: Selection) => Sieve {
  const known = new Map<string, Sieve>();
  return (selection) => {
    const key = JSON.stringify(selection);
    if (!known.has(key)) known.set(key, sieve(rewriting, selection, selected));
    return known.get(key)!;
  };
}

function conditionOf(selection: Selection): string {
  if ("ranges" in selection) return inRangesSql(selection.ranges);
  return `(${JOB_COLUMN} IN (${selection.jobIds.map(literal).join(", ")}))`;
}

/** The file is read only where its statistics leave the answer open. */
export async function countSelected(
  rewriting: Rewriting,
  definition: TableDefinition,
  file: DataFile,
  selection: Selection,
): Promise<RowsByJob> {
  const [first, last] = [file.stats.min[JOB_COLUMN], file.stats.max[JOB_COLUMN]] as (string | undefined)[];
  const [some, all] =
    "ranges" in selection
      ? [overlap, contains].map((test) => selection.ranges.some((range) => test(range, timeRange(file))))
      : [selection.jobIds.some((id) => (first ?? id) <= id && id <= (last ?? id)), true];
  if (!some) return [];
  if (all && first !== undefined && first === last) return [[first, file.rows]];
  const count = (rows: string): string =>
    `SELECT ${JOB_COLUMN}, count(*)::DOUBLE FROM ${rows} WHERE ${conditionOf(selection)} GROUP BY 1`;
  return (await queryFiles(rewriting, definition, [file], count)) as RowsByJob;
}

export function sumOf(rowsByJob: RowsByJob): number {
  return rowsByJob.reduce((sum, [, rows]) => sum + rows, 0);
}

export function selectedRows(sifted: Sifted[]): number {
  return sumOf(sifted.flatMap(({ rowsByJob }) => rowsByJob));
}

/** `sign` is -1 for rows that come back. */
export function rowsByJob(sifted: Sifted[], sign = 1): Record<string, number> {
  const sums: Record<string, number> = {};
  for (const [jobId, rows] of sifted.flatMap((each) => each.rowsByJob)) sums[jobId] = (sums[jobId] ?? 0) + sign * rows;
  return sums;
}

/** The part of a change that takes the selected rows out of the table. */
export function withoutRows(sifted: Sifted[]): Required<Pick<Change, "remove" | "keep" | "removedRows">> {
  const keep = sifted.flatMap(({ rest }) => rest);
  return { remove: sifted.map(({ file }) => file), keep, removedRows: rowsByJob(sifted) };
}

/** The part of a change that takes the selected rows out of those that are softly deleted. */
export function withoutDeleted(sifted: Sifted<DeletedFile>[]): Required<Pick<Change, "addSide" | "removeSide">> {
  return {
    removeSide: sifted.map(({ file }) => file),
    addSide: sifted.flatMap(({ file, rest }) => rest.map((each) => deletedSideFile(each, file.deletion))),
  };
}
