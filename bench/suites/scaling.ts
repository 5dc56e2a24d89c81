import { prepareDataset } from "../dataset.js";
import { tallyhouseLoader } from "../loaders/tallyhouse.js";
import type { Format, Workload } from "../workloads/workload.js";
import { median, megabytes, type Benchmark } from "./suite.js";

const FACTOR = 10;

/** A workload at its usual size and at ten times that, each on a fresh worker, so that each peak of memory is its own. */
export function scalingBenchmarks(workload: Workload): Benchmark[] {
  return workload.formats.map((format) => ({
    name: `scaling/${format}`,
    async run({ records = workload.records, runs }) {
      const sizes = [records, records * FACTOR];
      const results = [];
      for (const size of sizes) results.push({ size, ...(await measure(workload, format, size, runs)) });
      return {
        title: `"${workload.name}" at two sizes`,
        rows: results.map(({ size, seconds, peakBytes }) => ({
          Records: String(size),
          Median: `${seconds.toFixed(2)} s`,
          "For each million": `${((seconds * 1e6) / size).toFixed(2)} s`,
          "Peak memory": megabytes(peakBytes),
        })),
      };
    },
  }));
}

async function measure(
  workload: Workload,
  format: Format,
  records: number,
  runs: number,
): Promise<{ seconds: number; peakBytes?: number }> {
  const loader = await tallyhouseLoader(workload, await prepareDataset(workload, format, records));
  const loads = [];
  for (let run = 0; run < runs; run++) loads.push(await loader.load());
  await loader.close?.();
  return { seconds: median(loads.map(({ seconds }) => seconds)), peakBytes: loads.at(-1)!.peakBytes };
}
