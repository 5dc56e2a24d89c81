import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { findConnection, holdConnections, releaseConnections } from "../../src/catalog/connections.js";
import { resolveFolder, resolveInside } from "../../src/catalog/local-roots.js";
import { openStores } from "../../src/catalog/stores.js";
import { startService } from "../support/service.js";

const service = await startService({ workers: 0 });
const stores = openStores(service.settings);
afterAll(() => stores.close());

const SECRET = "correct-horse";
const login = { username: "loader", password: SECRET };
const keystore = { type: "pem", certificates: "public", key: SECRET };
const broker = { bootstrapServers: "broker.example:9092", topicName: "orders" };
const kafka = { type: "kafka", ...broker, secrets: { type: "sasl_plain", ...login } };
const create = (connection: object) => service.request("POST", "/connections", connection);
const patch = (name: string, changes: object) => service.request("PATCH", `/connections/${name}`, changes);

test.each([
  { ...kafka, ssl: { keystore } },
  { type: "confluent", ...broker, secrets: { type: "sasl_scram", mechanism: "SCRAM-SHA-512", ...login } },
  { type: "confluent_schema_registry", urls: ["https://registry.example"], secrets: { type: "basic", ...login } },
  { type: "s3", bucket: "lake", secrets: { type: "access_key", accessKeyId: "id", accessKeySecret: SECRET } },
  { type: "mqtt", url: "mqtts://broker.example", secrets: { type: "basic", ...login } },
])("a $type connection's secrets reach jobs, and no reply, log or Redis in clear", async (settings) => {
  const name = settings.type;
  const replies = [
    await create({ name, ...settings }),
    await patch(name, { description: "kept" }),
    await service.request("GET", `/connections/${name}`),
    await service.request("GET", "/connections"),
    await create({ name, ...settings }),
    await create({ name, ...settings, secrets: SECRET }),
  ];
  expect(replies.map(({ status }) => status)).toEqual([201, 200, 200, 200, 409, 400]);
  const inRedis = await stores.redis.hget("th:connections:default", name);
  expect([...replies.map(({ text }) => text), inRedis, service.apiProcess().output()].join()).not.toContain(SECRET);
  expect(await findConnection(stores, "default", name)).toMatchObject({ ...settings, description: "kept" });
});

test("a connection can be read, edited and sent back, and keeps its secrets unless its host changes", async () => {
  const { body: shown } = await create({ name: "echoed", ...kafka, ssl: { keystore } });
  expect((await patch("echoed", { ...shown, topicName: "returns" })).status).toBe(200);
  const moved = await patch("echoed", { ...shown, bootstrapServers: "other.example:9092" });
  expect(moved.body.error.details.map(({ target }: any) => target)).toEqual(["secrets", "ssl"]);
  const partial = await patch("echoed", { secrets: { type: "sasl_plain", username: "other" } });
  expect(partial.body.error.target).toBe("secrets.password");
  const stored = await findConnection(stores, "default", "echoed");
  expect(stored).toMatchObject({ ...kafka, topicName: "returns", ssl: { keystore } });
});

test("secrets are not sent to another host, or without TLS, unless they are given again", async () => {
  await create({ name: "moving", ...kafka, ssl: { keystore } });
  const moved = { bootstrapServers: "other.example:9092" };
  const targets = async (changes: object) =>
    (await patch("moving", changes)).body.error.details.map((one: any) => one.target);
  expect(await targets(moved)).toEqual(["secrets", "ssl"]);
  expect(await targets({ ssl: { enabled: false } })).toEqual(["secrets"]);
  expect((await patch("moving", { ...broker, topicName: "other" })).status).toBe(200);

  expect((await patch("moving", { ...moved, secrets: { type: "none" }, ssl: {} })).status).toBe(200);
  expect(JSON.stringify(await findConnection(stores, "default", "moving"))).not.toContain(SECRET);
});

test("what cannot work is refused when it is saved", async () => {
  await create({ name: "strict", ...kafka });
  const replies = [
    await patch("strict", { type: "s3" }),
    await patch("strict", { bucket: "lake" }),
    await patch("strict", { topicName: "(", topicNameIsPattern: true }),
    await create({ name: "n", ...kafka, bootstrapServers: "kafka://broker.example" }),
    await create({ name: "n", type: "mqtt", url: `mqtt://loader:${SECRET}@broker.example` }),
  ];
  expect(replies.map(({ body }) => body.error.target)).toEqual([
    "type",
    "bucket",
    "topicName",
    "bootstrapServers",
    "url",
  ]);
});

test("changes made at the same time are all kept", async () => {
  await create({ name: "busy", type: "s3", bucket: "a" });
  await Promise.all([{ bucket: "b" }, { prefix: "c" }, { description: "d" }].map((changes) => patch("busy", changes)));
  expect(await service.get("/connections/busy")).toMatchObject({ bucket: "b", prefix: "c", description: "d" });
});

test("a push connection gives its endpoint, and cannot be deleted while a job uses it", async () => {
  const { body } = await create({ name: "a/b", type: "push_streaming" });
  expect(body.endpointUrl).toBe(`${service.url}/v1/projects/default/events/a%2Fb`);
  expect(await service.post("/connections/a%2Fb/test")).toEqual({ status: "ok" });

  await holdConnections(stores, "default", "job-7", ["a/b"]);
  const refused = await service.request("DELETE", "/connections/a%2Fb");
  expect([refused.status, refused.body.error.message]).toEqual([409, expect.stringContaining("job-7")]);
  await releaseConnections(stores, "default", "job-7");
  expect((await service.request("DELETE", "/connections/a%2Fb")).status).toBe(204);
  await expect(holdConnections(stores, "default", "job-8", ["a/b"])).rejects.toThrow(/no connection/);
});

test("a process with another secret key refuses to start", async () => {
  await expect(service.startWorker({ TALLYHOUSE_SECRET_KEY: "another-secret-key" })).rejects.toThrow(
    /SECRET_KEY is not/,
  );
});

describe("a directory connection", () => {
  const root = service.localRoot;
  const outside = `${root}-beside`;
  mkdirSync(outside);
  symlinkSync(outside, join(root, "link"));
  symlinkSync(join(outside, "nothing"), join(root, "dangling"));

  test("works once its folder exists", async () => {
    expect((await create({ name: "inbox", type: "directory", path: join(root, "inbox") })).status).toBe(201);
    expect((await service.request("POST", "/connections/inbox/test")).body.error.message).toContain("does not exist");
    mkdirSync(join(root, "inbox"));
    expect(await service.post("/connections/inbox/test")).toEqual({ status: "ok" });
  });

  test("cannot lead out of the allowed roots", async () => {
    for (const path of [
      outside,
      "inbox",
      `${root}/..`,
      `${root}/link`,
      `${root}/link/new`,
      `${root}/dangling`,
      `${root}/\0`,
    ]) {
      expect((await create({ name: "out", type: "directory", path })).body.error?.target, path).toBe("path");
    }
    expect(await resolveInside(service.settings, root, "link/file")).toBeUndefined();
    expect(await resolveInside(service.settings, root, "..x/file")).toMatch(/\.\.x\/file$/);
  });

  test("cannot reach the service's own data, even inside a root", async () => {
    const settings = { ...service.settings, localRoots: [dirname(root)] };
    await expect(resolveFolder(settings, settings.dataFolder)).rejects.toThrow(/own data/);
    expect(await resolveInside(settings, dirname(root), join(settings.dataFolder, "projects"))).toBeUndefined();
  });
});
