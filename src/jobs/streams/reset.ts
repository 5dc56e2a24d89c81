import type { Stores } from "../../catalog/stores.js";
import { badArgument, RequestError } from "../../contract/errors.js";
import { rewindOffsets, skipLostOffsets } from "../../ingest/stream/reset.js";
import type { StreamSpec } from "../../ingest/stream/spec.js";
import type { Stream } from "../../sources/streams/stream.js";
import { withStream } from "../../sources/streams/streams.js";
import { enqueueOrLeave } from "../queue.js";
import { readDocuments, updateJob } from "../store/jobs.js";
import { lagKey } from "../store/keys.js";
import { attemptOf, type JobRecord } from "../store/record.js";
import { surveyClaims } from "./claims.js";

const RESET_MESSAGE = "The lost offsets were skipped. Set the job running to go on.";

/** Moves a stream's offsets, running or not. It starts no job. The commit fences a worker that is reading. */
export async function resetStream(stores: Stores, job: JobRecord, signal: AbortSignal): Promise<void> {
  if (job.type !== "streaming") throw badArgument({ message: "Only a streaming job has offsets to reset." });
  if (job.executionStatus === "canceled") throw new RequestError("StateConflict", "The job is canceled.");
  const {
    id,
    table: { project },
  } = job;
  const spec = (await readDocuments(stores, id, "spec")).spec as StreamSpec;
  // The offsets of a failed job may since have passed to another.
  await surveyClaims(stores, { id, project, spec: { ...spec, replaceRunning: false } });

  // The job stays failed for this cause until it is restarted, so a repeated request loads nothing twice.
  const isLost = job.health.code === "offset_out_of_range";
  const note = await withStream({ stores, project }, job.connectionName!, signal, (stream, family) => {
    if (!stream.rewind)
      throw badArgument({ message: "Pushed events are gone once they are loaded, so they cannot be reset." });
    return (isLost ? skipLostOffsets : rewindOffsets)(
      stores,
      { ...attemptOf(job), spec, family },
      stream as Required<Stream>,
    );
  });
  const next = await updateJob(stores, id, ({ round, health }) => ({
    record: { round: round + 1, ...(health.code === "offset_out_of_range" && { statusMessage: RESET_MESSAGE }) },
    notes: [note],
  }));
  await stores.redis.del(lagKey(id));
  if (next) await enqueueOrLeave(stores, next);
}
