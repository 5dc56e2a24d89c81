import type { Stores } from "../../catalog/stores.js";
import { Outage, RequestError } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { positionsOf } from "../../ingest/stream/ledger.js";
import { withStream } from "../../sources/streams/streams.js";
import { readSnapshot } from "../../tables/read.js";
import { pack, unpack } from "../store/jobs.js";
import { lagKey } from "../store/keys.js";
import type { JobRecord } from "../store/record.js";

type Partitions = Schemas["PartitionPosition"][];

const FRESH_MS = 2000;
const PATIENCE_MS = 2000;

export function lagCommand(id: string, partitions: Partitions): [string, string, string] {
  return ["SET", lagKey(id), pack({ at: Date.now(), partitions })];
}

/**
 * A busy stream reports its own lag. One that is suspended, stuck or has no worker cannot, and is the one that falls
 * behind, so then the source is asked. If that is away too, the last answer stands.
 */
export async function readLag(
  stores: Stores,
  { id, table, connectionName, executionStatus }: JobRecord,
): Promise<Partitions> {
  const { at = 0, partitions = [] } =
    unpack<{ at: number; partitions: Partitions }>(await stores.redis.get(lagKey(id))) ?? {};
  if (Date.now() - at < FRESH_MS || executionStatus === "canceled") return partitions;
  const snapshot = await readSnapshot(stores, table);
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const current = await withStream({ stores, project: table.project }, connectionName!, signal, (stream, family) =>
    stream.lag(positionsOf(snapshot, family)),
  ).catch((error: unknown) => {
    if (error instanceof Outage || error instanceof RequestError || signal.aborted) return partitions;
    throw error;
  });
  await stores.redis.call(...lagCommand(id, current));
  return current;
}
