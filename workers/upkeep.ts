import { openStores, type Stores, type StoreSettings } from "../src/catalog/stores.js";
import { keepTables, UPKEEP } from "../src/jobs/upkeep.js";
import { repeat } from "./repeat.js";

/**
 * Checkpoints, compaction and clean-up. Rows are read and written by a DuckDB of its own, on one thread that is not this
 * event loop's, so upkeep neither delays the renewal of locks nor takes more than a core from jobs.
 */
export function startUpkeep(settings: StoreSettings): { close(): Promise<void> } {
  const stores = openStores(settings, { threads: 1, memoryLimit: "400MB" });
  const chores = [
    repeat(stores.log, "keep up the tables", UPKEEP.busyEveryMs, (signal) => keepTables(stores, signal)),
    startSweeping(stores),
  ];
  return {
    async close() {
      await Promise.all(chores.map((chore) => chore.close()));
      await stores.close();
    },
  };
}

/** Clears this machine's stale scratch files and unused copies. An API needs it too: it may have no worker beside it. */
export function startSweeping({ storage, log }: Stores): { close(): Promise<void> } {
  const sweep = (): Promise<void> => storage.sweepScratch(new Date(Date.now() - UPKEEP.abandonedMs));
  return repeat(log, "sweep scratch files", UPKEEP.abandonedMs / 6, sweep);
}
