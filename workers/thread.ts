import { workerData } from "piscina";
import { openStores, type StoreSettings } from "../src/catalog/stores.js";
import { warmUp } from "../src/ingest/warm-up.js";
import { runStep, STEP_ENGINE, type StepOrder } from "../src/jobs/steps.js";
import { haltWhenOrdered, type HaltOrder } from "./halt.js";

const { settings, haltOrder } = workerData as { settings: StoreSettings; haltOrder: HaltOrder };
const stores = openStores(settings, STEP_ENGINE);
void haltWhenOrdered(haltOrder, stores.engine);

export function getReady(): Promise<void> {
  return warmUp(stores);
}

export default function step(order: StepOrder): ReturnType<typeof runStep> {
  return runStep(stores, order);
}
