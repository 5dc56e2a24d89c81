import assert from "node:assert";
import { openAsBlob } from "node:fs";
import { tmpdir } from "node:os";
import { basename } from "node:path";
import { createClient } from "../../src/client/client.js";
import type { Schemas } from "../../src/contract/schemas.js";
import { Engine } from "../../src/engine/engine.js";
import { parquetScan } from "../../src/engine/quoting.js";
import { startService } from "../../test/support/service.js";
import { prepareDataset } from "../dataset.js";
import { committedFiles, jobOf, tableOf, timeJob } from "../loaders/tallyhouse.js";
import type { Workload } from "../workloads/workload.js";
import { median, type Benchmark, type Report, type RunOptions } from "./suite.js";

type Service = Awaited<ReturnType<typeof startService>>;

/** A SQL job beside the equal batch job, and queries beside DuckDB on the same files. */
export function sqlBenchmarks(workload: Workload): Benchmark[] {
  return [
    { name: `sql/${workload.name}/job`, run: (options) => withFiles(workload, options, compareJobs) },
    { name: `sql/${workload.name}/query`, run: (options) => withFiles(workload, options, compareQueries) },
  ];
}

interface Setting extends Required<RunOptions> {
  service: Service;
  workload: Workload;
  /** Makes a table, and runs a job into it. Without `query`, that is the batch job. */
  load(table: string, query?: string): Promise<{ job: Schemas["Job"]; seconds: number }>;
}

async function withFiles(
  workload: Workload,
  options: RunOptions,
  use: (setting: Setting) => Promise<Report>,
): Promise<Report> {
  const { runs, records = workload.records } = options;
  const dataset = await prepareDataset(workload, "csv", records);
  const service = await startService();
  for (const file of dataset.files) await service.upload(basename(file), await openAsBlob(file));
  const client = createClient({ baseUrl: service.url, apiKey: service.adminKey });
  const load: Setting["load"] = async (table, query) => {
    await service.post("/tables", tableOf(workload, table));
    return timeJob(client, query ? { type: "sql", query } : jobOf(workload, dataset, table));
  };
  return use({ service, workload, runs, records, load }).finally(service.stop);
}

async function compareJobs({ runs, records, load }: Setting): Promise<Report> {
  await load("warm_up");
  const seconds = { batch: [] as number[], sql: [] as number[] };
  for (let run = 0; run < runs; run++) {
    const batch = await load(`batch_${run}`);
    const sql = await load(`sql_${run}`, batch.job.query!.replace(`"batch_${run}"`, `"sql_${run}"`));
    assert.deepEqual(sql.job.totals, batch.job.totals);
    seconds.batch.push(batch.seconds);
    seconds.sql.push(sql.seconds);
  }
  const rows = Object.entries(seconds).map(([type, all]) => ({
    Job: type,
    Median: `${median(all).toFixed(2)} s`,
    "Time over batch": (median(all) / median(seconds.batch)).toFixed(2),
  }));
  return { title: `${records} records of CSV`, rows };
}

async function compareQueries({ service, workload, runs, records, load }: Setting): Promise<Report> {
  await load("t");
  const files = parquetScan(committedFiles((await service.get("/tables/t")).location));
  const client = createClient({ baseUrl: service.url, apiKey: service.adminKey });
  const engine = new Engine({ spillFolder: tmpdir() });
  const rows = await engine.withConnection(async (connection) => {
    const found: Report["rows"] = [];
    for (const [name, query] of Object.entries(queriesOver(workload))) {
      const [ours, direct] = [[] as number[], [] as number[]];
      for (let run = 0; run < runs * 5; run++) {
        const [reply, oursMs] = await timed(() => client.query(query));
        const [result, directMs] = await timed(() =>
          connection.runAndReadAll(query.replace("FROM t", `FROM ${files}`)),
        );
        assert.equal(reply.length, result.currentRowCount, query);
        ours.push(oursMs);
        direct.push(directMs);
      }
      const [a, b] = [median(ours), median(direct)];
      found.push({
        Query: name,
        Tallyhouse: `${a.toFixed(1)} ms`,
        DuckDB: `${b.toFixed(1)} ms`,
        "Ratio beyond 10 ms": (Math.max(0, a - 10) / b).toFixed(2),
      });
    }
    return found;
  });
  await engine.close();
  return { title: `${records} records`, rows };
}

/** Each is valid in both dialects. */
function queriesOver({ fields }: Workload): Record<string, string> {
  const named = (type: string): string[] =>
    fields.filter((field) => field.type === type).map(({ name }) => `"${name}"`);
  const [[key], [text], [number]] = [named("long"), named("string"), named("double")];
  return {
    Count: "SELECT COUNT(*) FROM t",
    "Group and sum": `SELECT ${text}, SUM(${number}), COUNT(*) FROM t GROUP BY 1 ORDER BY 3 DESC LIMIT 10`,
    "Distinct count": `SELECT COUNT(DISTINCT ${key}) FROM t`,
    "Time filter": `SELECT SUM(${number}) FROM t WHERE __time < TIMESTAMP '2025-02-01'`,
    "Look-up": `SELECT * FROM t WHERE ${key} = 12345`,
    "Latest rows": "SELECT * FROM t ORDER BY __time DESC LIMIT 10",
  };
}

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const began = performance.now();
  return [await work(), performance.now() - began];
}
