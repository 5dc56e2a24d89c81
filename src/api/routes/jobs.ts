import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { checkBatch } from "../../ingest/batch/accept.js";
import { previewBatch } from "../../ingest/batch/preview.js";
import { targetsOf } from "../../ingest/forwarding/targets.js";
import { checkStatement } from "../../ingest/statements/accept.js";
import { readsTables } from "../../ingest/statements/showing.js";
import { previewStream } from "../../ingest/stream/preview.js";
import { changeStatus, replaceSpec } from "../../jobs/control.js";
import { createJob, type Posting } from "../../jobs/create.js";
import { editedSpec, withHiddenRecords } from "../../jobs/edit.js";
import { readDocuments, requireJob } from "../../jobs/store/jobs.js";
import { firstJobs } from "../../jobs/store/listing.js";
import { readLogs } from "../../jobs/store/logs.js";
import { watchJob } from "../../jobs/store/news.js";
import { liveTotals } from "../../jobs/store/progress.js";
import type { JobRecord } from "../../jobs/store/record.js";
import { resetStream } from "../../jobs/streams/reset.js";
import { viewFiles, viewJob, viewMetrics } from "../../jobs/view.js";
import { pinInputs } from "../../sources/sources.js";
import { may, requirePermission } from "../auth.js";
import type { Call, Handlers } from "../handler.js";
import { pageOf } from "../paging.js";
import { created, projectPath, type Reply } from "../reply.js";

type JobCall = Pick<Call<"getJob">, "stores" | "project" | "params" | "caller">;

export function jobOf({ stores, project, params }: JobCall): Promise<JobRecord> {
  return requireJob(stores, project, params.jobId);
}

function show({ stores, caller }: Pick<Call, "stores" | "caller">, job: JobRecord): Promise<Schemas["Job"]> {
  return viewJob(stores, job, may(caller, "ReadRejects"));
}

export function postingOf({ actionId, project, caller }: Pick<Call, "actionId" | "project" | "caller">): Posting {
  return { id: actionId, project, createdBy: { id: caller.id, name: caller.name } };
}

export async function createdJob(
  call: Pick<Call, "stores" | "caller" | "project">,
  job: JobRecord,
): Promise<Reply<Schemas["Job"]>> {
  return created(await show(call, job), projectPath(call.project, "jobs", job.id));
}

function requireSpecPermissions({ caller }: Pick<Call, "caller">, spec: Schemas["JobSpec"]): void {
  if (!may(caller, "AccessQueries") && readsTables(spec))
    requirePermission(caller, "AccessQueries", "read a table in a job");
  if (targetsOf(spec).length > 0) requirePermission(caller, "ReadRejects", "send rejects to a target");
}

async function giveSpec(call: JobCall, job: JobRecord, sent: Schemas["JobSpec"]): Promise<void> {
  const [shown, stored] = await Promise.all([show(call, job), readDocuments(call.stores, job.id, "spec")]);
  const spec = may(call.caller, "ReadRejects") ? sent : withHiddenRecords(sent, shown.spec, stored.spec);
  requireSpecPermissions(call, spec);
  await replaceSpec(call.stores, job, spec);
}

/** Only what differs is acted on: a failed job still desires "running", and sending that back must not restart it. */
async function applyEdits(call: JobCall, job: JobRecord, sent: Schemas["EditedJob"]): Promise<void> {
  const spec = editedSpec(await show(call, job), sent);
  if (spec) await giveSpec(call, job, spec);
  const { desiredExecutionStatus = job.desiredExecutionStatus } = sent;
  if (desiredExecutionStatus !== job.desiredExecutionStatus)
    await changeStatus(call.stores, await jobOf(call), { desiredExecutionStatus });
}

export const jobRoutes: Handlers = {
  async createJob(call) {
    requireSpecPermissions(call, call.body);
    return createdJob(call, await createJob(call.stores, postingOf(call), call.body));
  },

  async previewJob({ stores, project, caller, body: posted, signal }) {
    requireSpecPermissions({ caller }, posted);
    const body = posted.type === "sql" ? await checkStatement(stores, project, posted) : posted;
    if (body.type === "streaming") return previewStream({ stores, project }, body, signal);
    if (body.type !== "batch")
      throw badArgument({ target: "type", message: `A job of type "${body.type}" cannot be previewed.` });
    const { target, given } = await checkBatch(stores, project, body);
    const inputs = given.inputs ?? (await pinInputs({ stores, project }, body.source));
    return previewBatch({ stores, project }, body, target.definition, inputs);
  },

  async listJobs(call) {
    const { paginationLimit, paginationOffset } = call.query;
    const jobs = await firstJobs(call.stores, call.project, call.query, paginationLimit + 1, paginationOffset);
    const values = await Promise.all(jobs.slice(0, paginationLimit).map((job) => show(call, job)));
    return { values, moreResultsAvailable: jobs.length > paginationLimit };
  },

  getJob: async (call) => show(call, await jobOf(call)),

  async updateJob(call) {
    const { stores, body } = call;
    const job = await jobOf(call);
    if ("id" in body) await applyEdits(call, job, body);
    else if ("type" in body) await giveSpec(call, job, body);
    else await changeStatus(stores, job, body);
    return show(call, await jobOf(call));
  },

  getJobStatus: async (call) => ({ executionStatus: (await jobOf(call)).executionStatus }),

  async setJobStatus(call) {
    await changeStatus(call.stores, await jobOf(call), call.body);
    return { executionStatus: (await jobOf(call)).executionStatus };
  },

  async resetJob(call) {
    await resetStream(call.stores, await jobOf(call), call.signal);
    return show(call, await jobOf(call));
  },

  async getJobLogs(call) {
    const { stores, query } = call;
    const { id } = await jobOf(call);
    const read = (): Promise<Schemas["Logs"]> => readLogs(stores, id, query.cursor, query.paginationLimit);
    const page = await read();
    if (page.logs.length > 0 || !query.waitSeconds) return page;
    const waiting = new AbortController();
    const timer = setTimeout(() => waiting.abort(), query.waitSeconds * 1000);
    call.signal.addEventListener("abort", () => waiting.abort());
    const news = watchJob(stores, id, waiting.signal, () =>
      read().then((next) => (next.logs.length > 0 ? next : undefined)),
    );
    return (await news.finally(() => clearTimeout(timer))) ?? page;
  },

  getJobMetrics: async (call) => viewMetrics(call.stores, await jobOf(call)),

  getJobProgress: async (call) => ({ overallProgress: (await liveTotals(call.stores, await jobOf(call))).progress }),

  listJobFiles: async (call) => pageOf(await viewFiles(call.stores, await jobOf(call)), call.query),
};
