import type { Schemas } from "../contract/schemas.js";
import { TallyhouseError } from "./errors.js";
import type { Api } from "./transport.js";

export interface JobPath {
  projectId: string;
  jobId: string;
}

export interface WaitOptions {
  signal?: AbortSignal;
  /** Called with the job each time that it is read. */
  onProgress?: (job: Schemas["Job"]) => void;
  /** Stop waiting before the job has ended, such as once a stream is `idle`. */
  until?: (job: Schemas["Job"]) => boolean;
}

const LONGEST_PAUSE_MS = 250;
const PATIENCE_MS = 30_000;

export function hasEnded({ executionStatus }: Schemas["JobStatus"]): boolean {
  return executionStatus === "completed" || executionStatus === "failed" || executionStatus === "canceled";
}

export async function waitForJob(api: Api, path: JobPath, options: WaitOptions): Promise<Schemas["Job"]> {
  const { signal, onProgress, until } = options;
  // Short pauses at first, because most jobs are small.
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 1.3, LONGEST_PAUSE_MS)) {
    const job = await persist(() => api.GET("/v1/projects/{projectId}/jobs/{jobId}", { params: { path }, signal }));
    onProgress?.(job);
    if (hasEnded(job) || until?.(job)) return job;
    await pause(pauseMs);
  }
}

export async function* followLogs(api: Api, path: JobPath, signal?: AbortSignal): AsyncIterable<Schemas["LogEntry"]> {
  for (let cursor: string | undefined; ;) {
    // The status is read first, so that whatever was logged before the end is in the pages that follow.
    const ended = hasEnded(
      await persist(() => api.GET("/v1/projects/{projectId}/jobs/{jobId}/status", { params: { path }, signal })),
    );
    const params = { path, query: { cursor, waitSeconds: ended ? 0 : 5 } };
    const page = await persist(() => api.GET("/v1/projects/{projectId}/jobs/{jobId}/logs", { params, signal }));
    yield* page.logs;
    if (ended && page.logs.length === 0) return;
    cursor = page.nextCursor;
  }
}

/** A job outlasts a restart of the API or of Redis, so whoever watches it should too. */
async function persist<T>(read: () => Promise<{ data?: T }>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return (await read()).data!;
    } catch (error) {
      // fetch throws a TypeError when it cannot connect.
      const passing =
        error instanceof TallyhouseError ? error.code === "ServiceUnavailable" : error instanceof TypeError;
      if (!passing || Date.now() > deadline) throw error;
      await pause(LONGEST_PAUSE_MS);
    }
  }
}

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
