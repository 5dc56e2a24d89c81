import { createReadStream } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { Stores } from "../../catalog/stores.js";
import { REJECTS_FOLDER } from "../../rejects/files.js";
import { Conflict, type SideFile } from "../../tables/change.js";
import { commit } from "../../tables/commit.js";
import { deletedFiles, deletedSideFile } from "../../tables/deleted.js";
import { inheritEndings } from "../../tables/endings.js";
import { HEIR } from "../../tables/heirs.js";
import { newFilePath, tableKey, type TableRef } from "../../tables/paths.js";
import { readSnapshot } from "../../tables/read.js";
import { rewriteFiles } from "../../tables/rewrite.js";
import { withTableFiles } from "../../tables/scan.js";
import type { Snapshot } from "../../tables/snapshot.js";
import { purge, purgeMarks } from "../../tables/upkeep/removed.js";
import type { RewriteOrder } from "./order.js";

const INHERITED = "table/inherited";

/**
 * Moves to the order's table all that a dropped one has kept: its rows, as softly deleted ones, its rejects, and what it
 * knows of the files that it loaded. A repeat after a crash moves nothing twice.
 */
export async function inherit(order: RewriteOrder, dropped: TableRef): Promise<void> {
  const { stores, table, jobId, attempt } = order;
  const old = await readSnapshot(stores, dropped);
  if ((await readSnapshot(stores, table)).marks[INHERITED] !== dropped.id) {
    const addSide = await copySides(order, dropped, old);
    await inheritEndings(stores.storage, dropped, old, table);
    // With the old streams' positions, a new stream does not load the restored records again.
    const positions = Object.entries(old.marks).filter(([name]) => !name.startsWith("table/"));
    await commit(stores, table, ({ marks, definition }) => {
      if (marks[INHERITED] === dropped.id || !isDeepStrictEqual(definition.columns, old.definition.columns)) {
        throw new Conflict("The table changed while the dropped one's rows were being copied.");
      }
      return {
        operation: "INHERIT",
        by: { jobId, attempt },
        addSide,
        removedRows: old.removedRows,
        archive: [],
        marks: { ...Object.fromEntries(positions), ...marks, [INHERITED]: dropped.id },
      };
    });
  }
  await commit(stores, dropped, (snapshot) => ({
    operation: "BEQUEATH",
    dropped: true,
    removeSide: snapshot.sides,
    marks: { ...purgeMarks(snapshot), [HEIR]: table.id },
  }));
  await purge(stores, dropped);
}

async function copySides(order: RewriteOrder, dropped: TableRef, old: Snapshot): Promise<SideFile[]> {
  const { stores, table } = order;
  const sides: SideFile[] = [];
  for (const file of deletedFiles(old)) {
    const copies = await rewriteFiles({ ...order, table: dropped }, old.definition, [file], { table });
    // In their own order, and before anything that happens in the new table.
    const deletion = { ...file.deletion, version: file.deletion.version - old.version };
    sides.push(...copies.map((copy) => deletedSideFile(copy, deletion)));
  }
  for (const file of old.sides.filter(({ path }) => path.startsWith(`${REJECTS_FOLDER}/`))) {
    sides.push(await copyRejects(stores, dropped, file, table));
  }
  return sides;
}

async function copyRejects(stores: Stores, from: TableRef, file: SideFile, to: TableRef): Promise<SideFile> {
  const path = newFilePath(REJECTS_FOLDER);
  await withTableFiles(stores, [{ table: from, path: file.path }], ([local]) =>
    stores.storage.write(tableKey(to, path), createReadStream(local!)),
  );
  return { ...file, path };
}
