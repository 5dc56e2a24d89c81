import { createHash, randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterAll, expect, test } from "vitest";
import { findUpload, holdUploads, releaseUploads, storeContent } from "../../src/catalog/files.js";
import { openStores } from "../../src/catalog/stores.js";
import { startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";

const service = await startService({ workers: 0 });
const stores = openStores(service.settings);
afterAll(() => stores.close());

function form(name: string, content: string | Buffer, fields: Record<string, string> = {}) {
  const data = new FormData();
  data.set("file", new Blob([content]), name);
  for (const [field, value] of Object.entries(fields)) data.set(field, value);
  return data;
}

function filesIn(folder: string) {
  const path = join(service.settings.storage, folder);
  return existsSync(path) ? readdirSync(path) : [];
}

async function expectNoStrayBytes() {
  const { files } = await service.get("/files?paginationLimit=1000");
  expect(filesIn("projects/default/files").sort()).toEqual(files.map(({ id }: any) => id).sort());
}

const MULTIPART = { "content-type": "multipart/form-data; boundary=b" };
const PART = '--b\r\nContent-Disposition: form-data; name="file"; filename="cut.csv"\r\n\r\n';

function startUpload(headers = {}) {
  const all = { ...MULTIPART, authorization: `Bearer ${service.adminKey}`, ...headers };
  const request = httpRequest(`${service.url}/v1/projects/default/files`, { method: "POST", headers: all });
  request.on("error", () => {}).write(PART + "x".repeat(100_000));
  return request;
}

test("an upload is stored byte for byte, described, listed and deleted", async () => {
  const content = randomBytes(3 << 20);
  const { status, body } = await service.request("POST", "/files", form("orders.CSV.gz", content));
  expect(status).toBe(201);
  const digest = { algo: "md5", hash: createHash("md5").update(content).digest("hex") };
  expect(body).toMatchObject({ sizeBytes: content.length, dataFormat: "csv", compressionFormat: "gz", digest });
  expect(readFileSync(stores.storage.location(`projects/default/files/${body.id}`)).equals(content)).toBe(true);
  expect(await service.get("/files")).toEqual({ files: [body], totalCount: 1 });
  expect((await service.request("GET", "/files/order.CSV.gz")).body.error.message).toContain('mean "orders.CSV.gz"');

  expect((await service.request("DELETE", "/files/orders.CSV.gz")).status).toBe(204);
  expect((await service.request("DELETE", "/files/orders.CSV.gz")).status).toBe(404);
  await expectNoStrayBytes();
});

test.each(["données 日本.csv", "__proto__", 'a "b" & c?#%.json'])("%s is an ordinary name", async (name) => {
  await service.upload(name, "");
  expect(await service.get(`/files/${encodeURIComponent(name)}`)).toMatchObject({ name, sizeBytes: 0 });
});

test("a name loses its folders", async () => {
  expect((await service.upload("../../up.csv", "x")).name).toBe("up.csv");
});

test("a stated format wins over the name, and only a stated one is kept", async () => {
  const { dataFormat } = await service.post("/files", form("stated.csv.gz", "{}", { dataFormat: "nd-json" }));
  expect(dataFormat).toBe("nd-json");
  expect(await findUpload(stores, "default", "stated.csv.gz")).not.toHaveProperty("compressionFormat");
});

test("of uploads racing for one name, one wins, and only overwrite replaces it", async () => {
  const replies = await Promise.all([1, 2, 3, 4].map((n) => service.request("POST", "/files", form("race", `${n}`))));
  expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
  expect((await service.request("POST", "/files", form("race", randomBytes(8 << 20)))).status).toBe(409);
  expect((await service.post("/files?overwrite=true", form("race", "longer"))).sizeBytes).toBe(6);
  await expectNoStrayBytes();
});

test("a held upload keeps its bytes until the last job lets go", async () => {
  await service.upload("held.csv", "first");
  const upload = (await findUpload(stores, "default", "held.csv"))!;
  for (const job of ["a", "b"]) await holdUploads(stores, "default", job, [upload]);
  await service.upload("held.csv", "second");
  await releaseUploads(stores, "default", "a");
  expect(String(await stores.storage.read(upload.key))).toBe("first");

  await releaseUploads(stores, "default", "b");
  await expectNoStrayBytes();
  await expect(holdUploads(stores, "default", "c", [upload])).rejects.toThrow(/deleted or replaced/);
});

test("a wrong form is explained and leaves nothing behind", async () => {
  const twoFiles = form("one.csv", "1");
  twoFiles.append("file", new Blob(["2"]), "two.csv");
  const cases: [unknown, Record<string, string>, number, RegExp][] = [
    ["a,b", { "content-type": "text/csv" }, 415, /multipart\/form-data/],
    ["a,b", { "content-type": "multipart/form-data; x=y" }, 400, /boundary/],
    [`${PART}a,b`, MULTIPART, 400, /cut short/],
    ["--b--\r\n", MULTIPART, 400, /no file/],
    [twoFiles, {}, 400, /another part/],
    [form("..", "1"), {}, 400, /name cannot be used/],
    [form("n".repeat(300), "1"), {}, 400, /255 characters/],
    [form("a.csv", "1", { dataFormat: "json" }), {}, 400, /Did you mean "nd-json"/],
  ];
  for (const [body, headers, status, message] of cases) {
    const reply = await service.request("POST", "/files", body, { headers });
    expect([reply.status, reply.body.error.message]).toEqual([status, expect.stringMatching(message)]);
  }
  await expectNoStrayBytes();
});

test("a client that leaves in mid-upload leaves nothing behind", async () => {
  const request = startUpload();
  await waitFor(() => filesIn("scratch").length > 0);
  request.destroy();
  await waitFor(() => filesIn("scratch").length === 0);
  expect((await service.request("GET", "/files/cut.csv")).status).toBe(404);
});

test("an upload past the limit is refused, at once if it states its length", async () => {
  const request = startUpload({ "content-length": 11 * 1024 ** 3 });
  expect(await new Promise((resolve) => request.on("response", ({ statusCode }) => resolve(statusCode)))).toBe(413);
  request.destroy();
  const storing = storeContent(stores, "default", Readable.from([Buffer.alloc(6), Buffer.alloc(5)]), 10);
  await expect(storing).rejects.toMatchObject({ code: "PayloadTooLarge" });
  await expectNoStrayBytes();
});
