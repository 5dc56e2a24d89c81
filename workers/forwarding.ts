import type { Stores } from "../src/catalog/stores.js";
import { forwardRejects, jobsToForward } from "../src/jobs/forwarding.js";
import { repeat } from "./repeat.js";

const LOOK_EVERY_MS = 250;
const JOBS_AT_ONCE = 8;

/** Copies rejects to their jobs' targets. Jobs do not wait for each other, since one's target may hang. */
export function startForwarding(stores: Stores): { close(): Promise<void> } {
  const running = new Set<string>();
  let turn = 0;
  return repeat(stores.log, "forward rejects", LOOK_EVERY_MS, async (signal) => {
    const waiting = (await jobsToForward(stores)).filter((id) => !running.has(id));
    for (let count = Math.min(waiting.length, JOBS_AT_ONCE - running.size); count > 0; count--) {
      const id = waiting[turn++ % waiting.length]!;
      running.add(id);
      void forwardRejects(stores, id, signal)
        .catch(
          (error: Error) =>
            signal.aborted || stores.log.warn({ jobId: id, reason: error.message }, "Could not forward rejects"),
        )
        .finally(() => running.delete(id));
    }
  });
}
