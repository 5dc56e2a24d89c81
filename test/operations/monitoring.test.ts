import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startService } from "../support/service.js";
import { numbersJob } from "../support/specs.js";
import { waitFor } from "../support/wait.js";

const service = await startService();

/** Each series' value, by its name and its labels' values. */
async function scrape(api: Pick<typeof service, "get"> = service): Promise<Record<string, number>> {
  const series = [...(await api.get("//metrics")).matchAll(/^tallyhouse_(\w+)(\{.*\})? (\S+)$/gm)];
  const valuesIn = (labels = "") => [...labels.matchAll(/="(.*?)"/g)].map(([, value]) => value);
  return Object.fromEntries(series.map(([, name, labels, value]) => [[name, ...valuesIn(labels)].join(" "), +value]));
}

test("a table's series count what was committed, and follow its rejects and health", async () => {
  const before = Date.now();
  const job = await service.runJob(numbersJob("t", [1, 2, -1, "a", "b", "c"], { filterExpression: "n > 0" }));
  const nulled = await service.runJob(numbersJob("t", [3, "d"], { errorHandling: { onRecordError: "null" } }));
  expect(nulled.totals.numRowsProcessedWithWarning).toBe(1);
  const first = await scrape();
  expect(first).toMatchObject({
    "table_records_total default t loaded": 4,
    "table_records_total default t rejected": 3,
    "table_records_total default t filtered": 1,
    "table_open_rejects default t": 3,
    "table_health default t warn": 1,
    "jobs default completed": 2,
    workers: 1,
  });
  const committed = first["table_last_commit_timestamp_seconds default t"]!;
  expect(committed * 1000).toBeGreaterThan(before);

  const failed = await service.runJob(numbersJob("t", [5, "e"], { maxParseExceptions: 0 }));
  await service.post(`/jobs/${failed.id}/status`, { desiredExecutionStatus: "running" });
  await service.waitForJob(failed.id);
  expect(await scrape()).toMatchObject({
    "table_records_total default t loaded": 4,
    "table_open_rejects default t": 4,
    "table_health default t warn": 0,
    "table_health default t error": 1,
    "table_last_commit_timestamp_seconds default t": committed,
    "jobs default failed": 1,
  });

  const [a, b] = await service.rejects(job.id);
  await service.post(`/jobs/${job.id}/rejects/dismiss`, { select: { ids: [a.id] } });
  await service.waitForJob((await service.post(`/jobs/${job.id}/replay`, { corrections: { [b.id]: '{"n":6}' } })).id);
  await service.restartApi();
  expect(await scrape()).toMatchObject({
    "table_records_total default t loaded": 5,
    "table_open_rejects default t": 2,
  });
});

test("a project's key sees its own project's series and no others", async () => {
  await service.post("/v1/projects", { name: "other" });
  const { apiKey } = await service
    .as(service.adminKey, "other")
    .post("/apikeys", { name: "k", permissions: ["ViewJobs"] });
  const names = Object.keys(await scrape(service.as(apiKey)));
  expect(names).toContain("jobs other completed");
  expect(names.filter((name) => !name.includes(" other"))).toEqual([]);
});

test("a worker logs a job's life as JSON, without its records", async () => {
  const { id } = await service.runJob(numbersJob("logged", [1, "card-4111"]));
  const [, end] = await service.workers[0]!.printed(new RegExp(`^(.*${id}.*JobCompleted.*)\\n`, "m"));
  expect(JSON.parse(end!)).toMatchObject({
    table: "logged",
    attempt: 1,
    status: "completed",
    totals: { numRowsRead: 2 },
  });
  const [all] = await service.workers[0]!.printed(new RegExp(`${id}.*JobStarted[^]*JobCompleted.*`));
  expect(all).toMatch(/JobPlanned[^]*CannotProcessRow/);
  expect(all).not.toContain("card-4111");
});

test("with no worker, jobs and their steps are seen to wait", async () => {
  await service.workers[0]!.kill();
  await service.post("/jobs", numbersJob("t", [1]));
  await waitFor(async () => (await scrape()).workers === 0);
  expect(await scrape()).toMatchObject({ "jobs default pending": 1, "queue_steps waiting": 1 });
});

test("the sample alerts use only metrics that are served", async () => {
  const served = [...(await service.get("//metrics")).matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name);
  const used = readFileSync("examples/alerts.yaml", "utf8").match(/tallyhouse_\w+/g)!;
  expect(served).toEqual(expect.arrayContaining(used.map((name) => name.replace(/_(bucket|count)$/, ""))));
});
