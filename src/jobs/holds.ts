import { holdConnections } from "../catalog/connections.js";
import type { Stores } from "../catalog/stores.js";
import type { Schemas } from "../contract/schemas.js";
import { targetsOf } from "../ingest/forwarding/targets.js";
import { findJob } from "./store/jobs.js";
import { FORWARDING_KEY } from "./store/keys.js";
import { usesConnections, type JobRecord } from "./store/record.js";

/** Keeps every connection that a job names, at any depth of its spec, from being deleted. */
export async function holdConnectionsOf(
  stores: Stores,
  { id, table, connectionName }: Pick<JobRecord, "id" | "table" | "connectionName">,
  spec: Schemas["JobSpec"],
): Promise<void> {
  const names = connectionsIn([{ connectionName }, "source" in spec && spec.source, targetsOf(spec)]);
  if (names.length > 0) await holdConnections(stores, table.project, id, [...new Set(names)]);
}

function connectionsIn(value: unknown): string[] {
  return Object.entries(typeof value === "object" && value ? value : {}).flatMap(([key, member]) =>
    key === "connectionName" && typeof member === "string" ? [member] : connectionsIn(member),
  );
}

/** Whether the job may yet read, or has rejects left to forward. */
export async function needsConnections(stores: Stores, id: string): Promise<boolean> {
  const job = await findJob(stores, id);
  return job !== undefined && (usesConnections(job) || (await stores.redis.sismember(FORWARDING_KEY, id)) === 1);
}
