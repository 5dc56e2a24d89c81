import assert from "node:assert";
import { openAsBlob, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createClient, type Schemas, type Tallyhouse } from "../../src/client/client.js";
import { TIME_COLUMN, toDeclaredType } from "../../src/contract/values.js";
import { peakMemory } from "../../test/support/memory.js";
import { startService, type Service } from "../../test/support/service.js";
import type { Dataset } from "../dataset.js";
import { timeField, type Workload } from "../workloads/workload.js";
import type { Loader } from "./loader.js";

/** A service with one worker and the files uploaded. */
export async function tallyhouseLoader(workload: Workload, dataset: Dataset): Promise<Loader & { service: Service }> {
  const service = await startService();
  for (const file of dataset.files) await service.upload(basename(file), await openAsBlob(file));
  // The tests' own calls check each reply against openapi.yaml, which should not be on the clock.
  const client = createClient({ baseUrl: service.url, apiKey: service.adminKey });
  let loads = 0;
  return {
    name: "Tallyhouse",
    service,
    close: service.stop,
    async load() {
      const tableName = `bench_${++loads}`;
      if (!workload.inferred) await service.post("/tables", tableOf(workload, tableName));

      const { job, seconds } = await timeJob(client, jobOf(workload, dataset, tableName));
      const { totals } = job;
      assert.equal(Number(totals.numRowsRead), dataset.records, "records read");
      const { location } = await service.get(`/tables/${tableName}`);
      const peakBytes = peakMemory(service.workers[0]!.pid);
      return { seconds, peakBytes, parquet: committedFiles(location), kept: Number(totals.numRowsSkippedByError) };
    },
  };
}

/** From POST until the client hears that it has completed. */
export async function timeJob(
  client: Tallyhouse,
  spec: Schemas["JobSpec"],
): Promise<{ job: Schemas["Job"]; seconds: number }> {
  const began = performance.now();
  const { id } = await client.createJob(spec);
  await untilEnded(client, id);
  const seconds = (performance.now() - began) / 1000;
  const job = await client.getJob(id);
  assert.equal(job.executionStatus, "completed", job.statusMessage);
  return { job, seconds };
}

/** Waits on the job's log, as the dashboard does. Asking every few milliseconds would take a tenth of a two-core machine. */
export async function untilEnded(client: Tallyhouse, id: string): Promise<void> {
  for await (const { code } of client.followLogs(id)) if (code === "JobCompleted") return;
}

export function tableOf(workload: Workload, name: string): object {
  const columns = workload.fields.filter((field) => field.name !== timeField(workload));
  const schema = columns.map(({ name, type, nullable }) => ({ name, ...toDeclaredType(type), nullable }));
  return { name, type: "detail", schema };
}

export function jobOf(workload: Workload, { files, format, typed }: Dataset, tableName: string): Schemas["JobSpec"] {
  const job = { type: "batch", target: { type: "table", tableName } } as const;
  const source = { type: "uploaded" as const, fileList: files.map((file) => basename(file)) };
  if (workload.inferred) return { ...job, source, createTableIfNotExists: true };

  const time = timeField(workload);
  const formatSettings = typed ? {} : ({ format: format === "csv" ? "csv" : "nd-json" } as const);
  const inputSchema = workload.fields.map(({ name, type }) => ({
    name,
    ...toDeclaredType(name === time && !typed ? "string" : type),
  }));
  const mappings = workload.fields.map(({ name }) =>
    name === time
      ? { columnName: TIME_COLUMN, expression: typed ? `"${name}"` : `TIME_PARSE("${name}")` }
      : { columnName: name, expression: `"${name}"` },
  );
  return { ...job, source: { ...source, formatSettings, inputSchema }, mappings };
}

/** Read from the Delta log, as any other tool would. */
export function committedFiles(location: string): string[] {
  const log = join(location, "_delta_log");
  return readdirSync(log)
    .filter((name) => /^\d+\.json$/.test(name))
    .flatMap((name) => readFileSync(join(log, name), "utf8").trim().split("\n"))
    .flatMap((line) => (JSON.parse(line) as { add?: { path: string } }).add?.path ?? [])
    .map((path) => join(location, decodeURIComponent(path)));
}
