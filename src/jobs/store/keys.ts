/** Where jobs are in Redis. */

/** A hash: `record`, the `JobDocuments`, and `run` while the job is active. */
export const jobKey = (id: string): string => `th:job:${id}`;

/** A stream. */
export const logsKey = (id: string): string => `${jobKey(id)}:logs`;

/** A list of `milliseconds,records read`. */
export const ratesKey = (id: string): string => `${jobKey(id)}:rates`;

/** Hashes that last for one run: its plan and what each split has staged, and each split's totals. */
export const workKey = (id: string): string => `${jobKey(id)}:work`;
export const progressKey = (id: string): string => `${jobKey(id)}:progress`;

/** A stream's partitions, as they were last seen. */
export const lagKey = (id: string): string => `${jobKey(id)}:lag`;

/** A hash: which stream each table and push connection has. */
export const claimsKey = (project: string): string => `th:stream-claims:${project}`;

/** A sorted set of job ids. A facet is `all`, or a filter with its value. */
export const indexKey = (project: string, sortColumn: string, facet: string): string =>
  `th:jobs:${project}:${sortColumn}:${facet}`;

/** A set: the jobs that a worker should be running. */
export const ACTIVE_KEY = "th:active-jobs";

/** A channel on which a job's id is published when it changes. */
export const NEWS_CHANNEL = "th:job-news";

/** A set: the jobs whose targets may lack some of their rejects. */
export const FORWARDING_KEY = "th:forwarding-jobs";

/** A hash: for each of a job's targets, the number of the first reject that it has not been sent. */
export const forwardedKey = (id: string): string => `${jobKey(id)}:forwarded`;
