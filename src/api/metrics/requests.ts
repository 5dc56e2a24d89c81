import { Histogram } from "prom-client";

export type RequestMetrics = Histogram<"project" | "operation" | "status">;

/** No label takes a value that a caller can make up, so the number of series is bounded. */
export function createRequestMetrics(): RequestMetrics {
  return new Histogram({
    name: "tallyhouse_http_request_duration_seconds",
    help: "Time from a request's arrival to the end of its reply, in this API process.",
    labelNames: ["project", "operation", "status"],
    buckets: [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30],
    registers: [],
  });
}
