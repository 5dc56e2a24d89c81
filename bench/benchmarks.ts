import { loadBenchmarks } from "./suites/load.js";
import type { Benchmark } from "./suites/suite.js";
import { orders } from "./workloads/orders.js";

/** A new workload or suite is one file, and one line here. */
export const BENCHMARKS: Benchmark[] = [
  ...loadBenchmarks(orders("orders", 0.001)),
  ...loadBenchmarks(orders("tenth-bad", 0.1)),
];
