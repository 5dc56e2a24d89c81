import assert from "node:assert";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";

/** What a table's folder holds. It is read with none of the service's code, and with no help from Redis. */
export interface Stored {
  rows: { id: number; qty: number; job: string }[];
  /** The rejects that each job lists, but for those that a restart has superseded. */
  rejects: { id: number; job: string; number: number; recordNumber: number }[];
  /** The numbers of each job's rejects that were resolved or dismissed. */
  closures: { job: string; number: number; state: string }[];
  receipts: { jobId: string; attempt: number; state: string; tally: Record<string, any> }[];
}

const engine = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();

async function select(columns: string, path: string, rest = ""): Promise<any[]> {
  return (await engine.runAndReadAll(`SELECT ${columns} FROM read_parquet($1) ${rest}`, [path])).getRowObjectsJS();
}

export function logOf(folder: string): string[] {
  const names = readdirSync(join(folder, "_delta_log")).filter((name) => /^\d{20}\.json$/.test(name));
  names.sort().forEach((name, version) => assert.equal(parseInt(name), version, "The log has a gap."));
  return names.map((name) => join(folder, "_delta_log", name));
}

export function actionsIn(entry: string): any[] {
  const lines = readFileSync(entry, "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

function replayLog(folder: string) {
  const [files, sides, marks] = [new Set<string>(), new Map<string, any>(), new Map<string, any>()];
  const receipts: Stored["receipts"] = [];
  for (const { add, remove, commitInfo, domainMetadata } of logOf(folder).flatMap(actionsIn)) {
    if (add) files.add(add.path);
    if (remove) files.delete(remove.path);
    if (domainMetadata) marks.set(domainMetadata.domain, JSON.parse(domainMetadata.configuration));
    const { receipt, addSide = [], removeSide = [] } = JSON.parse(commitInfo?.tallyhouse ?? "{}");
    if (receipt) receipts.push(receipt);
    for (const path of removeSide) sides.delete(path);
    for (const side of addSide) sides.set(side.path, side);
  }
  return { files, sides, marks, receipts };
}

export async function readStored(folder: string): Promise<Stored> {
  const { files, sides, marks, receipts } = replayLog(folder);
  const [rows, rejects, closures]: [any[][], any[][], any[][]] = [[], [], []];
  for (const path of files)
    rows.push(await select("id::INT AS id, qty::INT AS qty, __job_id AS job", join(folder, path)));
  for (const { path, kind, jobId: job, details } of sides.values()) {
    if (kind === "closures") {
      const numbers = await select("number::INT AS number", join(folder, path));
      closures.push(numbers.map((closure) => ({ ...closure, job, state: details.state })));
    } else if (kind === "rejects") {
      const found = await select(
        `split_part(decode(raw), ',', 1)::INT AS id, (number + ${details.bases.number})::INT AS number,
         (record_number + ${details.bases.record})::INT AS recordNumber`,
        join(folder, path),
        "WHERE error_index = 0",
      );
      const current = marks.get(`tallyhouse.mark.superseded/${details.ownerId}`) ?? 0;
      rejects.push(found.filter(({ number }) => number >= current).map((reject) => ({ ...reject, job })));
    }
  }
  return { rows: rows.flat(), rejects: rejects.flat(), closures: closures.flat(), receipts };
}
