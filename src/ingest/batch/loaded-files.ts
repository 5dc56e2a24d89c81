import pLimit from "p-limit";
import type { Stores } from "../../catalog/stores.js";
import type { PinnedInput } from "../../sources/source.js";
import { findLoader } from "../../tables/endings.js";
import type { TableRef } from "../../tables/paths.js";
import type { Snapshot } from "../../tables/snapshot.js";

/** Marks as skipped each input whose content the table holds, or an earlier input has. */
export async function markLoaded(
  { storage }: Stores,
  table: TableRef,
  inputs: PinnedInput[],
  snapshot: Snapshot,
): Promise<PinnedInput[]> {
  const limit = pLimit(16);
  const loaders = await Promise.all(
    inputs.map(({ digest }) =>
      digest === undefined ? undefined : limit(findLoader, storage, table, snapshot, digest),
    ),
  );
  const earlier = new Map<string, string>();
  return inputs.map((input, index) => {
    const { digest, name } = input;
    if (digest === undefined) return input;
    const [job, twin] = [loaders[index], earlier.get(digest)];
    if (job !== undefined) return { ...input, skipped: `Job ${job} has already loaded this content into the table.` };
    if (twin !== undefined) return { ...input, skipped: `It has the same content as "${twin}".` };
    earlier.set(digest, name);
    return input;
  });
}
