import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test } from "vitest";
import { Outage } from "../../src/contract/errors.js";
import { S3Storage } from "../../src/storage/s3/s3.js";
import { appendEntry } from "../../src/tables/log.js";
import { startS3 } from "../support/s3.js";
import { temporaryFolder } from "../support/sandbox.js";
import { startService } from "../support/service.js";
import { tableOn } from "../tables/life.js";

const s3 = await startS3();

type Fault = (from: IncomingMessage, to: ServerResponse) => void;

/** A proxy before the test's own server, which counts requests and answers the next ones with these faults. */
let faults: Fault[] = [];
let requests = 0;
let ignoreConditions = false;
beforeEach(() => void ([faults, requests, ignoreConditions] = [[], 0, false]));

function forward(from: IncomingMessage, answer: (reply: IncomingMessage) => void) {
  from.pipe(
    request(s3.endpoint + from.url, { method: from.method, headers: from.headers }, answer).on("error", () =>
      from.socket.destroy(),
    ),
  );
}
const pass: Fault = (from, to) => forward(from, (reply) => reply.pipe(to.writeHead(reply.statusCode!, reply.headers)));
const loseReply: Fault = (from, to) => forward(from, (reply) => reply.resume().on("end", () => to.destroy()));
const conflict: Fault = (from, to) =>
  from.resume().on("end", () => to.writeHead(409).end("<Error><Code>ConditionalRequestConflict</Code></Error>"));
const cutShort: Fault = (from, to) =>
  forward(from, (reply) =>
    reply.once("data", (chunk) => {
      reply.destroy();
      to.writeHead(reply.statusCode!, reply.headers).write(chunk, () => to.socket!.end());
    }),
  );
const overwrite: Fault = async (from, to) => {
  const key = new URL(from.url!, s3.endpoint).pathname.slice(s3.bucket.length + 2);
  await s3.client.deleteObject({ Bucket: s3.bucket, Key: key });
  pass(from, to);
};

const proxy = createServer((from, to) => {
  requests++;
  (ignoreConditions && from.headers["if-none-match"] ? overwrite : (faults.shift() ?? pass))(from, to);
}).listen(0, "127.0.0.1");
await once(proxy, "listening");
afterAll(() => void proxy.close());
const endpoint = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;

function open(dataFolder = temporaryFolder(), cacheBytes?: number, bucket = s3.bucket) {
  return new S3Storage(`s3://${bucket}/${randomUUID()}`, dataFolder, { ...s3.config, endpoint }, cacheBytes);
}

test("a 409 is tried again, and never taken for another writer's success", async () => {
  faults = [conflict, conflict];
  expect(await open().create("key", Buffer.from("mine"))).toBe(true);
  expect(requests).toBe(3);
});

test("a commit whose reply is lost knows its own entry behind the 412", async () => {
  faults = [loseReply];
  const [storage, table] = [open(), { project: "default", id: "t" }];
  const entry = { version: 0, timestamp: 1, operation: "WRITE", ledger: {}, actions: [] };
  expect(await appendEntry(storage, table, entry)).toMatchObject({ version: 0 });
  expect(faults).toEqual([]);
  expect(await appendEntry(storage, table, entry)).toBeUndefined();
});

test("many small reads take one request, and one more for each dropped connection", async () => {
  const [storage, content] = [open(), randomBytes(3_000_000)];
  await storage.write("upload", content);
  [faults, requests] = [[cutShort], 0];
  const [reader, copy] = [storage.open("upload", 0), Buffer.alloc(content.length)];
  for (let at = 0; at < copy.length;) at += await reader.read(copy.subarray(at, at + 10_000));
  await reader.close();
  expect([copy.equals(content), requests]).toEqual([true, 2]);
});

test("a missing bucket is an outage, not an empty store", async () => {
  await expect(open(undefined, undefined, "no-such-bucket").read("key")).rejects.toThrow(Outage);
});

test("the cache keeps to its bound, drops the least recently used, and takes no file from a reader", async () => {
  const folder = temporaryFolder();
  const storage = open(folder, 250);
  for (const key of "abc") await storage.write(key, Buffer.alloc(100, key));
  const firstBytes = async (paths: string[]) => paths.map((path) => readFileSync(path, "utf8")[0]).join("");
  expect(await storage.withLocalFiles([..."abc"], firstBytes)).toBe("abc");
  expect(readdirSync(join(folder, "cache"))).toHaveLength(2);

  for (const key of "aba") await storage.withLocalFiles([key], firstBytes);
  await storage.withLocalFiles(["c"], firstBytes);
  requests = 0;
  expect([await storage.withLocalFiles([..."ac"], firstBytes), requests]).toEqual(["ac", 0]);
  expect(readdirSync(join(folder, "scratch"))).toEqual([]);
});

test("a store that ignores conditional writes is refused at start", async () => {
  ignoreConditions = true;
  const env = { ...s3.storageEnv(randomUUID()), AWS_ENDPOINT_URL: endpoint };
  await expect(startService({ workers: 0, env })).rejects.toThrow("ignores conditional writes");
});

test.each(["TALLYHOUSE_ADMIN_KEY", "TALLYHOUSE_SECRET_KEY"])("with S3 storage, %s must be set", async (setting) => {
  const env = { ...s3.storageEnv(randomUUID()), [setting]: "" };
  await expect(startService({ workers: 0, env })).rejects.toThrow(`With S3 storage, set ${setting}`);
});

test("an API and a worker that share no disk load, reject, query and delete through S3", async () => {
  const service = await startService({ workers: 0, env: { ...s3.storageEnv(), TALLYHOUSE_SPLIT_BYTES: "100000" } });
  await service.startWorker({ TALLYHOUSE_DATA_DIR: temporaryFolder() });
  const lines = Array.from({ length: 30_000 }, (_, id) => (id === 20_000 ? "{broken" : `{"id":${id}}`));
  const job = await service.load("orders", "orders.ndjson", lines.join("\n"));
  expect(job.executionStatus).toBe("completed");
  expect(await service.query("SELECT COUNT(DISTINCT id) AS n FROM orders")).toEqual([{ n: 29_999 }]);
  expect(await service.rejects(job.id)).toMatchObject([{ raw: "{broken", lineNumber: 20_001 }]);
  expect((await service.get("/tables/orders")).location).toMatch(`s3://${s3.bucket}/tallyhouse/projects/default/`);

  const table = tableOn(service, "orders");
  await table.append([
    [-1, "2000-01-01"],
    [-2, "2000-01-02"],
  ]);
  await table.undo(job.id, false);
  await table.delete(["2000-01-02/2000-01-03"]);
  expect(await table.ids()).toEqual([-1]);
  await table.restore("2000/2001");
  expect(await table.ids()).toEqual([-2, -1]);
  const Prefix = `${(await table.location()).slice(`s3://${s3.bucket}/`.length)}/part-`;
  expect((await s3.client.listObjectsV2({ Bucket: s3.bucket, Prefix })).KeyCount).toBeLessThanOrEqual(3);
});
