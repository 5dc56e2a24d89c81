import { afterAll, describe, expect, test } from "vitest";
import { openStores } from "../../src/catalog/stores.js";
import { apiDocument, listOperations } from "../../src/contract/document.js";
import { startService } from "../support/service.js";

const service = await startService({ workers: 0 });
const stores = openStores(service.settings);
afterAll(() => stores.close());

const ALL = apiDocument().components.schemas.Permission!.enum!;
const INCLUDED_IN: Record<string, string> = { ViewJobs: "ManageIngestionJobs", ViewTables: "ManageTables" };

const makeKey = (permissions: string[], project = "default") =>
  service.post(`/v1/projects/${project}/apikeys`, { name: "test", permissions });
const statusWith = async (key: string | null, method: string, path: string, body?: unknown) =>
  (await service.request(method, path, body, { key })).status;

await service.post("/v1/projects", { name: "other" });
const stranger = (await makeKey(ALL, "other")).apiKey;

describe("every operation refuses", () => {
  const guarded = listOperations().filter((operation) => operation["x-permissions"]);
  test.each(guarded)("whoever may not $method $path", async ({ method, path, "x-permissions": needed }) => {
    const call = (key: string | null) =>
      statusWith(key, method.toUpperCase(), `/${path.replace("{projectId}", "default").replace(/\{\w+\}/g, "x")}`);
    expect(await call(null)).toBe(401);
    expect(await call("thk_unknown")).toBe(401);
    if (path.includes("{projectId}")) expect(await call(stranger)).toBe(403);
    for (const lacking of needed!) {
      const { apiKey } = await makeKey(ALL.filter((other) => other !== lacking && other !== INCLUDED_IN[lacking]));
      expect(await call(apiKey), lacking).toBe(403);
    }
  });
});

test("a key works in each of its three forms, and stops at once when it is revoked", async () => {
  const { id, apiKey } = await makeKey(["ManageFiles"]);
  const forms = [`Bearer ${apiKey}`, `Basic ${apiKey}`, `basic ${btoa(`${apiKey}:`)}`];
  const statuses = () =>
    Promise.all(
      forms.map(
        async (authorization) =>
          (await service.request("GET", "/files", undefined, { headers: { authorization } })).status,
      ),
    );
  expect(await statuses()).toEqual([200, 200, 200]);

  expect(await statusWith(stranger, "DELETE", `/v1/projects/other/apikeys/${id}`)).toBe(404);
  expect((await service.request("DELETE", `/apikeys/${id}`)).status).toBe(204);
  expect(await statuses()).toEqual([401, 401, 401]);
});

test("a key is shown once, and is in no list, log or store", async () => {
  const { id, apiKey } = await makeKey([]);
  await service.request("GET", `/files?key=${apiKey}`, undefined, { key: apiKey, headers: { "x-request-id": "seen" } });
  await service.apiProcess().printed(new RegExp(`"requestId":"seen".*"keyId":"${id}","status":403`));
  const list = await service.request("GET", "/apikeys?paginationLimit=1000");
  expect(list.text).toContain(id);
  const stored = JSON.stringify(await stores.redis.hgetall("th:keys"));
  expect(list.text + stored + service.apiProcess().output()).not.toContain(apiKey);
});

test("a key grants what it has or includes, and nothing else", async () => {
  const { apiKey } = await makeKey(["ManageApiKeys", "ManageTables"]);
  expect(await statusWith(apiKey, "POST", "/apikeys", { name: "a", permissions: ["ViewTables"] })).toBe(201);
  expect(await statusWith(apiKey, "POST", "/apikeys", { name: "a", permissions: ["ReadRejects"] })).toBe(403);
});

test("a key is told what it may do, and whether a worker is running", async () => {
  const { id, apiKey } = await makeKey(["ManageTables"]);
  const caller = { id, name: "test", admin: false, permissions: ["ManageTables", "ViewTables"] };
  expect(await service.as(apiKey).get("/status")).toMatchObject({ workers: 0, caller });
  const worker = await service.startWorker();
  await expect
    .poll(() => service.get("/status"), { timeout: 20_000 })
    .toMatchObject({ workers: 1, caller: { admin: true } });
  await worker.kill();
});

test("lists come in pages", async () => {
  await service.post("/v1/projects", { name: "paged" });
  const paged = service.as(service.adminKey, "paged");
  for (const name of ["c", "a", "b"]) await paged.post("/apikeys", { name, permissions: [] });
  expect(await paged.get("/apikeys?paginationLimit=2")).toMatchObject({
    values: [{ name: "a" }, { name: "b" }],
    moreResultsAvailable: true,
  });
  expect(await paged.get("/apikeys?paginationLimit=1&paginationOffset=2")).toMatchObject({
    values: [{ name: "c" }],
    moreResultsAvailable: false,
  });
});

test("a project's name is taken once, and cannot be a path", async () => {
  const create = (name: string) => statusWith(service.adminKey, "POST", "/v1/projects", { name });
  expect(await Promise.all(["default", "other", "../x"].map(create))).toEqual([409, 409, 400]);
  expect(await statusWith(service.adminKey, "GET", "/v1/projects/..%2Fdefault/files")).toBe(404);
});

test("a project's key sees only that project, its files and its metrics", async () => {
  await service.upload("ours.csv", "a");
  const other = service.as(stranger, "other");
  expect(await other.get("/v1/projects")).toEqual([{ metadata: { uid: "other", name: "other" } }]);
  expect((await other.get("/files")).totalCount).toBe(0);

  const counted =
    'tallyhouse_http_request_duration_seconds_count{project="other",operation="listFiles",status="200"} 1';
  const [theirs, all] = [await other.get("//metrics"), await service.get("//metrics")];
  expect(theirs).toContain(counted);
  expect(theirs).not.toMatch(/project="(?!other")/);
  expect(all).toContain(counted);
  expect(all).toContain('project="default"');
});

test("the description and a reference with no dead link need no key", async () => {
  const get = (path: string) => service.request("GET", path, undefined, { key: null });
  expect((await get("//openapi.yaml")).text).toMatch(/^openapi: 3\.1/);
  const { text, headers } = await get("//docs");
  expect(headers.get("content-security-policy")).toContain("default-src 'self'");
  const links = [...text.matchAll(/href="#(\w+)"/g)].map(([, id]) => id);
  expect(links).toEqual(expect.arrayContaining([...listOperations().map(({ operationId }) => operationId), "Mapping"]));
  expect(links.filter((id) => !text.includes(`id="${id}"`))).toEqual([]);
  expect((await get("//docs/style.css")).status).toBe(200);
});

test("while Redis is away the API says so, and it recovers by itself", async () => {
  await service.redis.kill();
  const statuses = (...paths: string[]) => Promise.all(paths.map((path) => statusWith(service.adminKey, "GET", path)));
  expect(await statuses("//healthz", "//readyz", "/files")).toEqual([200, 503, 503]);
  expect(await statusWith(stranger, "GET", "/v1/projects")).toBe(503);
  await service.redis.start();
  await expect.poll(() => statuses("//readyz", "/files"), { timeout: 20_000 }).toEqual([200, 200]);
});
