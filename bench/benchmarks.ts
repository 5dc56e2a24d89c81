import { formatBenchmarks } from "./suites/formats.js";
import { INTERFACES } from "./suites/interfaces.js";
import { loadBenchmarks } from "./suites/load.js";
import { LONG_LOG } from "./suites/long-log.js";
import { LISTING } from "./suites/listing.js";
import { POLLING } from "./suites/polling.js";
import { REJECTS } from "./suites/rejects.js";
import { scalingBenchmarks } from "./suites/scaling.js";
import { SMALL_JOB } from "./suites/small-job.js";
import { sqlBenchmarks } from "./suites/sql.js";
import { START_UP } from "./suites/start-up.js";
import { STREAMS } from "./suites/streams.js";
import type { Benchmark } from "./suites/suite.js";
import { orders } from "./workloads/orders.js";
import { INFERRED, LONG_TEXT, NESTED, QUOTED, SHUFFLED, SMALL_FILES, SPARSE, WIDE } from "./workloads/shapes.js";

/** A new workload or suite is one file, and one line here. */
export const BENCHMARKS: Benchmark[] = [
  ...loadBenchmarks(orders("orders", 0.001)),
  ...loadBenchmarks({ ...orders("tenth-bad", 0.1), records: 2_000_000 }),
  ...formatBenchmarks(orders("all-good", 0)),
  ...STREAMS,
  ...[WIDE, SPARSE, LONG_TEXT, NESTED, QUOTED, SHUFFLED, INFERRED, SMALL_FILES].flatMap(loadBenchmarks),
  ...scalingBenchmarks({ ...orders("orders", 0.001), records: 2_000_000 }),
  ...REJECTS,
  ...INTERFACES,
  ...POLLING,
  LISTING,
  SMALL_JOB,
  START_UP,
  ...sqlBenchmarks(orders("orders", 0.001)),
  LONG_LOG,
];
