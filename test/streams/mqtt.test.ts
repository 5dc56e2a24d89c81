import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { delimiter, join } from "node:path";
import mqtt from "mqtt";
import { expect, test } from "vitest";
import { runProgram } from "../../src/cli/programs.js";
import { freePort, startProcess, temporaryFolder } from "../support/sandbox.js";
import { startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";
import { range, typed } from "./streams.js";

const folder = temporaryFolder();
const [passwords, settings, port] = [join(folder, "passwords"), join(folder, "mosquitto.conf"), await freePort()];
await runProgram("mosquitto_passwd", ["-b", "-c", passwords, "ann", "secret"]);
writeFileSync(settings, `user ${userInfo().username}\nlistener ${port} 127.0.0.1\npassword_file ${passwords}\n`);
const env = { PATH: [process.env.PATH, "/usr/sbin"].join(delimiter) };
const [service] = await Promise.all([
  startService(),
  startProcess("mosquitto", "mosquitto", ["-c", settings], { env }).printed(/running/),
]);

const url = `mqtt://127.0.0.1:${port}`;
const secrets = { type: "basic", username: "ann", password: "secret" };
const targeting = (topicName: string) => ({ targets: [{ type: "mqtt", connectionName: "broker", topicName }] });

test("an MQTT target that refuses the login delays no load, and gets every reject once it is mended", async () => {
  const listener = await mqtt.connectAsync(url, secrets);
  const received: any[] = [];
  listener.on("message", (_, payload, { qos }) => received.push({ qos, ...JSON.parse(String(payload)) }));
  await listener.subscribeAsync("rejects/orders", { qos: 1 });

  await service.post("/connections", { name: "broker", type: "mqtt", url, secrets: { ...secrets, password: "wrong" } });
  expect((await service.request("POST", "/connections/broker/test")).body.error.message).toContain("Not authorized");
  const records = range(100).map((n) => `{"n":"#${n}"}`);
  const job = await service.load("orders", "orders.ndjson", ['{"n":1}', ...records].join("\n"), {
    source: { inputSchema: typed({ n: "long" }) },
    errorHandling: targeting("rejects/orders"),
  });
  expect(job.executionStatus).toBe("completed");
  await waitFor(async () => (await service.get(`/jobs/${job.id}`)).health.message.includes("Not authorized"));

  await service.request("PATCH", "/connections/broker", { secrets });
  expect(await service.post("/connections/broker/test")).toEqual({ status: "ok" });
  await waitFor(() => received.length >= records.length);
  await listener.endAsync();
  expect(received).toMatchObject(
    records.map((raw) => ({ qos: 1, jobId: job.id, raw, errors: [{ code: "InvalidValue" }] })),
  );
});

test("a topic with a wildcard is refused when the job is posted", async () => {
  const source = { type: "inline", data: "{}" };
  const spec = { type: "batch", target: { tableName: "orders" }, source, errorHandling: targeting("rejects/#") };
  expect((await service.request("POST", "/jobs", spec)).body.error.target).toBe("errorHandling.targets[0].topicName");
});
