import { Counter, Gauge } from "prom-client";

export type Sample = [labels: Record<string, string>, value: number];

/** A metric that holds these samples, for one scrape. A name that ends in `_total` is a counter's. */
export function metricOf(name: string, help: string, samples: Sample[]): Counter | Gauge {
  const settings = { name: `tallyhouse_${name}`, help, labelNames: Object.keys(samples[0]?.[0] ?? {}), registers: [] };
  const metric = name.endsWith("_total") ? new Counter(settings) : new Gauge(settings);
  for (const [labels, value] of samples) metric.inc(labels, value);
  return metric;
}
