import { workerData } from "piscina";
import { openStores, type StoreSettings } from "../src/catalog/stores.js";
import { runStep, STEP_ENGINE, type StepOrder } from "../src/jobs/steps.js";

const stores = openStores(workerData as StoreSettings, STEP_ENGINE);

// Starting DuckDB would otherwise fall to the first job.
await stores.engine.withConnection(async () => {});

export default function step(order: StepOrder): ReturnType<typeof runStep> {
  return runStep(stores, order);
}
