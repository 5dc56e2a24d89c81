import type { Stores } from "../../catalog/stores.js";
import type { Schemas } from "../../contract/schemas.js";
import { accepted } from "../../contract/tally.js";
import type { SystemTable } from "../../query/system-tables.js";
import { matchingJobs } from "../store/listing.js";
import { liveTotals } from "../store/progress.js";
import { healthOf, type JobRecord } from "../store/record.js";
import { viewFiles } from "../view.js";
import { ERRORS_TABLE } from "./errors.js";
import { listedTable, type Columns } from "./listed.js";

interface Counted {
  job: JobRecord;
  totals: Schemas["Totals"];
}

const JOB: Columns<Counted> = {
  job_id: ["string", ({ job }) => job.id],
  table_name: ["string", ({ job }) => job.table.name],
};

const TOTALS: Columns<Counted> = {
  records_read: ["long", ({ totals }) => totals.numRowsRead],
  records_loaded: ["long", ({ totals }) => accepted(totals)],
  records_failed: ["long", ({ totals }) => totals.numRowsSkippedByError],
  records_filtered: ["long", ({ totals }) => totals.numRowsSkippedByFilter],
  records_warned: ["long", ({ totals }) => totals.numRowsProcessedWithWarning],
  rows_persisted: ["long", ({ totals }) => totals.numRowsPersisted],
  bytes_read: ["long", ({ totals }) => totals.numBytesProcessed],
};

const JOBS = listedTable<Counted>(
  {
    ...JOB,
    type: ["string", ({ job }) => job.type],
    status: ["string", ({ job }) => job.executionStatus],
    status_message: ["string", ({ job }) => job.statusMessage],
    health: ["string", ({ job }) => healthOf(job).status],
    health_code: ["string", ({ job }) => healthOf(job).code],
    ...TOTALS,
    attempt: ["long", ({ job }) => job.attempt],
    replay_of: ["string", ({ job }) => job.replayOf],
    created_by: ["string", ({ job }) => job.createdBy.name],
    created_at: ["timestamp", ({ job }) => job.createdTimestamp],
    started_at: ["timestamp", ({ job }) => job.startedTimestamp],
    completed_at: ["timestamp", ({ job }) => job.completedTimestamp],
  },
  async function* (stores: Stores, project: string) {
    for await (const job of matchingJobs(stores, project, { sortOrder: "asc" }))
      yield { job, totals: (await liveTotals(stores, job)).tally };
  },
);

const JOB_FILES = listedTable<Counted & Schemas["JobFile"]>(
  {
    ...JOB,
    file_name: ["string", ({ name }) => name],
    status: ["string", ({ status }) => status],
    status_message: ["string", ({ statusMessage }) => statusMessage],
    ...TOTALS,
  },
  async function* (stores: Stores, project: string) {
    for await (const job of matchingJobs(stores, project, { sortOrder: "asc" }))
      yield* (await viewFiles(stores, job)).map((file) => ({ job, ...file }));
  },
);

/** The tables of the `sys` schema, by name. */
export const SYSTEM_TABLES = new Map<string, SystemTable>([
  ["jobs", JOBS],
  ["job_files", JOB_FILES],
  ["errors", ERRORS_TABLE],
]);
