import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { openStores, type Stores } from "../../src/catalog/stores.js";
import { emptyTally } from "../../src/contract/tally.js";
import { literal } from "../../src/engine/quoting.js";
import { totalRows, type Change, type DataFile, type Receipt } from "../../src/tables/change.js";
import { commit } from "../../src/tables/commit.js";
import { newDefinition, TIME, type Column } from "../../src/tables/definition.js";
import type { TableRef } from "../../src/tables/paths.js";
import { readSnapshot } from "../../src/tables/read.js";
import { withTableScan } from "../../src/tables/scan.js";
import type { Snapshot } from "../../src/tables/snapshot.js";
import { createTable } from "../../src/tables/tables.js";
import { writeRows } from "../../src/tables/write.js";

export const ID: Column = { name: "id", type: "long", nullable: true };

/** Each call of the result stands for another process: the same storage, and nothing else in common. */
export function processes(storage?: string): () => Stores {
  const root = mkdtempSync(join(tmpdir(), "tallyhouse-tables-"));
  const opened: Stores[] = [];
  afterAll(async () => {
    await Promise.all(opened.map((stores) => stores.close()));
    rmSync(root, { recursive: true, force: true });
  });
  return () => {
    const unused = { redisUrl: `unix://${root}/none.sock`, secretKey: "", localRoots: [], logLevel: "silent" };
    const stores = openStores({ ...unused, storage: storage ?? root, dataFolder: join(root, randomUUID()) });
    opened.push(stores);
    return stores;
  };
}

export function newTable(stores: Stores, columns = [ID]) {
  return createTable(stores, "default", newDefinition(randomUUID(), { columns: [TIME, ...columns] }));
}

export function stageSql(stores: Stores, table: TableRef, sql: string, columns: Column[]) {
  return stores.engine.withConnection((connection) => writeRows(stores, connection, table, sql, [TIME, ...columns]));
}

/** One row for each id, whose `__time` is that many seconds after 1970. */
export function stage(stores: Stores, table: TableRef, jobId: string, ids: number[]) {
  const sql = `SELECT make_timestamp(id::BIGINT * 1000000) AS __time, id, ${literal(jobId)} AS __job_id
    FROM unnest([${ids}]) AS given(id)`;
  return stageSql(stores, table, sql, [ID]);
}

export function tallyOf(rows: number) {
  return { ...emptyTally(), numRowsRead: rows, numRowsProcessed: rows, numRowsPersisted: rows };
}

export function receipt(jobId: string, state: Receipt["state"], attempt = 1, rows = 0): Receipt {
  return { jobId, attempt, state, finishedAt: new Date().toISOString(), tally: tallyOf(rows), details: null };
}

export function appending(jobId: string, add: DataFile[], attempt = 1): Change {
  return { operation: "WRITE", by: { jobId, attempt, tally: tallyOf(totalRows(add)) }, add };
}

export async function append(stores: Stores, table: TableRef, jobId: string, ids: number[]) {
  const files = await stage(stores, table, jobId, ids);
  return commit(stores, table, () => appending(jobId, files));
}

async function select(stores: Stores, table: TableRef, list: string, snapshot?: Snapshot) {
  const at = snapshot ?? (await readSnapshot(stores, table));
  return withTableScan(stores, table, at, at.files, (relation) =>
    stores.engine.withConnection(async (connection) =>
      (await connection.runAndReadAll(`SELECT ${list} FROM ${relation} ORDER BY __time`)).getRowsJS(),
    ),
  );
}

export async function idsIn(stores: Stores, table: TableRef, snapshot?: Snapshot) {
  return (await select(stores, table, "id", snapshot)).map(([id]) => Number(id));
}

export function upTo(count: number) {
  return Array.from({ length: count }, (_, index) => index);
}
