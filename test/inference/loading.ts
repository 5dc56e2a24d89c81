import { expect } from "vitest";
import type { Service } from "../support/service.js";

type Content = string | Uint8Array;

/** Loads files, each call into a table of its own unless `table` names one, and gives what that job made of them. */
export function loaderFor(service: Service) {
  let count = 0;

  async function run(spec: any, tableName = `t${++count}`) {
    const job = await service.runJob({ ...spec, target: { type: "table", tableName } });
    const [timed, rejects, logs] = await Promise.all([
      service.query(`SELECT * FROM ${tableName} WHERE __job_id = '${job.id}'`),
      service.rejects(job.id),
      service.logs(job.id),
    ]);
    return {
      job,
      table: tableName,
      rejects,
      times: timed.map(({ __time }) => __time),
      rows: timed.map(({ __time, ...row }) => row),
      settings: job.resolvedSpec?.source.formatSettings,
      warnings: logs.flatMap(({ healthStatus, message }) => (healthStatus === "ok" ? [] : message)).join("\n"),
    };
  }

  async function load(files: Content | Record<string, Content>, { table, source, ...spec }: any = {}) {
    const named = typeof files === "string" || files instanceof Uint8Array ? { "file.csv": files } : files;
    const prefix = ++count;
    const fileList = Object.keys(named).map((name) => `${prefix}-${name}`);
    await Promise.all(Object.values(named).map((content, index) => service.upload(fileList[index]!, content)));
    const uploaded = { type: "uploaded", fileList, ...source };
    return run({ type: "batch", createTableIfNotExists: true, ...spec, source: uploaded }, table);
  }

  /** Posts a load's `resolvedSpec` for a new table, which must get the same rows and rejects. */
  async function expectRepeatable({ job, rows, times, rejects }: Awaited<ReturnType<typeof run>>) {
    const again = await run(job.resolvedSpec);
    expect(again.rows).toEqual(rows);
    expect(again.rejects.map(({ raw }) => raw)).toEqual(rejects.map(({ raw }) => raw));
    const { expression } = job.resolvedSpec.mappings.find(({ columnName }: any) => columnName === "__time");
    if (expression !== "CURRENT_TIMESTAMP") expect(again.times).toEqual(times);
  }

  return { load, expectRepeatable };
}
