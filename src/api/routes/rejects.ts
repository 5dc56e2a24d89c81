import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { downloadRejects } from "../../ingest/rejects/downloads.js";
import { presentReject } from "../../ingest/rejects/presentation.js";
import { selectionOf } from "../../ingest/rejects/replay.js";
import { previewReplay, rejectScope, startReplay } from "../../jobs/replays.js";
import { dismissRejects } from "../../rejects/dismissal.js";
import { readRejects } from "../../rejects/reader.js";
import type { RejectFilter } from "../../rejects/scan.js";
import { summarizeRejects } from "../../rejects/summary.js";
import type { Handlers } from "../handler.js";
import { streamed } from "../reply.js";
import { createdJob, jobOf, postingOf } from "./jobs.js";

type FilterQuery = Pick<RejectFilter, "code" | "columnName" | "sourceName"> & { state?: Schemas["RejectState"] };

function filterOf({ code, columnName, sourceName, state }: FilterQuery): RejectFilter {
  return { code, columnName, sourceName, states: state && [state] };
}

export const rejectRoutes: Handlers = {
  async listRejects(call) {
    const { stores, query } = call;
    const scope = await rejectScope(stores, await jobOf(call));
    const { cursor = "0" } = query;
    if (!/^\d{1,15}$/.test(cursor))
      throw badArgument({ target: "cursor", message: "It must be the nextCursor of an earlier reply." });
    const { rejects, next } = await readRejects(stores, scope, filterOf(query), Number(cursor), query.paginationLimit);
    return { values: rejects.map((reject) => presentReject(reject)), nextCursor: next?.toString() };
  },

  async getRejectSummary(call) {
    const causes = await summarizeRejects(call.stores, await rejectScope(call.stores, await jobOf(call)));
    return { values: causes.map((cause) => ({ ...cause, example: presentReject(cause.example) })) };
  },

  async downloadRejects(call) {
    const { stores, query } = call;
    const scope = await rejectScope(stores, await jobOf(call));
    const { contentType, extension, chunks } = await downloadRejects(stores, scope, filterOf(query), query.format);
    return streamed(contentType, chunks, {
      "Content-Disposition": `attachment; filename="rejects-${scope.jobId}.${extension}"`,
    });
  },

  async dismissRejects(call) {
    const scope = await rejectScope(call.stores, await jobOf(call));
    const { filter } = selectionOf(scope, call.body);
    return { dismissed: await dismissRejects(call.stores, scope.table, scope.jobId, filter) };
  },

  async replayJob(call) {
    const { stores, query, body = {} } = call;
    const job = await jobOf(call);
    return query.preview
      ? previewReplay(stores, job, body)
      : createdJob(call, await startReplay(stores, postingOf(call), job, body));
  },
};
