import { counted } from "../../contract/counts.js";
import { badArgument } from "../../contract/errors.js";
import { identifier } from "../../engine/quoting.js";
import { convert } from "../../sql/conversions.js";
import { plain } from "../../sql/expression.js";
import type { DataFile, SideFile } from "../../tables/change.js";
import { commit } from "../../tables/commit.js";
import { deletedFiles, deletedSideFile } from "../../tables/deleted.js";
import { storedColumns, type TableDefinition } from "../../tables/definition.js";
import { oncePerFile, queryFiles, rewriteFiles, type Rewriting } from "../../tables/rewrite.js";
import type { Snapshot } from "../../tables/snapshot.js";

/**
 * Gives a table the definition that `decide` makes of it. Where a column's type widens, every stored row is written
 * again, and the new files and the new type become visible in one commit. Throws a 400 if a value would change.
 */
export function redefineTable(
  rewriting: Rewriting,
  decide: (snapshot: Snapshot) => TableDefinition,
): Promise<Snapshot> {
  let [once, version] = [oncePerFile<DataFile[]>(), -1];
  return commit(rewriting.stores, rewriting.table, async (snapshot) => {
    const [old, definition] = [snapshot.definition, decide(snapshot)];
    if (!conversions(old, definition).some(({ exact }) => exact)) return { operation: "CHANGE TABLE", definition };
    // Files that were written for an earlier definition may lack a column that has arrived since.
    if (version !== old.version) [once, version] = [oncePerFile(), old.version];
    const widened = (file: DataFile): Promise<DataFile[]> =>
      once(file, () => widenFile(rewriting, old, definition, file));
    const [keep, addSide, deleted] = [[] as DataFile[], [] as SideFile[], deletedFiles(snapshot)];
    for (const file of snapshot.files) keep.push(...(await widened(file)));
    for (const file of deleted)
      addSide.push(...(await widened(file)).map((each) => deletedSideFile(each, file.deletion)));
    return { operation: "WIDEN", definition, remove: snapshot.files, keep, removeSide: deleted, addSide };
  });
}

/** For each new column, its value in a row of the old table and, where its type differs, whether that is exact. */
function conversions(old: TableDefinition, next: TableDefinition): { name: string; sql: string; exact?: string }[] {
  const types = new Map(storedColumns(old.columns).map(({ name, type }) => [name, type]));
  return storedColumns(next.columns).map(({ name, type }) => {
    const [from, stored] = [types.get(name), identifier(name)];
    if (from === undefined || from === type) return { name, sql: from ? stored : "NULL" };
    const { sql } = convert(plain(stored, from), type);
    const back = type === "string" ? stored : convert(plain(sql, type), from).sql;
    return { name, sql, exact: `(${back}) IS NOT DISTINCT FROM ${stored}` };
  });
}

async function widenFile(
  rewriting: Rewriting,
  old: TableDefinition,
  next: TableDefinition,
  file: DataFile,
): Promise<DataFile[]> {
  const all = conversions(old, next);
  const changed = all.filter(({ exact }) => exact);
  const counts = changed.map(({ exact }) => `count(*) FILTER (NOT (${exact}))::DOUBLE`);
  const [misfits] = (await queryFiles(
    rewriting,
    old,
    [file],
    (rows) => `SELECT ${counts.join(", ")} FROM ${rows}`,
  )) as number[][];
  const problems = changed.flatMap(({ name }, index) => {
    const { type } = next.columns.find((column) => column.name === name)!;
    const message = `At least ${counted(misfits![index]!, "value")} of "${name}" would change as ${type}. Widen it to string instead.`;
    return misfits![index]! > 0 ? [{ target: "schema", message }] : [];
  });
  if (problems.length > 0) throw badArgument(...problems);
  const list = all.map(({ name, sql }) => `${sql} AS ${identifier(name)}`).join(", ");
  return rewriteFiles(rewriting, old, [file], { definition: next, select: (rows) => `SELECT ${list} FROM ${rows}` });
}
