import { badArgument, RequestError, type Problem } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { toDataFile } from "../../tables/actions.js";
import { combined, Conflict, type Change } from "../../tables/change.js";
import { deletedFiles, RESTORABLE_MS } from "../../tables/deleted.js";
import type { TableDefinition } from "../../tables/definition.js";
import { filesInRange, overlap, partitionEdgeProblem, readIntervals, showInterval } from "../../tables/intervals.js";
import { entriesFrom, type Entry } from "../../tables/log.js";
import type { Rewriting } from "../../tables/rewrite.js";
import type { Snapshot } from "../../tables/snapshot.js";
import { timeRange, type TimeRange } from "../../tables/stats.js";
import type { TimeFilter } from "../pipeline/work.js";
import { countSelected, sieve, withoutDeleted, withoutRows } from "./sieve.js";

type Spec = Pick<Schemas["BatchJobSpec"], "target" | "ingestionMode" | "replaceAll" | "partitionedBy">;

/** What a job overwrites, as plain JSON. */
export interface Replacement {
  ranges: TimeRange[];
  /** The table's version when the attempt began. */
  since: number;
}

/** Throws a 400 unless the spec says clearly what it overwrites, if anything. */
export function checkReplace(spec: Spec, table: TableDefinition): void {
  const ranges = readIntervals(spec.target.intervals);
  const refuse = (target: string, message: string): never => {
    throw badArgument({ target, message });
  };
  if (spec.ingestionMode !== "replace") {
    if (spec.replaceAll) refuse("replaceAll", 'It needs ingestionMode "replace".');
    return;
  }
  if (ranges.length > 0 === (spec.replaceAll ?? false)) {
    refuse("target.intervals", "A replace needs either target.intervals or replaceAll, and not both.");
  }
  const granularity = spec.partitionedBy ?? table.partitioningGranularity;
  const problems = ranges.flatMap(
    (range, index): Problem | [] => partitionEdgeProblem(range, granularity, `target.intervals[${index}]`) ?? [],
  );
  if (problems.length > 0) throw badArgument(...problems);
}

/** Whether it appends or replaces, a job loads only what is in its intervals. */
export function intervalFilters({ target }: Pick<Spec, "target">): TimeFilter[] {
  const intervals = readIntervals(target.intervals);
  return intervals.length > 0 ? [{ reason: "interval", intervals }] : [];
}

export function replacementOf(spec: Spec, since: number): Replacement | undefined {
  if (spec.ingestionMode !== "replace") return undefined;
  return { ranges: spec.replaceAll ? [{}] : readIntervals(spec.target.intervals), since };
}

/**
 * Gives, for each version that a replace's commit tries to follow, the part of it that removes the old rows. Throws a
 * `RequestError` if another job has changed those rows since the replace began: whoever posted it has not seen that.
 */
export function replacing(
  rewriting: Rewriting,
  { ranges, since }: Replacement,
): (snapshot: Snapshot) => Promise<Partial<Change>> {
  const sift = sieve(rewriting, { ranges }, "discard");
  let checked = since;
  return async (snapshot) => {
    for await (const entry of entriesFrom(rewriting.stores.storage, rewriting.table, checked + 1)) {
      if (await touches(rewriting, snapshot.definition, entry, ranges)) {
        const message =
          `Job ${entry.ledger.by!.jobId} changed rows in the same interval after this job began, so nothing was ` +
          "replaced. To replace those rows too, restart this job.";
        throw new RequestError("StateConflict", message);
      }
      checked = entry.version;
    }
    const live = await sift(snapshot.definition, snapshot.files);
    // Restored, these would stand beside the rows that took their place.
    const deleted = await sift(snapshot.definition, deletedFiles(snapshot));
    const noted = ranges
      .filter((range) => deleted.some(({ file }) => overlap(range, timeRange(file))))
      .map((range) => ({ ...range, version: snapshot.version + 1, at: Date.now() }));
    const marks = noted.length > 0 ? { [REPLACED]: [...replacedRanges(snapshot), ...noted] } : {};
    return combined({ operation: "REPLACE", touched: ranges, marks }, withoutRows(live), withoutDeleted(deleted));
  };
}

/** Upkeep moves rows between files and changes none, and its entries are no job's. */
async function touches(
  rewriting: Rewriting,
  definition: TableDefinition,
  { ledger: { by, touched }, actions }: Entry,
  ranges: TimeRange[],
): Promise<boolean> {
  if (!by || !actions.some(({ add, remove }) => add ?? remove)) return false;
  if (touched) return touched.some((other) => ranges.some((range) => overlap(range, other)));
  const timeAlone = { ...definition, columns: definition.columns.slice(0, 1) };
  try {
    for (const { add } of actions) {
      if (add && (await countSelected(rewriting, timeAlone, toDataFile(add), { ranges })).length > 0) return true;
    }
    return false;
  } catch (error) {
    // The file is gone, and its statistics say that it may have had such rows.
    if (error instanceof Conflict) return true;
    throw error;
  }
}

const REPLACED = "table/replaced";

/** The replaces that have overwritten softly deleted rows, for as long as those could have been restored. */
function replacedRanges({ marks }: Snapshot): (TimeRange & { version: number; at: number })[] {
  const noted = (marks[REPLACED] ?? []) as ReturnType<typeof replacedRanges>;
  return noted.filter(({ at }) => at > Date.now() - RESTORABLE_MS);
}

/** Throws a 409 if rows were deleted in this range and then replaced, unless what replaced them was deleted in turn. */
export function requireNotReplaced(snapshot: Snapshot, range: TimeRange): void {
  const deleted = filesInRange(deletedFiles(snapshot), range);
  const replaced = replacedRanges(snapshot).find(
    (each) =>
      overlap(each, range) &&
      !deleted.some((file) => file.deletion.version > each.version && overlap(timeRange(file), each)),
  );
  if (!replaced) return;
  const what = replaced.from === undefined && replaced.to === undefined ? "The table" : showInterval(replaced);
  const message = `${what} was replaced after rows in it were deleted, so those cannot be restored.`;
  throw new RequestError("StateConflict", message, "interval");
}
