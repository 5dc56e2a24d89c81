import assert from "node:assert";
import { statSync } from "node:fs";
import { audit, type Audit } from "../audit.js";
import { prepareDataset, type Dataset } from "../dataset.js";
import type { Load } from "../loaders/loader.js";
import { peerLoaders, type PeerName } from "../loaders/peers.js";
import { tallyhouseLoader } from "../loaders/tallyhouse.js";
import type { Workload } from "../workloads/workload.js";
import { median, megabytes, type Benchmark, type Report, type RunOptions } from "./suite.js";

type CheckedLoad = Load & Audit;

/** A file load by Tallyhouse and by each peer, in each of the workload's formats. */
export function loadBenchmarks(workload: Workload): Benchmark[] {
  return workload.formats.map((format) => ({
    name: `load/${workload.name}/${format}`,
    run: async (options) =>
      compareLoads(workload, await prepareDataset(workload, format, options.records ?? workload.records), options),
  }));
}

export async function compareLoads(
  workload: Workload,
  dataset: Dataset,
  options: RunOptions,
  peers?: PeerName[],
): Promise<Report> {
  const ours = await tallyhouseLoader(workload, dataset);
  const entries = [ours, ...peerLoaders(workload, dataset, peers)].map((loader) => ({
    loader,
    loads: [] as CheckedLoad[],
  }));

  // In turns, so that a slow spell of the machine falls on all alike.
  for (let run = 1; run <= options.runs; run++) {
    for (const { loader, loads } of entries) {
      const load = await loader.load();
      const outcome = await audit(workload, dataset, load.parquet);
      // A bad record may take its neighbour with it. A greater loss means that a peer is set up wrongly.
      assert(
        outcome.goodRecordsLost <= dataset.badRecords,
        `${loader.name} lost ${outcome.goodRecordsLost} good records`,
      );
      if (loader === ours) {
        assert.deepEqual(
          { ...outcome, kept: load.kept },
          { goodRecordsLost: 0, badRows: {}, kept: dataset.badRecords },
        );
      }
      loads.push({ ...load, ...outcome });
      console.error(`  run ${run}: ${loader.name} ${load.seconds.toFixed(2)} s`);
    }
  }
  await ours.close?.();

  const secondsOf = (loads: Load[]): number => median(loads.map(({ seconds }) => seconds));
  const size = megabytes(dataset.files.reduce((sum, file) => sum + statSync(file).size, 0));
  return {
    title: `${dataset.records} records, ${dataset.badRecords} of them bad, ${size}`,
    rows: entries.map(({ loader, loads }) => ({
      Loader: loader.name,
      Median: `${secondsOf(loads).toFixed(2)} s`,
      "First run": `${loads[0]!.seconds.toFixed(2)} s`,
      "Time over ours": (secondsOf(loads) / secondsOf(entries[0]!.loads)).toFixed(2),
      "Peak memory": megabytes(Math.max(...loads.map(({ peakBytes = 0 }) => peakBytes))),
      "With the bad records": describe(loads[0]!),
    })),
  };
}

function describe({ kept, badRows, goodRecordsLost }: CheckedLoad): string {
  const loaded = Object.entries(badRows).map(([fault, count]) => `${count} loaded (${fault})`);
  return [`${kept} kept`, ...loaded, ...(goodRecordsLost ? [`${goodRecordsLost} good records lost`] : [])].join("; ");
}
