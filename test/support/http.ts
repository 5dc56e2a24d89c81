import { parseTrustedJson, stringifyJson } from "../../src/contract/json.js";
import { assertConforms } from "./conformance.js";
import { waitFor } from "./wait.js";

export interface Reply {
  status: number;
  headers: Headers;
  /** Parsed if it is JSON, with integers beyond 53 bits as bigint; else the text. */
  body: any;
  text: string;
}

export interface RequestOptions {
  /** Another API key, or null for none. */
  key?: string | null;
  project?: string;
  headers?: Record<string, string>;
}

export type Api = ReturnType<typeof apiAt>;

const ENDED = ["completed", "failed", "canceled"];

/** Terse calls to a running service. All but `request` throw unless the reply is a success, and return its body. */
export function apiAt(url: string, adminKey: string, defaultProject = "default") {
  /** `"/jobs"` is under the project; `"//healthz"` and `"/v1/…"` are from the root. Strings and bytes go as they are. */
  async function request(method: string, path: string, body?: unknown, options: RequestOptions = {}): Promise<Reply> {
    const { key = adminKey, project = defaultProject } = options;
    const fullPath = /^\/(\/|v1\/)/.test(path) ? path.replace(/^\/\//, "/") : `/v1/projects/${project}${path}`;
    const headers = new Headers(options.headers);
    if (key !== null && !headers.has("authorization")) headers.set("authorization", `Bearer ${key}`);
    if (body !== undefined && !(body instanceof FormData) && !headers.has("content-type")) {
      headers.set("content-type", "application/json");
    }
    const isRaw = typeof body === "string" || body instanceof Uint8Array || body instanceof FormData;
    const response = await fetch(url + fullPath, {
      method,
      headers,
      body: isRaw || body === undefined ? body : stringifyJson(body),
    });
    const text = await response.text();
    assertConforms(method, fullPath, response, text);
    const isJson = text !== "" && /^application\/json/.test(response.headers.get("content-type") ?? "");
    return { status: response.status, headers: response.headers, body: isJson ? parseTrustedJson(text) : text, text };
  }

  async function succeed(method: string, path: string, body?: unknown): Promise<any> {
    const reply = await request(method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path} answered ${reply.status}: ${reply.text}`);
    return reply.body;
  }

  const get = (path: string) => succeed("GET", path);
  const post = (path: string, body?: unknown) => succeed("POST", path, body);

  async function allPages(path: string, field: string, filters: Record<string, string> = {}): Promise<any[]> {
    const all: any[] = [];
    for (let query = filters; ;) {
      const page = await get(`${path}?${new URLSearchParams(query)}`);
      all.push(...page[field]);
      if (!page.nextCursor || page[field].length === 0) return all;
      query = { ...filters, cursor: page.nextCursor };
    }
  }

  /** The job, once it has one of these statuses or has ended. */
  function waitForJob(id: string, ...statuses: string[]): Promise<any> {
    return waitFor(async () => {
      const job = await get(`/jobs/${id}`);
      return [...statuses, ...ENDED].includes(job.executionStatus) && job;
    });
  }

  function upload(name: string, content: string | Uint8Array | Blob): Promise<any> {
    const form = new FormData();
    form.set("file", new Blob([content]), name);
    return post("/files?overwrite=true", form);
  }

  /** Posts a job and returns it once it has ended, in whichever way. */
  const runJob = async (spec: object) => waitForJob((await post("/jobs", spec)).id);

  return {
    request,
    get,
    post,
    upload,
    waitForJob,
    runJob,
    /** Uploads a file and runs a batch job on it. `spec` and its `source` are laid over the least that a job needs. */
    async load(tableName: string, fileName: string, content: string | Uint8Array | Blob, spec: any = {}) {
      await upload(fileName, content);
      const source = { type: "uploaded", fileList: [fileName], ...spec.source };
      const target = { type: "table", tableName };
      return runJob({ type: "batch", target, createTableIfNotExists: true, ...spec, source });
    },
    query: (query: string): Promise<any[]> => post("/query/sql", { query }),
    rejects: (id: string, filters?: Record<string, string>) => allPages(`/jobs/${id}/rejects`, "values", filters),
    logs: (id: string) => allPages(`/jobs/${id}/logs`, "logs"),
    metrics: (id: string) => get(`/jobs/${id}/metrics`),
    totals: async (id: string) => (await get(`/jobs/${id}/metrics`)).totals,
  };
}
