import { readdirSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import pLimit from "p-limit";
import { afterAll, expect, test } from "vitest";
import { codesOf, loaderOn, schemaOf } from "../formats/loading.js";
import { parquetOf } from "../support/files.js";
import { startS3 } from "../support/s3.js";
import { startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";

const s3 = await startS3();
// The service has credentials of its own for this very bucket, which no connection may borrow.
const { TALLYHOUSE_STORAGE: _storage, ...env } = s3.storageEnv();
const service = await startService({ env });
const { outcome, newTable } = loaderOn(service);
const { accessKeyId, secretAccessKey: accessKeySecret } = s3.credentials;
const secrets = { type: "access_key", accessKeyId, accessKeySecret };
const connect = (name: string, more: object = {}) =>
  service.post("/connections", { name, type: "s3", bucket: s3.bucket, awsEndpoint: s3.endpoint, secrets, ...more });
const tryOut = (name: string) => service.request("POST", `/connections/${name}/test`);
await connect("bucket");

function specOf(source: object, more: object = {}) {
  const target = { type: "table", tableName: newTable() };
  return {
    type: "batch",
    target,
    createTableIfNotExists: true,
    source: { type: "s3", connectionName: "bucket", ...source },
    ...more,
  };
}
async function load(source: object, more?: object) {
  const spec = specOf(source, more);
  return outcome(spec.target.tableName, await service.runJob(spec));
}
const blocked = (id: string) =>
  waitFor(async () => {
    const job = await service.get(`/jobs/${id}`);
    return job.phase === "blocked" && job;
  });

/** Passes requests on to the store. `meddle` may act first, and may say after how many bytes to drop the reply. */
async function connectThrough(name: string, meddle: (range: string | undefined) => Promise<number | void>) {
  const proxy = createServer((incoming, reply) => {
    const { method, url, headers } = incoming;
    void meddle(headers.range).then((limit) =>
      request(s3.endpoint + url, { method, headers }, (answer) => {
        reply.writeHead(answer.statusCode!, answer.headers);
        if (limit) answer.once("data", (chunk: Buffer) => reply.write(chunk.subarray(0, limit), () => reply.destroy()));
        else answer.pipe(reply);
      }).end(),
    );
  });
  await new Promise<void>((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  proxies.push(proxy);
  await connect(name, { awsEndpoint: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
}
const proxies: ReturnType<typeof createServer>[] = [];
afterAll(() => proxies.forEach((proxy) => proxy.close().closeAllConnections()));

test("objects, prefixes, uris and a pattern select keys below the connection's prefix", async () => {
  const keys = ["a/one+1 é%.csv", "a/two.csv", "b/three.csv"];
  await Promise.all([...keys.map((key, id) => s3.put(`in/${key}`, `id\n${id}\n`)), s3.put("in/a/_SUCCESS", "")]);
  await s3.put("outside.csv", "id\n9\n");
  await connect("inside", { prefix: "in/" });
  const names = async (source: object) =>
    (await load({ connectionName: "inside", ...source })).files.map(({ name, status }) => `${name} ${status}`);
  const loaded = keys.map((key) => `${key} loaded`);
  expect(await names({ prefixes: ["a/"] })).toEqual(loaded.slice(0, 2));
  expect(await names({ pattern: "*/t*.csv" })).toEqual(loaded.slice(1));
  expect(await names({ uris: [`s3://${s3.bucket}/in/${keys[0]}`] })).toEqual(loaded.slice(0, 1));
  for (const key of ["../outside.csv", "absent.csv"])
    expect(await names({ objects: [key] })).toEqual([`${key} failed`]);
  await expect(names({ uris: [`s3://${s3.bucket}/outside.csv`] })).rejects.toThrow(/400.*must start with/);
});

test(
  "a prefix with 2,500 small objects loads each once, into a handful of table files",
  { timeout: 120_000 },
  async () => {
    const limit = pLimit(16);
    await Promise.all(
      Array.from({ length: 2500 }, (_, id) => limit(() => s3.put(`many/${id}.json`, `{"id":${id}}\n`))),
    );
    const { rows, table } = await load({ prefixes: ["many/"] });
    expect(rows.map(({ id }) => id)).toEqual(Array.from({ length: 2500 }, (_, id) => id));
    expect(await dataFiles(table)).toBeLessThanOrEqual(8);
  },
);

async function dataFiles(table: string) {
  return readdirSync((await service.get(`/tables/${table}`)).location).filter((name) => name.endsWith(".parquet"))
    .length;
}

test("many small Parquet objects become few table files", async () => {
  const content = await parquetOf("SELECT 1 AS id");
  await Promise.all(Array.from({ length: 60 }, (_, index) => s3.put(`parts/${index}.parquet`, content)));
  const { rows, table } = await load({ prefixes: ["parts/"] });
  expect([rows.length, await dataFiles(table)]).toEqual([60, 1]);
});

test("an object that changes while it is read is a file error", async () => {
  await s3.put("changing.csv", "id\n1\n2\n");
  await connectThrough("changing", async (range) => {
    if (range === "bytes=0-") return 5;
    if (range) await s3.put("changing.csv", "id\n3\n4\n");
    return undefined;
  });
  const { job, rows } = await load({ connectionName: "changing", objects: ["changing.csv"] });
  expect([job.health, rows]).toMatchObject([{ code: "file_error", message: expect.stringMatching(/changed/) }, []]);
});

test("a dropped reply is taken up where it ended", async () => {
  await s3.put("dropped.csv", "id\n1\n2\n3\n");
  await connectThrough("dropping", async (range) => (range === "bytes=0-" ? 4 : undefined));
  expect((await load({ connectionName: "dropping", objects: ["dropped.csv"] })).rows).toEqual(
    [1, 2, 3].map((id) => ({ id })),
  );
});

test("a connection without secrets is anonymous, and mending it reaches a blocked job", async () => {
  await s3.put("private.csv", "id\n1\n");
  await connect("anonymous", { secrets: undefined });
  expect((await tryOut("anonymous")).body.error.message).toMatch(/AccessDenied.*no secrets/);
  const { id } = await service.post("/jobs", specOf({ connectionName: "anonymous", objects: ["private.csv"] }));
  expect((await blocked(id)).health.message).toMatch(/no secrets/);
  await service.request("PATCH", "/connections/anonymous", { secrets });
  expect((await service.waitForJob(id)).totals.numRowsPersisted).toBe(1);

  await s3.client.createBucket({ Bucket: "public" });
  const Statement = [
    { Effect: "Allow", Principal: "*", Action: ["s3:GetObject"], Resource: ["arn:aws:s3:::public/*"] },
  ];
  await s3.client.putBucketPolicy({ Bucket: "public", Policy: JSON.stringify({ Version: "2012-10-17", Statement }) });
  await s3.client.putObject({ Bucket: "public", Key: "open.csv", Body: "id\n1\n" });
  await connect("public", { bucket: "public", secrets: undefined });
  expect((await load({ connectionName: "public", objects: ["open.csv"] })).rows).toEqual([{ id: 1 }]);
});

test("testing a connection gives the cause", async () => {
  await connect("no-bucket", { bucket: "absent" });
  await connect("wrong", { secrets: { ...secrets, accessKeySecret: "not the secret" } });
  const replies = await Promise.all(["bucket", "no-bucket", "wrong"].map(tryOut));
  expect(replies.map(({ status }) => status)).toEqual([200, 400, 400]);
  expect(replies[1]!.text).toMatch(/NoSuchBucket/);
  expect(replies[2]!.text).toMatch(/Check its secrets/);
});

test("rejects are sent to a bucket as NDJSON", async () => {
  await s3.put("bad.csv", "id\n1\nx\n");
  const errorHandling = { targets: [{ type: "s3", connectionName: "bucket", prefix: "rejects" }] };
  const { job, rejects } = await load(
    { objects: ["bad.csv"], inputSchema: schemaOf({ id: "long" }) },
    { errorHandling },
  );
  expect(codesOf(rejects)).toEqual(["InvalidValue"]);
  const Bucket = s3.bucket;
  const { Key } = await waitFor(
    async () => (await s3.client.listObjectsV2({ Bucket, Prefix: "rejects/" })).Contents?.[0],
  );
  const sent = await (await s3.client.getObject({ Bucket, Key })).Body!.transformToString();
  expect(JSON.parse(sent)).toMatchObject({ jobId: job.id, id: rejects[0].id, raw: "x" });
});

test("an outage blocks the job, and skips nothing", async () => {
  await s3.put("later.csv", "id\n1\n");
  await s3.kill();
  const { id } = await service.post(
    "/jobs",
    specOf({ objects: ["later.csv"] }, { errorHandling: { onFileError: "skip" } }),
  );
  expect((await blocked(id)).health.message).toMatch(/"bucket" cannot use/);
  await s3.start();
  expect((await service.waitForJob(id)).totals.numRowsPersisted).toBe(1);
});

test.each([
  [{ prefixes: [""] }, "rejects", 400],
  [{ prefixes: ["in/"] }, "in/bad/", 400],
  [{ pattern: "**/*.ndjson" }, undefined, 400],
  [{ prefixes: ["in/"] }, "in/.bad/", 201],
  [{ pattern: "in/**/*.csv" }, "in/bad/", 201],
])("rejects cannot go where the source would read them back: %j and %s", async (source, prefix, status) => {
  const errorHandling = { targets: [{ type: "s3", connectionName: "bucket", prefix }] };
  const reply = await service.request("POST", "/jobs", specOf(source, { errorHandling }));
  expect(reply.status).toBe(status);
  expect(reply.body.error?.target).toBe(status === 400 ? "errorHandling.targets[0].prefix" : undefined);
});

test("a key that repeats the connection's prefix is shown as it was looked for", async () => {
  await connect("prefixed", { prefix: "orders/" });
  const job = await service.runJob(specOf({ connectionName: "prefixed", objects: ["orders/1.csv"] }));
  expect(job.statusMessage).toContain(`s3://${s3.bucket}/orders/orders/1.csv`);
});
