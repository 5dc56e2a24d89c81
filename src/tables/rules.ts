import assert from "node:assert";
import { assertBalanced } from "../contract/tally.js";
import { TIME_COLUMN } from "../contract/values.js";
import type { Storage } from "../storage/storage.js";
import { AttemptEnded, Conflict, endsAttempt, TableDropped, totalRows, type Change } from "./change.js";
import { columnProblems } from "./definition.js";
import { findEnding } from "./endings.js";
import { stagedAt, type TableAddress } from "./paths.js";
import type { Snapshot } from "./snapshot.js";

/**
 * What holds for every commit, against the version that it follows. What a race can bring about is a `Conflict` or
 * `AttemptEnded`; what only a bug can is an assertion.
 */
export function checkChange(snapshot: Snapshot, change: Change): void {
  if (snapshot.dropped && !change.dropped)
    throw new TableDropped(`The table "${snapshot.definition.name}" was dropped.`);
  checkFiles(snapshot.files, change.remove ?? [], [...(change.add ?? []), ...(change.keep ?? [])]);
  checkFiles(snapshot.sides, change.removeSide ?? [], change.addSide ?? []);
  checkCutoff(snapshot, change);
  checkCounts(snapshot, change);
  checkDefinition(snapshot, change);
}

type Files = readonly { path: string }[];

/** Refuses an attempt that has ended. It comes before every other rule, so that such a writer learns how it ended. */
export async function checkWriter(
  storage: Storage,
  table: TableAddress,
  snapshot: Snapshot,
  { by, receipt }: Change,
): Promise<void> {
  for (const writer of [by, receipt]) {
    const ending = writer && (await findEnding(storage, table, snapshot, writer.jobId));
    if (ending && endsAttempt(ending, writer.attempt)) throw new AttemptEnded(ending);
  }
}

function checkFiles(live: Files, removed: Files, added: Files): void {
  const [toRemove, toAdd] = [pathsOf(removed), pathsOf(added)];
  assert(toRemove.size === removed.length && toAdd.size === added.length, "A commit names one file twice.");
  for (const { path } of live) {
    if (toAdd.has(path)) throw new Conflict(`The file ${path} is already in the table.`);
    toRemove.delete(path);
  }
  const [missing] = toRemove;
  if (missing !== undefined) throw new Conflict(`Another commit has already removed the file ${missing}.`);
}

function checkCutoff({ cutoff }: Snapshot, change: Change): void {
  const { add = [], keep = [], addSide = [], remove = [], removeSide = [] } = change;
  // A file that passes between the data and the side files in one commit is never without a reference.
  const moved = pathsOf([...remove, ...removeSide]);
  for (const { path } of [...add, ...keep, ...addSide]) {
    const staged = stagedAt(path);
    assert(staged !== undefined, `The path ${path} does not come from newFilePath.`);
    if (staged < cutoff && !moved.has(path)) {
      throw new Conflict(`The file ${path} was written so long ago that the clean-up may have deleted it.`);
    }
  }
}

function checkCounts({ files }: Snapshot, { by, receipt, add = [], keep = [], remove = [], dataChange }: Change): void {
  if (receipt) assertBalanced(receipt.tally);
  if (by?.tally) assertBalanced(by.tally);
  const [rows, persisted] = [totalRows(add), by?.tally?.numRowsPersisted ?? 0];
  assert.equal(rows, persisted, `The files hold ${rows} new rows, but the tally says ${persisted}.`);
  if (dataChange === false) {
    const gone = pathsOf(remove);
    const before = totalRows(files.filter(({ path }) => gone.has(path)));
    assert(rows === 0 && totalRows(keep) === before, `A rewrite of ${before} rows gave ${rows + totalRows(keep)}.`);
  }
}

/** Files that stay must still be readable as what the new definition says. */
function checkDefinition(snapshot: Snapshot, { definition, remove = [] }: Change): void {
  if (!definition || definition === snapshot.definition) return;
  assert.equal(definition.name, snapshot.definition.name, "A table keeps its name.");
  assert.equal(definition.columns[0]?.name, TIME_COLUMN, "A table's first column is __time.");
  assert.deepEqual(columnProblems(definition.columns.map(({ name }) => name)), []);
  if (remove.length === snapshot.files.length) return;

  const before = new Map(snapshot.definition.columns.map((column) => [column.name, column]));
  const misfit = (name: string): Conflict =>
    new Conflict(`The rows of table "${definition.name}" do not fit the new definition of the column "${name}".`);
  for (const { name, type, nullable } of definition.columns) {
    const old = before.get(name) ?? { type, nullable: true };
    if (old.type !== type || (old.nullable && !nullable)) throw misfit(name);
    before.delete(name);
  }
  const [lost] = before.keys();
  if (lost !== undefined) throw misfit(lost);
}

function pathsOf(files: Files): Set<string> {
  return new Set(files.map(({ path }) => path));
}
