import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";

/** Runs a chore now and after each pause. One that fails is tried again the next time. */
export function repeat(
  log: Logger,
  name: string,
  pauseMs: number,
  chore: (signal: AbortSignal) => Promise<void>,
): { close(): Promise<void> } {
  const stopping = new AbortController();
  const { signal } = stopping;
  void (async (): Promise<void> => {
    while (!signal.aborted) {
      await chore(signal).catch(
        (error: Error) => signal.aborted || log.warn({ reason: error.message }, `Could not ${name}`),
      );
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  })();
  return { close: async () => stopping.abort() };
}
