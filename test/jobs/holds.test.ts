import { randomUUID } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { holdConnections } from "../../src/catalog/connections.js";
import { openStores } from "../../src/catalog/stores.js";
import { createJob } from "../../src/jobs/create.js";
import { startService } from "../support/service.js";
import { numbersJob } from "../support/specs.js";
import { waitFor } from "../support/wait.js";

const service = await startService();
const stores = openStores(service.settings);
afterAll(stores.close);

const connect = (name: string) => service.post("/connections", { name, type: "directory", path: service.localRoot });
const remove = async (name: string) => (await service.request("DELETE", `/connections/${name}`)).status;
const ageHolds = (jobId: string) => stores.redis.del(`th:connections:default:new-hold:${jobId}`);

test("a connection that a dead process held, for a job that it never stored or that has ended, can be deleted", async () => {
  const failed = await service.runJob(numbersJob("ended", ["x"]));
  for (const jobId of ["never-stored", failed.id]) {
    await connect("left");
    await holdConnections(stores, "default", jobId, ["left"]);
    expect(await remove("left")).toBe(409);
    await ageHolds(jobId);
    expect(await remove("left")).toBe(204);
  }
  expect(await stores.redis.keys("th:connections:default:*")).toEqual([]);
});

test("a suspended stream keeps its connection however old its hold is", async () => {
  await service.post("/connections", { name: "in", type: "push_streaming" });
  const source = { type: "connection", connectionName: "in", formatSettings: { format: "nd-json" } };
  const { id } = await service.post("/jobs", { ...numbersJob("paused", []), type: "streaming", source });
  await service.post(`/jobs/${id}/status`, { desiredExecutionStatus: "suspended" });
  await ageHolds(id);
  expect(await remove("in")).toBe(409);
});

test("a failed job that is given a new spec holds no connection", async () => {
  await connect("inbox");
  const spec = numbersJob("edited", [], { source: { type: "directory", connectionName: "inbox", objects: ["a.csv"] } });
  const { id, executionStatus } = await service.runJob(spec);
  expect(executionStatus).toBe("failed");
  await waitFor(async () => !(await stores.redis.exists(`th:connections:default:held-by:${id}`)));
  expect((await service.request("PUT", `/jobs/${id}`, spec)).status).toBe(200);
  expect(await remove("inbox")).toBe(204);
});

test("a posting that is repeated gives its job, though the job's file is gone by then", async () => {
  await service.upload("once.ndjson", '{"n":1}');
  const posting = { id: randomUUID(), project: "default", createdBy: { id: "admin", name: "admin" } };
  const spec = numbersJob("repeated", [], { source: { type: "uploaded", fileList: ["once.ndjson"] } });
  await service.waitForJob((await createJob(stores, posting, spec)).id);
  await service.request("DELETE", "/files/once.ndjson");
  expect(await createJob(stores, posting, spec)).toMatchObject({ id: posting.id, executionStatus: "completed" });
});
