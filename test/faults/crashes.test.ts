import { availableParallelism } from "node:os";
import { afterEach, expect, test } from "vitest";
import { connectRedis } from "../../src/catalog/stores.js";
import { QUEUE_PREFIX } from "../../src/jobs/queue.js";
import { jobKey, progressKey, workKey } from "../../src/jobs/store/keys.js";
import { lines, startStream } from "../streams/streams.js";
import { waitFor } from "../support/wait.js";
import { ENTRY, ROWS, startRig, UPLOAD } from "./rig/rig.js";
import { csvOf } from "./rig/workload.js";

const rig = await startRig("a folder");
afterEach(() => rig.gate.clear());

test("a job that crashes its worker every time fails with a reason, and one that shared that worker goes on", async () => {
  const table = rig.newTable();
  const [poison, innocent] = [await table.prepare(100), await table.prepare(100)];
  let deaths = 0;
  // Twice, the innocent job is in the middle of its step when the other one brings their worker down.
  const beside = rig.gate.hold({ action: "read", key: new RegExp(innocent.upload.id) });
  const crashes = rig.gate.on({ action: "read", key: new RegExp(poison.upload.id) }, async ({ who }) => {
    if (deaths < 2 && availableParallelism() > 1) await waitFor(() => beside.hits.some((hit) => hit.who === who));
    return "die";
  });
  const id = table.adopt((await rig.post("/jobs", poison.spec)).id, poison.input);
  table.adopt((await rig.post("/jobs", innocent.spec)).id, innocent.input);
  for (; deaths < 2; deaths++) {
    expect(await (await rig.startWorker()).ended).toBe("SIGKILL");
    await rig.expireLocks();
  }
  beside.lift();
  const survivor = await rig.startWorker();

  expect(await table.verify()).toEqual(["failed", "completed"]);
  expect((await rig.get(`/jobs/${id}`)).statusMessage).toMatch(/crashed each of the 3 times/);
  expect(survivor.output().match(/^.*own process ended \(SIGKILL\)/gm)).toHaveLength(3);
  expect(rig.workers).toEqual([survivor]);

  crashes.lift();
  await rig.setStatus(id, "running");
  expect(await table.verify()).toEqual(["completed", "completed"]);
}, 120_000);

test("a stream that crashes its worker every time fails with a reason, and one beside it goes on", async () => {
  const start = async (name: string) => {
    await rig.post("/connections", { name, type: "push_streaming" });
    const stream = await startStream(rig, name);
    await stream.becomes("idle");
    return { ...stream, push: (n: number) => rig.post(`/events/${name}`, lines([{ n }])) };
  };
  let worker = await rig.worker();
  const [poison, innocent] = [await start("poison"), await start("innocent")];
  const { id: tableId } = await rig.get("/tables/poison");
  rig.gate.on({ action: "write", key: new RegExp(`${tableId}/part-`) }, async ({ who }) => {
    // A worker takes streams while its other threads still start.
    await rig.named(who).printed(/worker is ready/);
    return "die";
  });
  await poison.push(1);
  for (let deaths = 0; deaths < 2; deaths++) {
    expect(await worker.ended).toBe("SIGKILL");
    await rig.expireLocks();
    worker = await rig.startWorker();
  }

  let pushed = 0;
  await waitFor(async () => {
    await innocent.push(++pushed);
    return (await rig.logCodes(poison.id)).includes("WorkerCrashed");
  });
  await innocent.read(pushed);
  expect(await innocent.column("n")).toHaveLength(pushed);
  expect(rig.workers).toHaveLength(1);

  rig.gate.clear();
  await poison.set("running");
  await poison.read(1);
  expect(await poison.column("n")).toEqual([1]);
  for (const stream of [poison, innocent]) await stream.set("canceled");
}, 120_000);

test("a job that the API stored and never queued runs, and posting it again makes no second one", async () => {
  const [table, redis] = [rig.newTable(), connectRedis(rig.settings)];
  const { spec, input } = await table.prepare(100);
  const post = () => rig.request("POST", "/jobs", spec, { headers: { "Idempotency-Key": "once" } });
  await rig.worker();
  // With its counter spoilt, the queue refuses the step of a job that Redis has just stored.
  const counter = `${QUEUE_PREFIX}:steps:id`;
  await redis.set(counter, "spoilt");
  const id = table.adopt((await post()).body.id, input);
  await rig.apiProcess().printed(/will be queued later/);
  await rig.restartApi();
  expect(await rig.get(`/jobs/${id}/status`)).toEqual({ executionStatus: "pending" });
  await redis.del(counter);
  redis.disconnect();

  expect(await table.verify()).toEqual(["completed"]);
  expect((await post()).body.id).toBe(id);
});

test("a cancel that the API committed and did not live to report still ends the job", async () => {
  const [table, { who }] = [rig.newTable(), await rig.worker()];
  const working = rig.gate.hold({ who, action: "write", key: ROWS });
  const id = await table.load(100);
  await working.reached();
  rig.gate.on({ who: "api", action: "create", key: ENTRY, moment: "after" }, () => "die");
  await expect(rig.setStatus(id, "canceled")).rejects.toThrow("fetch failed");
  await rig.restartApi();
  working.release();
  expect(await table.verify()).toEqual(["canceled"]);
});

test("splits of a plan that Redis has lost are not taken for those of the next plan", async () => {
  const [table, redis, { who }] = [rig.newTable(), connectRedis(rig.settings), await rig.worker()];
  const planning = rig.gate.hold({ who, action: "read", key: UPLOAD });
  const working = rig.gate.hold({ who, action: "write", key: ROWS });
  const { input, spec, upload } = await table.prepare(1300);
  // With no record that spans lines, two of the first plan's three splits would pass for both of the second's.
  await rig.upload(upload.name, csvOf(input).replace(/"[^"]*"/g, "plain"));
  const id = table.adopt((await rig.post("/jobs", spec)).id, input);
  await planning.reached();
  const unplanned = await redis.dumpBuffer(jobKey(id));
  planning.release();
  await working.reached(Math.min(availableParallelism(), 3));

  await redis.multi().restore(jobKey(id), 0, unplanned, "REPLACE").del(workKey(id), progressKey(id)).exec();
  redis.disconnect();
  await rig.startWorker({ TALLYHOUSE_SPLIT_BYTES: "12000" });
  await waitFor(async () => (await rig.logCodes(id)).filter((code) => code === "JobPlanned").length === 2);
  working.release();
  expect(await table.verify()).toEqual(["completed"]);
});
