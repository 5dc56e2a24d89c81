import { expect } from "vitest";
import { waitFor } from "../../support/wait.js";
import type { Pattern, Verdict } from "./gate.js";
import { ENTRY, type Rig, type Table } from "./rig.js";

/** Strikes while the worker named `who` waits at an access, and calls `release` when that access is to go on. */
type Fault = (who: string, release: (verdict?: Verdict) => void) => Promise<unknown>;

/** The faults of the random mix. Each returns once it has seen its own effect, and has undone it. */
export function faultsOf(rig: Rig, table: Table): Record<string, Fault> {
  const replace =
    (signal: NodeJS.Signals, end: string | number): Fault =>
    async (who, release) => {
      const worker = rig.named(who);
      worker.signal(signal);
      expect(await worker.ended).toBe(end);
      release();
      await rig.expireLocks();
      await rig.startWorker();
    };

  const refuse =
    (pattern: Pattern, verdict: Verdict, hits: number): Fault =>
    async (_, release) => {
      const refusals = rig.gate.on({ who: /^worker/, ...pattern }, () => verdict);
      release("away");
      await table.load(100);
      await refusals.reached(hits);
      refusals.lift();
    };

  return {
    "worker killed": replace("SIGKILL", "SIGKILL"),
    "worker stopped": replace("SIGTERM", 0),
    async "worker frozen past its lock"(who, release) {
      const worker = rig.named(who);
      worker.freeze();
      const other = rig.gate.on({ who: new RegExp(`^worker (?!${who.split(" ")[1]}$)`), key: ENTRY }, () => "go");
      release();
      await rig.expireLocks();
      await other.reached();
      other.lift();
      worker.wake();
    },
    async "API killed"(_, release) {
      release();
      await rig.restartApi();
    },
    async "Redis killed"(_, release) {
      await rig.redis.kill();
      release();
      expect((await rig.request("GET", "/jobs")).status).toBe(503);
      await rig.redis.start();
      await waitFor(() => rig.get("/jobs"));
    },
    "commit's reply lost": refuse({ action: "create", moment: "after" }, "away", 1),
    "store away": refuse({ action: /read|write|create/ }, "away", 8),
    "disk full": refuse({ action: "scratch" }, "full", 2),
  };
}
