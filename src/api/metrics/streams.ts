import { Gauge } from "prom-client";
import { matchingJobs } from "../../jobs/store/listing.js";
import type { JobRecord } from "../../jobs/store/record.js";
import { readLag } from "../../jobs/streams/lag.js";
import type { Stores } from "../../catalog/stores.js";

/** Where each stream stands that is running or suspended. */
export async function collectStreams(stores: Stores, projects: string[]): Promise<Gauge[]> {
  const gauge = (name: string, help: string, ...more: string[]): Gauge =>
    new Gauge({
      name: `tallyhouse_stream_${name}`,
      help,
      labelNames: ["project", "table", "job_id", ...more],
      registers: [],
    });
  const lag = gauge("lag_records", "How far a partition is behind its source.", "topic", "partition");
  const offset = gauge("next_offset", "The next offset to read from a partition.", "topic", "partition");
  const blocked = gauge("blocked", "1 while a stream waits for something that is away.");

  const jobs: JobRecord[] = [];
  for (const project of projects) {
    for (const executionStatus of ["pending", "running", "idle", "suspended"])
      for await (const job of matchingJobs(stores, project, { type: "streaming", executionStatus })) jobs.push(job);
  }
  await Promise.all(
    jobs.map(async (job) => {
      const labels = { project: job.table.project, table: job.table.name, job_id: job.id };
      blocked.set(labels, Number(job.phase === "blocked"));
      for (const { topic, partition, ...position } of await readLag(stores, job)) {
        lag.set({ ...labels, topic, partition }, position.lag);
        offset.set({ ...labels, topic, partition }, position.offset);
      }
    }),
  );
  return [lag, offset, blocked];
}
