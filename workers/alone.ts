import { fork } from "node:child_process";
import type { StoreSettings } from "../src/catalog/stores.js";
import { packagePath } from "../src/contract/package.js";
import type { StepOrder, StepOutcome } from "../src/jobs/steps.js";

export interface AloneOrder {
  settings: StoreSettings;
  order: StepOrder;
}

/** Runs a step in a process of its own, where a crash harms no other job. Throws if that process ends first. */
export function runAlone(message: AloneOrder, signal: AbortSignal): Promise<StepOutcome> {
  const child = fork(packagePath("dist/workers/alone-process.js"), { signal, killSignal: "SIGKILL" });
  return new Promise<StepOutcome>((resolve, reject) => {
    child.on("message", resolve).on("error", reject);
    child.on("exit", (code, cause) => reject(new Error(`The step's own process ended (${cause ?? code}).`)));
    child.send(message);
  }).finally(() => child.kill("SIGKILL"));
}
