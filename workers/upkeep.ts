import { openStores, type StoreSettings } from "../src/catalog/stores.js";
import { keepTables, UPKEEP } from "../src/jobs/upkeep.js";
import { repeat } from "./repeat.js";

const SWEEP_SCRATCH_EVERY_MS = 3_600_000;

/**
 * Checkpoints, compaction and clean-up. Rows are read and written by a DuckDB of its own, on one thread that is not this
 * event loop's, so upkeep neither delays the renewal of locks nor takes more than a core from jobs.
 */
export function startUpkeep(settings: StoreSettings): { close(): Promise<void> } {
  const stores = openStores(settings, { threads: 1, memoryLimit: "400MB" });
  const sweepScratch = (): Promise<void> => stores.storage.sweepScratch(new Date(Date.now() - UPKEEP.abandonedMs));
  const chores = [
    repeat(stores.log, "keep up the tables", UPKEEP.busyEveryMs, (signal) => keepTables(stores, signal)),
    repeat(stores.log, "sweep scratch files", SWEEP_SCRATCH_EVERY_MS, sweepScratch),
  ];
  return {
    async close() {
      await Promise.all(chores.map((chore) => chore.close()));
      await stores.close();
    },
  };
}
