import type { Child } from "./child.js";

const FIRST_DELAY_MS = 100;
const LONGEST_DELAY_MS = 10_000;

/** Replaces `first` whenever it ends, more slowly while it keeps ending at once. Returns the function that stops it. */
export function keepRunning(
  first: Child,
  start: () => Child,
  onEnd: (how: number | string) => void,
): () => Promise<void> {
  let current = first;
  let stopping = false;
  let restart: NodeJS.Timeout | undefined;

  async function watch(delayMs: number): Promise<void> {
    const startedAt = Date.now();
    const how = await current.ended;
    if (stopping) return;
    onEnd(how);
    const waitMs = Date.now() - startedAt > LONGEST_DELAY_MS ? FIRST_DELAY_MS : delayMs;
    restart = setTimeout(() => {
      current = start();
      void watch(Math.min(waitMs * 2, LONGEST_DELAY_MS));
    }, waitMs);
  }

  void watch(FIRST_DELAY_MS);
  return () => {
    stopping = true;
    clearTimeout(restart);
    return current.stop();
  };
}
