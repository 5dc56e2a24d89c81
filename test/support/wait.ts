import { setTimeout as sleep } from "node:timers/promises";

type Truthy<T> = Exclude<T, false | 0 | "" | null | undefined>;

/** Asks until the answer is truthy, and returns it. A throw counts as "not yet", and is the cause of a timeout. */
export async function waitFor<T>(condition: () => T | Promise<T>, timeoutMs = 45_000): Promise<Truthy<T>> {
  const timeout = new Error(`Still not true after ${timeoutMs} ms: ${condition.toString()}`);
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(20)) {
    try {
      const answer = await condition();
      if (answer) return answer as Truthy<T>;
    } catch (error) {
      timeout.cause = error;
    }
  }
  throw timeout;
}
