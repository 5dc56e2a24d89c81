import assert from "node:assert";
import { openAsBlob } from "node:fs";
import { basename } from "node:path";
import { createClient, type Schemas } from "../../src/client/client.js";
import { startService, type Service } from "../../test/support/service.js";
import { prepareDataset, type Dataset } from "../dataset.js";
import { jobOf, tableOf, untilEnded } from "../loaders/tallyhouse.js";
import { orders } from "../workloads/orders.js";
import type { Format } from "../workloads/workload.js";
import { elapsedMs, median, milliseconds, type Benchmark, type Report, type RunOptions } from "./suite.js";

const CLEAN = orders("clean", 0);
const ALL_BAD = orders("all-bad", 1);
const RECORDS = 1_000_000;

export const REJECTS: Benchmark[] = CLEAN.formats.map((format) => ({
  name: `rejects/${format}`,
  run: (options) => measure(format, options),
}));

/** What bad records cost beside clean ones: to load, to read, and to replay. */
async function measure(format: Format, { records = RECORDS, runs }: RunOptions): Promise<Report> {
  const [clean, allBad] = [
    await prepareDataset(CLEAN, format, records),
    await prepareDataset(ALL_BAD, format, records),
  ];
  const service = await startService();
  for (const { files } of [clean, allBad]) await service.upload(basename(files[0]!), await openAsBlob(files[0]!));
  const times = new Map<string, number[]>();
  const note = (step: string, time: number): void => void times.set(step, [...(times.get(step) ?? []), time]);

  for (let run = 0; run < runs; run++) {
    const load = async (name: string, dataset: Dataset, more: object = {}): Promise<[Schemas["Job"], number]> => {
      await service.post("/tables", tableOf(CLEAN, `${name}_${run}`));
      return timeJob(service, "/jobs", { ...jobOf(CLEAN, dataset, `${name}_${run}`), ...more });
    };
    note("A clean load", (await load("clean", clean))[1]);
    const [failed, badMs] = await load("bad", allBad);
    assert.equal(failed.totals.numRowsSkippedByError, records);
    note("A load with every record bad", badMs);

    const [job] = await load("checked", clean, { checks: [{ name: "first", expression: '"id" < 1' }] });
    const read = async (step: string, id: string, path: string): Promise<void> =>
      note(
        step,
        await elapsedMs(async () => assert((await service.get(`/jobs/${id}/rejects${path}`)).values.length > 0)),
      );
    await read("The summary", failed.id, "/summary");
    await read("The first page", failed.id, "");
    await read("The last page", failed.id, `?cursor=${records - 100}`);
    await read("A page of one code", failed.id, `?code=NullNotAllowed&cursor=${records >> 1}`);

    const [replay, replayMs] = await timeJob(service, `/jobs/${job.id}/replay`, { checks: [] });
    assert.equal(replay.totals.numRowsPersisted, records - 1);
    note("A replay of every record", replayMs);
    await read("The summary after it", job.id, "/summary");
    await read("A page after it", job.id, `?cursor=${records >> 1}`);
  }
  const baseline = median(times.get("A clean load")!);
  return {
    title: `${records} records. The bad ones are bad in five ways; those replayed had failed a check.`,
    rows: [...times].map(([step, all]) => ({
      Step: step,
      Median: milliseconds(median(all)),
      "Over a clean load": (median(all) / baseline).toFixed(2),
    })),
  };
}

async function timeJob(service: Service, path: string, body: object): Promise<[Schemas["Job"], number]> {
  const client = createClient({ baseUrl: service.url, apiKey: service.adminKey });
  const began = performance.now();
  const { id } = await service.post(path, body);
  await untilEnded(client, id);
  const time = performance.now() - began;
  return [await client.getJob(id), time];
}
