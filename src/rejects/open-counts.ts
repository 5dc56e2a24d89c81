import type { Snapshot } from "../tables/snapshot.js";
import type { RejectFile } from "./files.js";
import { supersededBelow } from "./superseding.js";

/** How many open rejects each job has, for those that have any. It opens no file, and counts no replay's copies. */
export function openCounts(snapshot: Snapshot): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { kind, jobId, details } of snapshot.dropped ? [] : snapshot.sides) {
    if (kind !== "rejects" && kind !== "closures") continue;
    const { ownerId = jobId, count, warnings = 0, to } = details as RejectFile;
    if (ownerId !== jobId || to <= supersededBelow(snapshot, jobId)) continue;
    counts.set(jobId, (counts.get(jobId) ?? 0) + (kind === "rejects" ? count - warnings : -count));
  }
  return new Map([...counts].filter(([, count]) => count > 0));
}
