import { AggregatorRegistry, type Metric } from "prom-client";
import { listProjects } from "../../catalog/projects.js";
import type { Stores } from "../../catalog/stores.js";
import { collectJobs, collectQueue } from "./jobs.js";
import type { RequestMetrics } from "./requests.js";
import { collectStreams } from "./streams.js";
import { collectTables } from "./tables.js";

/**
 * Reads some metrics of these projects afresh, made with `registers: []`. A series that belongs to one project has
 * the label `project`; only the admin key sees any other.
 */
export type Collector = (stores: Stores, projects: string[]) => Promise<Metric[]>;

const COLLECTORS: Collector[] = [collectTables, collectJobs, collectQueue, collectStreams];

/** The Prometheus text of one project's series, or of all. */
export async function scrape(stores: Stores, requests: RequestMetrics, only: string | undefined): Promise<string> {
  const projects = only === undefined ? await listProjects(stores) : [only];
  const collected = await Promise.all(COLLECTORS.map((collect) => collect(stores, projects)));
  const metrics = await Promise.all([requests, ...collected.flat()].map((metric) => metric.get()));
  const visible = metrics.map((metric) => ({
    ...metric,
    values: metric.values.filter(({ labels }) => only === undefined || labels.project === only),
  }));
  return AggregatorRegistry.aggregate([visible]).metrics();
}
