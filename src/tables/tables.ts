import { createHash, randomUUID } from "node:crypto";
import type { Stores } from "../catalog/stores.js";
import { badArgument, RequestError } from "../contract/errors.js";
import { didYouMean } from "../contract/suggestions.js";
import { metadataAction, PROTOCOL, stateAction } from "./actions.js";
import { columnProblems, tableNameProblem, type TableDefinition } from "./definition.js";
import { appendEntry } from "./log.js";
import { tablesFolder, type TableRef } from "./paths.js";
import { findSnapshot } from "./read.js";
import { BEFORE_CREATION, type Snapshot } from "./snapshot.js";

/**
 * An id follows from the name and from how many tables of that name were dropped before. So whoever writes version 0 of
 * that log has the name, and there is no index to lose or to keep in step.
 */
function tableId(project: string, name: string, generation: number): string {
  const hex = createHash("sha256")
    .update(JSON.stringify([project, name, generation]))
    .digest("hex");
  // Laid out as a UUID of version 8, the one for ids of an application's own making.
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

interface Place {
  /** The table that has the name, or the place of the next one to have it. */
  table: TableRef;
  exists: boolean;
  /** The last one that had the name before. */
  dropped?: TableRef;
}

export async function locate(stores: Stores, project: string, name: string): Promise<Place> {
  let dropped: TableRef | undefined;
  for (let generation = 0; ; generation++) {
    const table = { project, id: tableId(project, name, generation), name };
    const snapshot = await findSnapshot(stores, table);
    if (!snapshot?.dropped) return { table, exists: snapshot !== undefined, dropped };
    dropped = table;
  }
}

export async function findTable(stores: Stores, project: string, name: string): Promise<TableRef | undefined> {
  const { table, exists } = await locate(stores, project, name);
  return exists ? table : undefined;
}

/** A missing table is a 404; or, where `target` says which property of the request named it, a 400. */
export async function requireTable(stores: Stores, project: string, name: string, target?: string): Promise<TableRef> {
  const table = await findTable(stores, project, name);
  if (table) return table;
  const names = (await listTables(stores, project)).map((other) => other.name);
  const message = `There is no table "${name}".${didYouMean(name, names)}`;
  throw target === undefined ? new RequestError("ObjectNotFound", message) : badArgument({ message, target });
}

/** Of any number of callers with one name, exactly one creates the table, and all get the same one. */
export async function ensureTable(
  stores: Stores,
  project: string,
  definition: TableDefinition,
): Promise<{ table: TableRef; created: boolean }> {
  const { table, exists } = await locate(stores, project, definition.name);
  if (exists) return { table, created: false };
  const message = tableNameProblem(definition.name);
  const problems = [...(message ? [{ message }] : []), ...columnProblems(definition.columns.map(({ name }) => name))];
  if (problems.length > 0) throw badArgument(...problems);

  const timestamp = Date.now();
  const metadata = metadataAction({ id: randomUUID(), createdTime: timestamp }, { ...definition, version: 0 });
  const actions = [PROTOCOL, metadata, stateAction(BEFORE_CREATION)];
  const entry = { version: 0, timestamp, operation: "CREATE TABLE", ledger: {}, actions };
  return { table, created: (await appendEntry(stores.storage, table, entry)) !== undefined };
}

/** A taken name is a 409. */
export async function createTable(stores: Stores, project: string, definition: TableDefinition): Promise<TableRef> {
  const { table, created } = await ensureTable(stores, project, definition);
  if (!created) throw new RequestError("StateConflict", `There is already a table "${table.name}".`, "name");
  return table;
}

/** Every table that the project has or has dropped, by name. */
export async function allTables(stores: Stores, project: string): Promise<{ table: TableRef; snapshot: Snapshot }[]> {
  const found = [];
  for (const id of await stores.storage.folders(tablesFolder(project))) {
    const snapshot = await findSnapshot(stores, { project, id });
    if (snapshot) found.push({ table: { project, id, name: snapshot.definition.name }, snapshot });
  }
  return found.sort((a, b) => Number(a.table.name > b.table.name) - Number(a.table.name < b.table.name));
}

export async function listTables(stores: Stores, project: string): Promise<TableRef[]> {
  return (await allTables(stores, project)).filter(({ snapshot }) => !snapshot.dropped).map(({ table }) => table);
}
