import { randomUUID } from "node:crypto";

export interface TableRef {
  project: string;
  id: string;
  name: string;
}

/** Enough to find a table in storage. */
export type TableAddress = Pick<TableRef, "project" | "id">;

export const LOG_FOLDER = "_delta_log";

export function tablesFolder(project: string): string {
  return `projects/${project}/tables`;
}

/** The storage key of a path within a table or, without one, of the table's folder. */
export function tableKey({ project, id }: TableAddress, path?: string): string {
  const folder = `${tablesFolder(project)}/${id}`;
  return path === undefined ? folder : `${folder}/${path}`;
}

export function logKey(table: TableAddress, version: number, extension = "json"): string {
  return tableKey(table, `${LOG_FOLDER}/${String(version).padStart(20, "0")}.${extension}`);
}

/**
 * A path for a file that a commit will add. Data files take no folder; side files take one that starts with `_`, which
 * other Delta tools leave alone. The name holds the time of staging, so the commit and the clean-up judge a file's age
 * by the same number, whatever their machines' clocks say.
 */
export function newFilePath(folder?: string, extension = "parquet"): string {
  const name = `part-${Date.now()}-${randomUUID()}.${extension}`;
  return folder ? `${folder}/${name}` : name;
}

/** When `newFilePath` made this path, in epoch milliseconds. Undefined for every other path. */
export function stagedAt(path: string): number | undefined {
  const time = /(?:^|\/)part-(\d{13})-[\da-f-]{36}\.[^/]+$/.exec(path)?.[1];
  return time === undefined ? undefined : Number(time);
}
