import type { Metric } from "prom-client";
import type { Stores } from "../../catalog/stores.js";
import { firstJobs } from "../../jobs/store/listing.js";
import { healthOf } from "../../jobs/store/record.js";
import { openCounts } from "../../rejects/open-counts.js";
import type { Snapshot } from "../../tables/snapshot.js";
import { allTables } from "../../tables/tables.js";
import { metricOf, type Sample } from "./series.js";

const OUTCOMES = ["loaded", "rejected", "filtered"] as const;
const HEALTHS = ["ok", "warn", "error"] as const;
const MOST_RUNNING_JOBS = 1000;

interface Reading {
  labels: { project: string; table: string };
  snapshot: Snapshot;
  health: (typeof HEALTHS)[number];
}

/** The counts come from each table's log, so every API process gives the same ones, and no restart resets them. */
export async function collectTables(stores: Stores, projects: string[]): Promise<Metric[]> {
  const tables = (await Promise.all(projects.map((project) => readTables(stores, project)))).flat();
  const records = tables.flatMap(({ labels, snapshot }) =>
    OUTCOMES.map((outcome): Sample => [{ ...labels, outcome }, snapshot.intake[outcome]]),
  );
  const open = tables.map(({ labels, snapshot }): Sample => {
    return [labels, [...openCounts(snapshot).values()].reduce((sum, count) => sum + count, 0)];
  });
  const healths = tables.flatMap(({ labels, health }) =>
    HEALTHS.map((status): Sample => [{ ...labels, status }, Number(status === health)]),
  );
  const commits = tables.flatMap(({ labels, snapshot: { intake } }): Sample[] =>
    intake.loadedAt === undefined ? [] : [[labels, intake.loadedAt / 1000]],
  );
  return [
    metricOf("table_records_total", "Records that jobs have committed to the table, by what became of them.", records),
    metricOf("table_open_rejects", "Rejects that are not yet resolved or dismissed.", open),
    metricOf("table_health", "1 for the worst health among the table's latest and running jobs.", healths),
    metricOf("table_last_commit_timestamp_seconds", "When a commit last loaded records into the table.", commits),
  ];
}

async function readTables(stores: Stores, project: string): Promise<Reading[]> {
  const [tables, ...running] = await Promise.all([
    allTables(stores, project),
    ...["running", "idle"].map((executionStatus) => firstJobs(stores, project, { executionStatus }, MOST_RUNNING_JOBS)),
  ]);
  const live = tables.filter(({ snapshot }) => !snapshot.dropped);
  return Promise.all(
    live.map(async ({ table: { id, name }, snapshot }) => {
      const latest = await firstJobs(stores, project, { targetTableName: name, sortColumn: "lastUpdatedTimestamp" }, 1);
      // Canceling a job is somebody's wish, and no fault of the table's.
      const jobs = [latest, ...running]
        .flat()
        .filter((job) => job.table.id === id && job.executionStatus !== "canceled");
      const health = HEALTHS.findLast((status) => jobs.some((job) => healthOf(job).status === status)) ?? "ok";
      return { labels: { project, table: name }, snapshot, health };
    }),
  );
}
