import type { Sample } from "../../formats/format.js";
import { failure } from "../../ingest/receipt.js";
import { checkStream } from "../../ingest/stream/accept.js";
import { commitEnding } from "../../ingest/stream/commits.js";
import { loadStream, type StreamWatch } from "../../ingest/stream/load-stream.js";
import type { StreamSpec } from "../../ingest/stream/spec.js";
import { OffsetsLost } from "../../sources/streams/stream.js";
import { withStream } from "../../sources/streams/streams.js";
import { Conflict, TableDropped, type Receipt } from "../../tables/change.js";
import { enqueue } from "../queue.js";
import { readDocuments, updateRun } from "../store/jobs.js";
import { attemptOf } from "../store/record.js";
import { reporter } from "../streams/reporter.js";
import type { JobKind, StepContext } from "./kind.js";

/** One step that does not end by itself, on a queue of its own. */
export const STREAMING: JobKind<StreamSpec> = {
  async accept(stores, project, spec) {
    const { target, connection } = await checkStream({ stores, project }, spec);
    const topic = "topicName" in connection ? ` ${connection.topicName}` : "";
    const sourceLabel = `${connection.type} ${connection.name}${topic}`;
    return { table: await target.ensure(), connectionName: connection.name, sourceLabel };
  },

  async run(context) {
    try {
      return await runStream(context);
    } catch (error) {
      if (context.signal.aborted) throw error;
      if (error instanceof OffsetsLost) return failForLoss(context, error);
      if (!(error instanceof Conflict) || error instanceof TableDropped) throw error;
      return void (await startOver(context, error));
    }
  },

  cutShort: (stores, job, conclusion) => commitEnding(stores, attemptOf(job), conclusion),
};

async function runStream({ stores, job, signal }: StepContext): Promise<Receipt> {
  const { spec, given } = await readDocuments(stores, job.id, "spec", "given");
  const watch: StreamWatch = {
    signal,
    sample: given as Sample | undefined,
    onReport: reporter(stores, job),
    async onResolved({ resolved, sample, notes }) {
      await updateRun(stores, job, () => ({ documents: { resolvedSpec: resolved, given: sample }, notes }));
    },
  };
  const context = { stores, project: job.table.project };
  return withStream(context, job.connectionName!, signal, (stream, family) =>
    loadStream(stores, { ...attemptOf(job), spec: spec as StreamSpec, family }, stream, watch),
  );
}

function failForLoss({ stores, job }: StepContext, { message }: OffsetsLost): Promise<Receipt> {
  const advice = `Nothing was skipped. To go on from what the topic has, post to /jobs/${job.id}/reset and restart the job.`;
  return commitEnding(
    stores,
    attemptOf(job),
    failure("offset_out_of_range", "OffsetOutOfRange", `${message} ${advice}`),
  );
}

/** A new round ends every worker's run of this one. A stream lives long, so it may have any number. */
async function startOver({ stores, job }: StepContext, { message }: Conflict): Promise<void> {
  const note = {
    healthStatus: "ok" as const,
    code: "JobReplanned",
    message: `${message} The job goes on from its last commit.`,
  };
  const next = await updateRun(stores, job, ({ round }) => ({ record: { round: round + 1 }, notes: [note] }));
  if (next) await enqueue(stores, next);
}
