import { randomUUID } from "node:crypto";
import type { Api } from "../support/http.js";
import type { Sent, startKafka } from "../support/kafka.js";
import { waitFor } from "../support/wait.js";

export const typed = (types: Record<string, string>) =>
  Object.entries(types).map(([name, dataType]) => ({ name, dataType }));

export const lines = (records: unknown[]) => records.map((record) => JSON.stringify(record)).join("\n");

export const range = (count: number, from = 0) => Array.from({ length: count }, (_, index) => from + index);

/** A streaming spec whose table has its connection's name. `spec` and its `source` are laid over it. */
export function streamSpec(name: string, spec: any = {}) {
  const source = { type: "connection", connectionName: name, ...spec.source };
  return { type: "streaming", target: { tableName: name }, createTableIfNotExists: true, ...spec, source };
}

export type Stream = Awaited<ReturnType<typeof startStream>>;

/** Posts a stream, and gives terse calls about it. */
export async function startStream(api: Api, name: string, spec: any = {}) {
  const posted = streamSpec(name, spec);
  const { id } = await api.post("/jobs", posted);
  const job = () => api.get(`/jobs/${id}`);
  const until = (condition: (job: any) => unknown) =>
    waitFor(async () => {
      const current = await job();
      if (condition(current)) return current;
      throw new Error(`The job is ${JSON.stringify({ ...current, spec: undefined })}`);
    });
  const select = (what: string, order = "1") =>
    api.query(`SELECT ${what} FROM "${posted.target.tableName}" ORDER BY ${order}`);
  return {
    id: id as string,
    job,
    until,
    select,
    /** The job, once it has read this many records. */
    read: (count: number) => until(({ totals }) => totals.numRowsRead >= count),
    becomes: (status: string) => until(({ executionStatus }) => executionStatus === status),
    set: (desiredExecutionStatus: string, more = {}) =>
      api.post(`/jobs/${id}/status`, { desiredExecutionStatus, ...more }),
    replace: (next: any) => api.request("PUT", `/jobs/${id}`, streamSpec(name, next)),
    column: async (column: string) => (await select(`"${column}"`)).map((row) => row[column]),
    rejects: (filters?: Record<string, string>) => api.rejects(id, filters),
    logs: () => api.logs(id),
    logged: async (code: string) =>
      (await api.logs(id)).filter((entry) => entry.code === code).map(({ message }) => message),
    partitions: async () => (await api.metrics(id)).partitions as any[],
    replay: async (request = {}) => api.waitForJob((await api.post(`/jobs/${id}/replay`, request)).id),
  };
}

/** Gives a function that makes a topic, with a connection and a table of the same name. */
export function topicMaker(api: Api, kafka: Awaited<ReturnType<typeof startKafka>>) {
  return async (partitions = 1, settings: Record<string, string> = {}, connection: object = {}) => {
    const name = `t${randomUUID().slice(0, 8)}`;
    await kafka.createTopic(name, partitions, settings);
    await api.post("/connections", {
      name,
      type: "kafka",
      bootstrapServers: kafka.address,
      topicName: name,
      ...connection,
    });
    return {
      name,
      send: (...messages: (Sent | string | Uint8Array | null)[]) => kafka.send(name, messages),
      start: (spec?: object) => startStream(api, name, spec),
    };
  };
}
