import type { Stores } from "../catalog/stores.js";

/** True for the one worker that has this chore's turn, and then for none until `ms` have passed. */
export async function takeTurn({ redis }: Stores, chore: string, ms: number): Promise<boolean> {
  return (await redis.set(`th:${chore}`, "1", "PX", ms, "NX")) !== null;
}
