import type { Metric } from "prom-client";
import type { Stores } from "../../catalog/stores.js";
import { apiDocument } from "../../contract/document.js";
import { countWorkers, withQueue } from "../../jobs/queue.js";
import { countJobs } from "../../jobs/store/listing.js";
import { metricOf, type Sample } from "./series.js";

export async function collectJobs(stores: Stores, projects: string[]): Promise<Metric[]> {
  const statuses = apiDocument().components.schemas.ExecutionStatus!.enum!;
  const count = async (project: string, status: string): Promise<Sample> => [
    { project, status },
    await countJobs(stores, project, { executionStatus: status }),
  ];
  const samples = await Promise.all(projects.flatMap((project) => statuses.map((status) => count(project, status))));
  return [metricOf("jobs", "Jobs that are in each state.", samples)];
}

export async function collectQueue(stores: Stores): Promise<Metric[]> {
  const [workers, { waiting = 0, prioritized = 0, active = 0, delayed = 0 }] = await Promise.all([
    countWorkers(stores),
    withQueue(stores, (queue) => queue.getJobCounts("waiting", "prioritized", "active", "delayed")),
  ]);
  return [
    metricOf("workers", "Worker processes that are connected.", [[{}, workers]]),
    metricOf("queue_steps", "Steps of jobs that wait for a worker, run, or are blocked by an outage.", [
      [{ state: "waiting" }, waiting + prioritized],
      [{ state: "running" }, active],
      [{ state: "blocked" }, delayed],
    ]),
  ];
}
