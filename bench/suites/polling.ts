import assert from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import autocannon from "autocannon";
import { startProcess } from "../../test/support/sandbox.js";
import { startService } from "../../test/support/service.js";
import { numbersJob } from "../../test/support/specs.js";
import { prepareDataset } from "../dataset.js";
import { tallyhouseLoader } from "../loaders/tallyhouse.js";
import { plainHttp } from "../plain-http.js";
import { orders } from "../workloads/orders.js";
import { elapsedMs, median, milliseconds, percentile, type Benchmark, type Report, type RunOptions } from "./suite.js";

const POLLERS = 100;
const SECONDS = 3;

export const POLLING: Benchmark[] = [
  { name: "api/polling/rate", run: compareRates },
  { name: "api/polling/under-load", run: pollUnderLoad },
];

async function compareRates({ runs }: RunOptions): Promise<Report> {
  const service = await startService();
  const { id } = await service.runJob(numbersJob("t", [1, "x"]));
  const { apiKey } = await service.post("/apikeys", { name: "poller", permissions: ["ViewJobs"] });
  const path = `/v1/projects/default/jobs/${id}/logs`;
  const { text } = await service.request("GET", path);
  const bare = startProcess("express", process.execPath, [
    fileURLToPath(new URL("../bare-express.js", import.meta.url)),
    text,
  ]);
  const servers = [
    { name: "A bare Express route", url: (await bare.printed(/(\S+)\n/))[1]!, key: apiKey as string },
    { name: "Logs, with the admin key", url: service.url, key: service.adminKey },
    { name: "Logs, with a project's key", url: service.url, key: apiKey as string },
  ].map((server) => ({ ...server, rates: [] as number[] }));

  // The first round only warms up.
  for (let run = 0; run <= runs; run++) {
    for (const { url, key, rates } of servers) {
      const headers = { authorization: `Bearer ${key}` };
      const result = await autocannon({
        url: url + path,
        headers,
        connections: POLLERS,
        duration: SECONDS,
        expectBody: text,
      });
      assert.equal(result.errors + result.non2xx + result.mismatches, 0, "wrong replies");
      if (run > 0) rates.push(result.requests.total / result.duration);
    }
  }
  return {
    title: `${POLLERS} connections, and the same reply of ${text.length} bytes`,
    rows: servers.map(({ name, rates }) => ({
      Route: name,
      "Requests a second": median(rates).toFixed(0),
      "Share of bare": (median(rates) / median(servers[0]!.rates)).toFixed(2),
    })),
  };
}

async function pollUnderLoad(options: RunOptions): Promise<Report> {
  const workload = orders("orders", 0.001);
  const dataset = await prepareDataset(workload, "ndjson", options.records ?? workload.records);
  const { service, load } = await tallyhouseLoader(workload, dataset);
  const call = plainHttp(service);
  const { id } = await service.runJob(numbersJob("t", [1, "x"]));

  async function pollWhileLoading(pauseMs: number, loads: number): Promise<Record<string, string>> {
    const times: number[] = [];
    const seconds: number[] = [];
    const poll = async (poller: number): Promise<void> => {
      await sleep((pauseMs * poller) / POLLERS);
      while (seconds.length < loads) {
        times.push(await elapsedMs(() => call(`/jobs/${id}/logs`)));
        await sleep(pauseMs);
      }
    };
    const polling = Promise.all(Array.from({ length: POLLERS }, (_, poller) => poll(poller)));
    while (seconds.length < loads) seconds.push((await load()).seconds);
    await polling;
    return {
      "Pause between polls": `${pauseMs} ms`,
      Polls: String(times.length),
      Median: milliseconds(median(times)),
      p99: milliseconds(percentile(times, 0.99)),
      "The load": `${median(seconds).toFixed(2)} s`,
    };
  }
  await pollWhileLoading(100, 1);
  return {
    title: `${POLLERS} pollers of a job's logs, while ${dataset.records} records load`,
    rows: [await pollWhileLoading(1000, options.runs), await pollWhileLoading(100, options.runs)],
  };
}
