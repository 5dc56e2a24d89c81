import { once } from "node:events";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { streamed } from "../../src/api/reply.js";
import { badArgument, Outage } from "../../src/contract/errors.js";
import { apiAt } from "../support/http.js";
import { IN_PROCESS_KEY, inProcessApis } from "../support/in-process.js";
import { waitFor } from "../support/wait.js";

// What every operation gets from the server, seen through handlers that each test can steer.
let act: (call: any) => Promise<any>;
const steered = (call: unknown) => act(call);
const start = await inProcessApis({ pushEvents: steered, getJobLogs: steered, querySql: steered });
const servers = [await start(), await start()];
const [first, second] = servers.map(({ url }) => apiAt(url, IN_PROCESS_KEY));

const open = (url: string, path: string, init: RequestInit = {}) =>
  fetch(`${url}/v1/projects/default${path}`, {
    ...init,
    headers: { authorization: `Bearer ${IN_PROCESS_KEY}`, "content-type": "application/json" },
  });

describe("under one Idempotency-Key", () => {
  const push = (api = first, key: string, body = "a", apiKey?: string) =>
    api.request("POST", "/events/c", body, { key: apiKey, headers: { "idempotency-key": key } });

  test("repeats, even at once and on other servers, act once and get the first reply", async () => {
    let accepted = 0;
    act = async () => (await first.get("//readyz"), { accepted: ++accepted });
    const replies = await Promise.all([first, second, first, second].map((api) => push(api, "once")));
    expect([...replies, await push(second, "once")].map(({ body }) => body)).toEqual(Array(5).fill({ accepted: 1 }));
    expect((await push(first, "once", "b")).status).toBe(409);

    const { apiKey } = await first.post("/apikeys", { name: "other", permissions: ["PushEvents"] });
    expect((await push(second, "once", "a", apiKey)).body).toEqual({ accepted: 2 });
  });

  test("a refused request can be mended", async () => {
    act = async ({ body }) =>
      String(body) === "bad" ? Promise.reject(badArgument({ message: "No." })) : { accepted: 1 };
    expect((await push(first, "mended", "bad")).status).toBe(400);
    expect((await push(first, "mended", "good")).status).toBe(200);
  });

  test("a try after an unknown outcome has the same action id", async () => {
    const ids: string[] = [];
    act = async ({ actionId }) => (ids.push(actionId) === 1 ? Promise.reject(new Outage("Away.")) : { accepted: 1 });
    expect((await push(first, "unknown")).status).toBe(503);
    expect((await push(second, "unknown")).status).toBe(200);
    expect(ids).toEqual([ids[0], ids[0]]);
  });
});

test("pushed bytes arrive decompressed, whatever their content type", async () => {
  act = async ({ body }) => ({ accepted: body.length });
  const headers = { "content-type": "text/plain", "content-encoding": "gzip" };
  const body = Buffer.concat([gzipSync("abc"), gzipSync("de")]);
  expect((await first.request("POST", "/events/c", body, { headers })).body).toEqual({ accepted: 5 });
});

test("a reply is sent again only once it has changed", async () => {
  let nextCursor = "1";
  act = async () => ({ logs: [], nextCursor });
  const headers = { "if-none-match": (await first.request("GET", "/jobs/j/logs")).headers.get("etag")! };
  expect((await second.request("GET", "/jobs/j/logs", undefined, { headers })).status).toBe(304);
  nextCursor = "2";
  expect((await second.request("GET", "/jobs/j/logs", undefined, { headers })).body.nextCursor).toBe("2");
});

test("a bug is a 500 that gives the request's id and nothing else", async () => {
  act = () => Promise.reject(new TypeError("/private/path"));
  const { status, text, headers } = await first.request("GET", "/jobs/j/logs");
  expect(status).toBe(500);
  expect(text).toContain(headers.get("x-request-id"));
  expect(text).not.toContain("private");
});

describe("a streamed reply", () => {
  const query = (init?: RequestInit) =>
    open(servers[0].url, "/query/sql", { method: "POST", body: '{"query":"q"}', ...init });
  async function* failingAfter(lines: string[]) {
    yield* lines;
    throw badArgument({ message: "Division by zero." });
  }

  test("that fails before its first chunk is an ordinary refusal, and later is never taken for whole", async () => {
    act = async () => streamed("text/csv", failingAfter([]));
    expect((await query()).status).toBe(400);
    act = async () => streamed("text/csv", failingAfter(["a\n", "b\n"]));
    await expect(query().then((response) => response.text())).rejects.toThrow(TypeError);
  });

  test("stops being produced when the client leaves", async () => {
    let stopped = false;
    async function* endless() {
      try {
        for (;;) yield "x".repeat(65_536);
      } finally {
        stopped = true;
      }
    }
    act = async () => streamed("text/csv", endless());
    const leaving = new AbortController();
    await query({ signal: leaving.signal });
    leaving.abort();
    expect(await waitFor(() => stopped)).toBe(true);
  });
});

test("closing does not wait for a long poll, whose handler is told", async () => {
  const server = await start();
  let aborted: Promise<unknown> | undefined;
  act = ({ signal }) => (aborted = once(signal, "abort"));
  const poll = open(server.url, "/jobs/j/logs?waitSeconds=30").catch(() => "cut");
  await waitFor(() => aborted !== undefined);
  await Promise.all([server.close(), aborted]);
  expect(await poll).toBe("cut");
});
