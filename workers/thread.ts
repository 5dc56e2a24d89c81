import { workerData } from "piscina";
import { openStores, type StoreSettings } from "../src/catalog/stores.js";
import { runStep, type StepOrder } from "../src/jobs/steps.js";

// There is a thread for each core, so each one's DuckDB keeps to one.
const stores = openStores(workerData as StoreSettings, { threads: 1, memoryLimit: "400MB" });

// Starting DuckDB would otherwise fall to the first job.
await stores.engine.withConnection(async () => {});

export default function step(order: StepOrder): ReturnType<typeof runStep> {
  return runStep(stores, order);
}
