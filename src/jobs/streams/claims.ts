import { findConnection } from "../../catalog/connections.js";
import type { Stores } from "../../catalog/stores.js";
import { badArgument } from "../../contract/errors.js";
import type { StreamSpec } from "../../ingest/stream/spec.js";
import { isExclusive } from "../../sources/streams/streams.js";
import { stopJob } from "../ending.js";
import { findJob } from "../store/jobs.js";
import { claimsKey } from "../store/keys.js";
import { usesConnections, type JobRecord } from "../store/record.js";

// A table has one stream at a time, and so has a push connection. A claim names its job and lapses when that job ends.

/** How long a claim counts before its job's record shows it. */
const GRACE_MS = 5000;

/** ARGV: the new claim, then each name with the claim that was found under it. */
const CLAIM = `
  for at = 2, #ARGV, 2 do
    if (redis.call('HGET', KEYS[1], ARGV[at]) or '') ~= ARGV[at + 1] then return 0 end
  end
  for at = 2, #ARGV, 2 do redis.call('HSET', KEYS[1], ARGV[at], ARGV[1]) end
  return 1`;

export interface Claimant {
  id: string;
  project: string;
  spec: StreamSpec;
}

interface Survey {
  found: [name: string, claim: string][];
  /** The table's stream, which the claimant is to replace. */
  replaced?: JobRecord;
}

/** Throws a 400 if another stream is in the way. It changes nothing. */
export async function surveyClaims(stores: Stores, { id, project, spec }: Claimant): Promise<Survey> {
  const { target, source } = spec;
  const connection = await findConnection(stores, project, source.connectionName);
  const names = [
    `table ${target.tableName}`,
    ...(connection && isExclusive(connection) ? [`source ${connection.id}`] : []),
  ];
  const claims = (await stores.redis.hmget(claimsKey(project), ...names)).map((claim) => claim ?? "");
  const [ofTable, ofSource] = await Promise.all(claims.map((claim) => rivalOf(stores, id, claim)));
  if (ofSource && ofSource.id !== ofTable?.id) {
    const message = `Job ${ofSource.id} already loads the events of "${source.connectionName}". A push connection feeds one table.`;
    throw badArgument({ target: "source.connectionName", message });
  }
  if (ofTable && !(spec.replaceRunning && ofTable.job)) {
    const message = `The table "${target.tableName}" already has a stream, job ${ofTable.id}. Cancel it, or post a job with replaceRunning.`;
    throw badArgument({ target: "target.tableName", message });
  }
  return { found: names.map((name, index) => [name, claims[index]!]), replaced: ofTable?.job };
}

/** Makes the job its table's stream, canceling the one before if the spec says so. */
export async function claimStream(stores: Stores, claimant: Claimant): Promise<void> {
  // A try fails only because another job got through.
  for (;;) {
    const { found, replaced } = await surveyClaims(stores, claimant);
    if (replaced) await stopJob(stores, replaced, "canceled");
    const claim = `${claimant.id} ${Date.now()}`;
    if (await stores.redis.eval(CLAIM, 1, claimsKey(claimant.project), claim, ...found.flat())) return;
  }
}

async function rivalOf(
  stores: Stores,
  own: string,
  claim: string,
): Promise<{ id: string; job?: JobRecord } | undefined> {
  const [id, time] = claim.split(" ");
  if (!id || id === own) return undefined;
  const job = await findJob(stores, id);
  if (job && usesConnections(job)) return { id, job };
  const isOnItsWay =
    Date.now() - Number(time) < GRACE_MS && (!job || Date.parse(job.lastUpdatedTimestamp) < Number(time));
  return isOnItsWay ? { id } : undefined;
}
