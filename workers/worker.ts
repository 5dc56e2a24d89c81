import { setFlagsFromString } from "node:v8";
import { openStores, type StoreSettings } from "../src/catalog/stores.js";
import { SWEEP_EVERY_MS, sweepJobs } from "../src/jobs/sweep.js";
import { startForwarding } from "./forwarding.js";
import { startHistory } from "./history.js";
import { repeat } from "./repeat.js";
import { startStepWorker, type Service } from "./steps.js";
import { startUpkeep } from "./upkeep.js";

/** Everything that a worker process does. */
export function startWorker(settings: StoreSettings): Service {
  // V8 counts short-lived buffers against the threads' small heaps, and would collect in full after every few pages.
  setFlagsFromString("--heap-growing-percent=200");
  const stores = openStores(settings);
  const consumers = [startStepWorker(stores, "steps"), startStepWorker(stores, "streams")];
  const parts = [
    ...consumers,
    startForwarding(stores),
    ...startHistory(stores),
    startUpkeep(settings),
    repeat(stores.log, "sweep jobs", SWEEP_EVERY_MS, () => sweepJobs(stores)),
  ];
  return {
    ready: Promise.all(consumers.map(({ ready }) => ready)),
    async close() {
      await Promise.all(parts.map((part) => part.close()));
      await stores.close();
    },
  };
}
