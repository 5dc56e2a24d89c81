import type { Stores } from "../src/catalog/stores.js";
import { recoverIfNeeded } from "../src/jobs/recovery.js";
import { applyRetention } from "../src/jobs/retention.js";
import { takeTurn } from "../src/jobs/turns.js";
import { repeat } from "./repeat.js";

const RECOVERY_PAUSE_MS = 1000;
const RETENTION_PAUSE_MS = 60_000;
const RETENTION_EVERY_MS = 60 * 60_000;

/** Keeps the history of jobs whole and bounded: finds what Redis has lost, and removes what is old. */
export function startHistory(stores: Stores): { close(): Promise<void> }[] {
  return [
    repeat(stores.log, "recover jobs", RECOVERY_PAUSE_MS, (signal) => recoverIfNeeded(stores, signal)),
    repeat(stores.log, "remove old jobs", RETENTION_PAUSE_MS, async () => {
      if (await takeTurn(stores, "retention", RETENTION_EVERY_MS)) await applyRetention(stores, Date.now());
    }),
  ];
}
