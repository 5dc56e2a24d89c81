import { build } from "rolldown";
import { expect, test } from "vitest";
import { createClient, TallyhouseError } from "../../src/client/client.js";
import { Outage } from "../../src/contract/errors.js";
import { parseJson } from "../../src/contract/json.js";
import { IN_PROCESS_KEY, inProcessApis } from "../support/in-process.js";

// A scripted job, so that the moments that matter to a watcher come in a known order.
let statuses: (string | Error)[] = [];
let entries: string[] = [];
async function nextStatus(): Promise<any> {
  const executionStatus = statuses.length > 1 ? statuses.shift() : statuses[0];
  if (executionStatus instanceof Error) throw executionStatus;
  return { executionStatus };
}

const start = await inProcessApis({
  getJob: nextStatus,
  getJobStatus: nextStatus,
  async getJobLogs({ query }): Promise<any> {
    const from = Number(query.cursor ?? 0);
    const logs = entries.slice(from, from + 1).map((message) => ({ message }));
    return { logs, nextCursor: String(from + logs.length) };
  },
  listRejects: async ({ query }): Promise<any> => ({
    values: [{ id: query.cursor ?? "a" }],
    nextCursor: query.cursor ? undefined : "b",
  }),
  querySql: async ({ body }): Promise<any> =>
    parseJson(`[{"__proto__":${body.parameters![0].value},"d":0.10000000000000000001}]`),
});
const client = createClient({ baseUrl: (await start()).url, apiKey: IN_PROCESS_KEY });

async function all<T>(items: AsyncIterable<T>) {
  const list: T[] = [];
  for await (const item of items) list.push(item);
  return list;
}

test("an upload keeps its name and format, and a refusal is a typed error", async () => {
  const upload = (overwrite?: boolean) => client.upload("é.txt", new Blob(["a,b"]), { dataFormat: "csv", overwrite });
  expect(await upload()).toMatchObject({ name: "é.txt", sizeBytes: 3, dataFormat: "csv" });
  const error = await upload().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TallyhouseError);
  expect(error).toMatchObject({ status: 409, code: "StateConflict", target: "file", requestId: expect.any(String) });
  await upload(true);

  const params = { path: { projectId: client.projectId, fileName: "é.txt" } };
  expect((await client.api.DELETE("/v1/projects/{projectId}/files/{fileName}", { params })).response.status).toBe(204);
});

test("long numbers are exact in both directions", async () => {
  const [row] = await client.query("SELECT ?", [{ type: "BIGINT", value: 9007199254740993n }]);
  expect(Object.entries(row)[0]).toEqual(["__proto__", 9007199254740993n]);
  expect(String(row.d)).toBe("0.10000000000000000001");
});

test("waiting for a job outlasts an outage, and can be given up", async () => {
  statuses = ["pending", new Outage("Away."), "running", "failed"];
  const seen: string[] = [];
  await client.waitForJob("j", { onProgress: (job) => seen.push(job.executionStatus) });
  expect(seen).toEqual(["pending", "running", "failed"]);

  statuses = ["running"];
  const leaving = new AbortController();
  const waiting = client.waitForJob("j", { signal: leaving.signal, onProgress: () => leaving.abort() });
  await expect(waiting).rejects.toMatchObject({ name: "AbortError" });
});

test("following gives every log entry and every reject once, whatever the pages", async () => {
  [statuses, entries] = [
    ["running", "completed"],
    ["a", "b", "c"],
  ];
  expect((await all(client.followLogs("j"))).map(({ message }) => message)).toEqual(entries);
  expect(await all(client.rejects("j"))).toEqual([{ id: "a" }, { id: "b" }]);
});

test("a proxy's own error page is a typed error too", async () => {
  const fetch = async () => new Response("<h1>Bad gateway</h1>", { status: 502 });
  const behindProxy = createClient({ baseUrl: "http://127.0.0.1", apiKey: "k", fetch });
  await expect(behindProxy.getJob("j")).rejects.toMatchObject({ status: 502, code: "ServiceUnavailable" });
});

test("the client bundles for a browser, with nothing of the server", async () => {
  const options = { input: "src/client/client.ts", platform: "browser", write: false } as const;
  const [{ code, imports }] = (await build({ ...options, output: { minify: true } })).output;
  expect(imports).toEqual([]);
  expect(code.length).toBeLessThan(40_000);
});
