import { setTimeout as sleep } from "node:timers/promises";
import type { Engine } from "../src/engine/engine.js";

const ORDERED = 0;
const HALTED = 1;

/** An engine that is still lent after this long has been interrupted, and its user waits for Redis or the store. */
const MOST_WAIT_MS = 2000;
const CHECK_EVERY_MS = 5;

/** Memory that a pool shares with its threads. A message would miss a thread that is still starting. */
export type HaltOrder = Int32Array<SharedArrayBuffer>;

export function newHaltOrder(): HaltOrder {
  return new Int32Array(new SharedArrayBuffer(8));
}

/** For each thread. */
export async function haltWhenOrdered(order: HaltOrder, engine: Engine): Promise<void> {
  await Atomics.waitAsync(order, ORDERED, 0).value;
  await engine.halt();
  Atomics.add(order, HALTED, 1);
}

/** For the pool, before it ends its threads. */
export async function haltEngines(order: HaltOrder, threads: number): Promise<void> {
  Atomics.store(order, ORDERED, 1);
  Atomics.notify(order, ORDERED);
  const deadline = Date.now() + MOST_WAIT_MS;
  while (Atomics.load(order, HALTED) < threads && Date.now() < deadline) await sleep(CHECK_EVERY_MS);
}
