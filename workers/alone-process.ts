import { openStores } from "../src/catalog/stores.js";
import { runStep, STEP_ENGINE } from "../src/jobs/steps.js";
import type { AloneOrder } from "./alone.js";

// The channel closes however the worker ends.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));

process.on("message", async ({ settings, order }: AloneOrder) => {
  process.send!(await runStep(openStores(settings, STEP_ENGINE), order));
});
