import { afterAll, expect, test } from "vitest";
import { collectStreams } from "../../src/api/metrics/streams.js";
import { openStores } from "../../src/catalog/stores.js";
import { updateJob } from "../../src/jobs/store/jobs.js";
import { startService } from "../support/service.js";
import { numbersJob } from "../support/specs.js";

const service = await startService({ workers: 0 });
const stores = openStores(service.settings);
afterAll(stores.close);

test("a stream that goes between running and idle during a scrape is counted once", async () => {
  await service.post("/connections", { name: "in", type: "push_streaming" });
  await service.post("/events/in", '{"n":1}');
  const source = { type: "connection", connectionName: "in", formatSettings: { format: "nd-json" } };
  const { id } = await service.post("/jobs", { ...numbersJob("busy", []), type: "streaming", source });
  const toggle = () =>
    updateJob(stores, id, (job) => ({
      record: { executionStatus: job.executionStatus === "idle" ? "running" : "idle" },
    }));

  for (let scrapes = 0; scrapes < 10; scrapes++) {
    const [[lag]] = await Promise.all([collectStreams(stores, ["default"]), toggle().then(toggle).then(toggle)]);
    expect((await lag!.get()).values.map(({ value }) => value)).toEqual([1]);
  }
});
