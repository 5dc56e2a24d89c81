import type { operations } from "../contract/generated.js";
import type { Schemas } from "../contract/schemas.js";
import { followLogs, waitForJob, type JobPath, type WaitOptions } from "./following.js";
import { createApi, type Api, type ClientOptions } from "./transport.js";

export { stringifyJson } from "../contract/json.js";
export type { paths } from "../contract/generated.js";
export { TallyhouseError } from "./errors.js";
export { hasEnded } from "./following.js";
export type { Api, ClientOptions, Schemas, WaitOptions };

export interface UploadOptions extends Omit<Schemas["FileUpload"], "file"> {
  overwrite?: boolean;
  signal?: AbortSignal;
}

export type RejectFilters = Omit<NonNullable<operations["listRejects"]["parameters"]["query"]>, "cursor">;

/**
 * Works in browsers and in Node. A refusal throws `TallyhouseError`. In replies, an integer beyond 53 bits is a bigint,
 * and a decimal that a double would round is an object whose `toString()` is exact.
 */
export interface Tallyhouse {
  /** Every operation, typed: `api.GET("/v1/projects/{projectId}/tables", { params: { path: { projectId } } })`. */
  api: Api;
  projectId: string;
  /** In Node, `openAsBlob(path)` gives a Blob that is read from disk as it is sent. */
  upload(name: string, content: Blob, options?: UploadOptions): Promise<Schemas["File"]>;
  createJob(spec: Schemas["JobSpec"], options?: { idempotencyKey?: string }): Promise<Schemas["Job"]>;
  getJob(jobId: string): Promise<Schemas["Job"]>;
  /** Resolves with the job once it has ended, in whichever way. */
  waitForJob(jobId: string, options?: WaitOptions): Promise<Schemas["Job"]>;
  /** Every log entry, as it is written, until the job has ended. */
  followLogs(jobId: string, options?: { signal?: AbortSignal }): AsyncIterable<Schemas["LogEntry"]>;
  /** Every reject that matches, fetched a page at a time. */
  rejects(jobId: string, filters?: RejectFilters): AsyncIterable<Schemas["Reject"]>;
  query(sql: string, parameters?: SqlParameter[]): Promise<Record<string, unknown>[]>;
}

type SqlParameter = Schemas["SqlParameter"] | { type: string; value: bigint };

export function createClient(options: ClientOptions): Tallyhouse {
  const api = createApi(options);
  const projectId = options.project ?? "default";
  const path = { projectId };
  const job = (jobId: string): JobPath => ({ projectId, jobId });

  return {
    api,
    projectId,

    async upload(name, content, { overwrite, signal, ...stated } = {}) {
      const form = new FormData();
      for (const [field, value] of Object.entries(stated)) if (value) form.set(field, value);
      // Naming a part copies it into a new File, which would lose one that streams its own content.
      if (content instanceof File && content.name === name) form.set("file", content);
      else form.set("file", content, name);
      const body = form as unknown as Schemas["FileUpload"];
      // To be able to follow a redirect, Node's fetch would keep a copy of the whole file in memory.
      const request = {
        params: { path, query: { overwrite } },
        body,
        signal,
        redirect: "error",
        window: null,
      } as const;
      return (await api.POST("/v1/projects/{projectId}/files", request)).data!;
    },

    async createJob(body, { idempotencyKey } = {}) {
      const header = { "Idempotency-Key": idempotencyKey };
      return (await api.POST("/v1/projects/{projectId}/jobs", { params: { path, header }, body })).data!;
    },

    async getJob(jobId) {
      return (await api.GET("/v1/projects/{projectId}/jobs/{jobId}", { params: { path: job(jobId) } })).data!;
    },

    waitForJob: (jobId, waitOptions = {}) => waitForJob(api, job(jobId), waitOptions),

    followLogs: (jobId, { signal } = {}) => followLogs(api, job(jobId), signal),

    async *rejects(jobId, filters) {
      let cursor: string | undefined;
      do {
        const params = { path: job(jobId), query: { paginationLimit: 1000, ...filters, cursor } };
        const page = (await api.GET("/v1/projects/{projectId}/jobs/{jobId}/rejects", { params })).data!;
        yield* page.values;
        cursor = page.nextCursor;
      } while (cursor);
    },

    async query(query, parameters) {
      const body = { query, parameters: parameters as Schemas["SqlParameter"][] | undefined };
      const { data } = await api.POST("/v1/projects/{projectId}/query/sql", { params: { path }, body });
      return data as Record<string, unknown>[];
    },
  };
}
