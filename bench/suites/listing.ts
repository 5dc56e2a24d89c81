import assert from "node:assert";
import { randomUUID } from "node:crypto";
import { openStores, type Stores } from "../../src/catalog/stores.js";
import { findJob, insertJob, readDocuments } from "../../src/jobs/store/jobs.js";
import { startService } from "../../test/support/service.js";
import { numbersJob } from "../../test/support/specs.js";
import { plainHttp } from "../plain-http.js";
import { elapsedMs, median, milliseconds, type Benchmark } from "./suite.js";

const FEW = 100;
const PAGE = 20;

/** Each with the number of jobs that it must give. */
const QUERIES: [query: string, jobs: number][] = [
  ["sortOrder=desc", PAGE],
  ["sortColumn=lastUpdatedTimestamp&sortOrder=asc", PAGE],
  ["executionStatus=failed", PAGE],
  ["executionStatus=failed&targetTableName=table_0", PAGE],
  ["searchString=table", PAGE],
  ["searchString=needle", 1],
  ["searchString=nothing", 0],
];

export const LISTING: Benchmark = {
  name: "api/listing",
  async run({ records: many = 100_000, runs }) {
    const service = await startService();
    const { id } = await service.runJob(numbersJob("t", [1, "x"]));
    const stores = openStores(service.settings);
    const bytesUsed = async (): Promise<number> => Number(/used_memory:(\d+)/.exec(await stores.redis.info())![1]);
    const empty = await bytesUsed();
    for (const count of [FEW, many]) {
      await service.post("/v1/projects", { name: `with-${count}` });
      await multiply(stores, id, `with-${count}`, count);
    }
    const bytesPerJob = Math.round(((await bytesUsed()) - empty) / (FEW + many));
    await stores.close();

    const calls = [FEW, many].map((count) => plainHttp(service, `with-${count}`));
    const rows = [];
    for (const [query, jobs] of QUERIES) {
      const path = `/jobs?paginationLimit=${PAGE}&${query}`;
      const times = calls.map((): number[] => []);
      for (const call of calls) assert.equal(JSON.parse(await call(path)).values.length, jobs, query);
      for (let run = 0; run < 30 * runs; run++)
        for (const [at, call] of calls.entries()) times[at]!.push(await elapsedMs(() => call(path)));
      const [few, all] = times.map((each) => milliseconds(median(each)));
      rows.push({ Query: `\`${query}\``, [`${FEW} jobs`]: few!, [`${many} jobs`]: all! });
    }
    const scrapes = [];
    for (let run = 0; run < 10; run++) scrapes.push(await elapsedMs(() => service.get("//metrics")));
    const scrape = milliseconds(median(scrapes));
    return { title: `Pages of ${PAGE}. A job takes ${bytesPerJob} bytes in Redis, and /metrics takes ${scrape}`, rows };
  },
};

/** Stores copies of a job that has run, over five tables. A fifth have failed, and the oldest has a name of its own. */
async function multiply(stores: Stores, id: string, project: string, count: number): Promise<void> {
  const job = (await findJob(stores, id))!;
  const documents = await readDocuments(stores, id, "spec", "resolvedSpec", "given", "files");
  const notes = Array.from({ length: 5 }, () => ({
    healthStatus: "ok" as const,
    code: "JobCompleted",
    message: job.statusMessage!,
  }));
  const insert = (number: number): Promise<boolean> => {
    const time = new Date(Date.now() - (count - number) * 1000).toISOString();
    const own = {
      id: randomUUID(),
      table: { ...job.table, project, name: `table_${number % 5}` },
      sourceLabel: `uploaded ${number === 0 ? "needle" : "export"}-${number}.csv`,
      executionStatus: number % 5 === 0 ? ("failed" as const) : job.executionStatus,
    };
    return insertJob(
      stores,
      { ...job, ...own, createdTimestamp: time, lastUpdatedTimestamp: time },
      { documents, notes },
    );
  };
  for (let start = 0; start < count; start += 500)
    await Promise.all(Array.from({ length: Math.min(500, count - start) }, (_, at) => insert(start + at)));
}
