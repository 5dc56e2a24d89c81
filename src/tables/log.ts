import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Outage } from "../contract/errors.js";
import type { Storage } from "../storage/storage.js";
import { assertFormat, FORMAT, toLines, type Action } from "./actions.js";
import type { Change } from "./change.js";
import { logKey, type TableAddress } from "./paths.js";

/** What an entry says about jobs, beside its Delta actions. */
export interface LedgerLine extends Pick<Change, "by" | "receipt" | "addSide" | "touched" | "removedRows" | "archive"> {
  removeSide?: string[];
}

/** One version of a table's log. */
export interface Entry {
  version: number;
  timestamp: number;
  operation: string;
  ledger: LedgerLine;
  actions: Action[];
}

const SETTLE_WAITS_MS = [0, 50, 250, 1000];

function parseEntry(content: Buffer, version: number, key: string): Entry {
  const lines = content.toString().split("\n");
  const actions = lines.filter((line) => line.trim() !== "").map((line) => JSON.parse(line) as Action);
  const { timestamp = 0, operation = "", tallyhouse } = actions.find((action) => action.commitInfo)?.commitInfo ?? {};
  const { format = FORMAT, ...ledger } = JSON.parse(tallyhouse ?? "{}") as LedgerLine & { format?: number };
  assertFormat(format, `The log entry ${key}`);
  if (actions.some(({ protocol }) => protocol && protocol.minReaderVersion > 1)) {
    throw new Error(`With the log entry ${key}, another tool turned on Delta features that Tallyhouse cannot read.`);
  }
  return { version, timestamp, operation, ledger, actions };
}

export async function readEntry(storage: Storage, table: TableAddress, version: number): Promise<Entry | undefined> {
  const key = logKey(table, version);
  const content = await storage.read(key);
  return content && parseEntry(content, version, key);
}

/** The entries from `version` to the end of the log. One read finds that there are none; a long tail is read ahead. */
export async function* entriesFrom(storage: Storage, table: TableAddress, version: number): AsyncIterable<Entry> {
  for (let next = version, ahead = 1; ; next += ahead, ahead = Math.min(next - version, 16)) {
    const reads = Array.from({ length: ahead }, (_, index) => readEntry(storage, table, next + index));
    for (const entry of await Promise.all(reads)) {
      if (!entry) return;
      yield entry;
    }
  }
}

/**
 * Writes the entry unless its version is taken, and gives it back as readers will see it; undefined if another writer
 * won. An `Outage` leaves the outcome open: the entry may be there, or may still arrive.
 */
export async function appendEntry(storage: Storage, table: TableAddress, entry: Entry): Promise<Entry | undefined> {
  const { version, timestamp, operation, ledger, actions } = entry;
  const tallyhouse = JSON.stringify({ format: FORMAT, ...ledger });
  const commitInfo = { timestamp, operation, engineInfo: "Tallyhouse", txnId: randomUUID(), tallyhouse };
  const [key, content] = [logKey(table, version), toLines([{ commitInfo }, ...actions])];
  return (await claim(storage, key, content)) ? parseEntry(content, version, key) : undefined;
}

/** A refusal may answer our own retry, and a failure may hide a success. The commit id in `content` settles both. */
async function claim(storage: Storage, key: string, content: Buffer): Promise<boolean> {
  let outage = new Outage(`The store neither takes nor shows ${key}.`);
  const noteOutage = (error: unknown): undefined => {
    if (!(error instanceof Outage)) throw error;
    outage = error;
  };
  for (const wait of SETTLE_WAITS_MS) {
    if (wait > 0) await sleep(wait);
    if (await storage.create(key, content).catch(noteOutage)) return true;
    const found = await storage.read(key).catch(noteOutage);
    if (found) return found.equals(content);
  }
  throw outage;
}
