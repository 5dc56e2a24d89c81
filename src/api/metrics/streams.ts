import type { Metric } from "prom-client";
import { matchingJobs } from "../../jobs/store/listing.js";
import { usesConnections, type JobRecord } from "../../jobs/store/record.js";
import { readLag } from "../../jobs/streams/lag.js";
import type { Stores } from "../../catalog/stores.js";
import { metricOf, type Sample } from "./series.js";

/** Where each stream stands that is running or suspended. */
export async function collectStreams(stores: Stores, projects: string[]): Promise<Metric[]> {
  const [lags, offsets, blocked]: [Sample[], Sample[], Sample[]] = [[], [], []];

  const jobs: JobRecord[] = [];
  for (const project of projects) {
    // Not status by status: a stream that went idle in between would be found twice, and its numbers added up.
    for await (const job of matchingJobs(stores, project, { type: "streaming" }))
      if (usesConnections(job)) jobs.push(job);
  }
  await Promise.all(
    jobs.map(async (job) => {
      const labels = { project: job.table.project, table: job.table.name, job_id: job.id };
      blocked.push([labels, Number(job.phase === "blocked")]);
      for (const { topic, partition, lag, offset } of await readLag(stores, job)) {
        const place = { ...labels, topic: topic!, partition: String(partition) };
        lags.push([place, lag]);
        offsets.push([place, offset]);
      }
    }),
  );
  return [
    metricOf("stream_lag_records", "How far a partition is behind its source.", lags),
    metricOf("stream_next_offset", "The next offset to read from a partition.", offsets),
    metricOf("stream_blocked", "1 while a stream waits for something that is away.", blocked),
  ];
}
