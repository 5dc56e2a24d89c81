import type { Stores } from "../catalog/stores.js";
import type { TableRef } from "./paths.js";
import { readSnapshot } from "./read.js";
import type { Snapshot } from "./snapshot.js";

/** The mark of a dropped table that was restored: the id of the table that it came back as. */
export const HEIR = "table/heir";

/** Where the rows and rejects that were written to this table are now. */
export async function currentTable(stores: Stores, table: TableRef): Promise<{ table: TableRef; snapshot: Snapshot }> {
  const snapshot = await readSnapshot(stores, table);
  const id = snapshot.marks[HEIR] as string | undefined;
  return id === undefined ? { table, snapshot } : currentTable(stores, { ...table, id });
}
