import assert from "node:assert";
import { startService } from "../../test/support/service.js";
import { plainHttp } from "../plain-http.js";
import { elapsedMs, median, milliseconds, percentile, type Benchmark } from "./suite.js";

const RECORDS = 100;
const JOBS = 30;

/** With everything inferred. A bad record is one whose `quantity` is text. */
function jobWith(bad: number): object {
  const records = Array.from({ length: RECORDS }, (_, id) => ({
    id,
    created_at: new Date(Date.UTC(2025, 0, 1, 0, id)).toISOString(),
    country: ["DE", "FR", "JP"][id % 3],
    quantity: id >= RECORDS - bad ? "many" : id % 7,
    total: id + 0.25,
  }));
  const data = records.map((record) => JSON.stringify(record)).join("\n");
  const source = { type: "inline", data, formatSettings: { format: "nd-json" } };
  return { type: "batch", target: { type: "table", tableName: "small" }, createTableIfNotExists: true, source };
}

export const SMALL_JOB: Benchmark = {
  name: "api/small-job",
  async run({ runs }) {
    const times = { first: [] as number[], clean: [] as number[], bad: [] as number[] };
    for (let run = 0; run < runs; run++) {
      const service = await startService();
      const call = plainHttp(service);
      times.first.push(await timeJob(call, 0));
      for (let job = 0; job < JOBS; job++) {
        times.clean.push(await timeJob(call, 0));
        times.bad.push(await timeJob(call, 3));
      }
      await service.stop();
    }
    const names = { first: "The first after start-up", clean: "With no bad record", bad: "With 3 rejects" };
    return {
      title: `A job of ${RECORDS} records, from POST until its log says that it has completed`,
      rows: Object.entries(times).map(([kind, each]) => ({
        Job: names[kind as keyof typeof names],
        Median: milliseconds(median(each)),
        p90: milliseconds(percentile(each, 0.9)),
      })),
    };
  },
};

async function timeJob(call: ReturnType<typeof plainHttp>, bad: number): Promise<number> {
  const spec = jobWith(bad);
  let id = "";
  const time = await elapsedMs(async () => {
    ({ id } = JSON.parse(await call("/jobs", spec)));
    for (let page = '{"nextCursor":"0-0"}'; !/JobCompleted|"error"/.test(page);)
      page = await call(`/jobs/${id}/logs?waitSeconds=5&cursor=${JSON.parse(page).nextCursor}`);
  });
  const { executionStatus, totals } = JSON.parse(await call(`/jobs/${id}`));
  assert.deepEqual([executionStatus, totals.numRowsPersisted], ["completed", RECORDS - bad]);
  return time;
}
