import assert from "node:assert";
import { execFile } from "node:child_process";
import { openAsBlob } from "node:fs";
import { basename } from "node:path";
import { promisify } from "node:util";
import { createClient, type Schemas } from "../../src/client/client.js";
import { untilEnded } from "../loaders/tallyhouse.js";
import type { Errand, UserMaker } from "./user.js";

function specOf({ path, table }: Errand): Schemas["BatchJobSpec"] {
  const source = { type: "uploaded" as const, fileList: [basename(path)] };
  return { type: "batch", target: { type: "table", tableName: table }, createTableIfNotExists: true, source };
}

/** A process for each request, as in a shell script. */
export const curlUser: UserMaker = async ({ url, adminKey }) => {
  async function curl<T>(path: string, ...args: string[]): Promise<T> {
    const all = ["-fsS", "-u", `${adminKey}:`, `${url}/v1/projects/default${path}`, ...args];
    return JSON.parse((await promisify(execFile)("curl", all, { maxBuffer: Infinity })).stdout) as T;
  }
  const post = <T>(path: string, body: object): Promise<T> =>
    curl(path, "-H", "Content-Type: application/json", "-d", JSON.stringify(body));

  async function runJob(path: string, body: object): Promise<string> {
    const { id } = await post<Schemas["Job"]>(path, body);
    for (let cursor = "0-0"; ;) {
      const page = await curl<{ logs: Schemas["LogEntry"][]; nextCursor: string }>(
        `/jobs/${id}/logs?waitSeconds=5&cursor=${cursor}`,
      );
      assert(page.logs.every(({ healthStatus }) => healthStatus !== "error"));
      if (page.logs.some(({ code }) => code === "JobCompleted")) return id;
      cursor = page.nextCursor;
    }
  }

  return {
    async visit(errand) {
      let id = "";
      return {
        async "Upload and preview"() {
          await curl("/files", "-F", `file=@${errand.path}`);
          assert((await post<Schemas["Preview"]>("/jobs/preview", specOf(errand))).rows.length > 0);
        },
        Load: async () => (id = await runJob("/jobs", specOf(errand))),
        "A page of rejects": async () => assert((await curl<{ values: [] }>(`/jobs/${id}/rejects`)).values.length > 0),
        Replay: () => runJob(`/jobs/${id}/replay`, {}),
        Query: async () => assert((await post<[]>("/query/sql", { query: errand.sql })).length > 0),
      };
    },
  };
};

export const clientUser: UserMaker = async ({ url, adminKey }) => {
  const client = createClient({ baseUrl: url, apiKey: adminKey });
  const { api, projectId } = client;
  return {
    async visit(errand) {
      const path = { projectId, jobId: "" };
      return {
        async "Upload and preview"() {
          await client.upload(basename(errand.path), await openAsBlob(errand.path));
          const request = { params: { path }, body: specOf(errand) };
          assert((await api.POST("/v1/projects/{projectId}/jobs/preview", request)).data!.rows.length > 0);
        },
        Load: async () => untilEnded(client, (path.jobId = (await client.createJob(specOf(errand))).id)),
        async "A page of rejects"() {
          const page = await api.GET("/v1/projects/{projectId}/jobs/{jobId}/rejects", { params: { path } });
          assert(page.data!.values.length > 0);
        },
        async Replay() {
          const { data } = await api.POST("/v1/projects/{projectId}/jobs/{jobId}/replay", {
            params: { path },
            body: {},
          });
          await untilEnded(client, (data as Schemas["Job"]).id);
        },
        Query: async () => assert((await client.query(errand.sql)).length > 0),
      };
    },
  };
};
