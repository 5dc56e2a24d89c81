import { expect } from "vitest";
import type { Service } from "../support/service.js";

export const schemaOf = (types: Record<string, string>) =>
  Object.entries(types).map(([name, dataType]) => ({ name, dataType }));

export const codesOf = (rejects: any[]) => rejects.map(({ errors }) => errors.map(({ code }: any) => code).join());

/** Loads each file into a table of its own, and gives the outcome. Rows are in the order of `id`, without `__time`. */
export function loaderOn(service: Service) {
  let tables = 0;
  async function outcome(table: string, job: any) {
    const all = await service.query(`SELECT * FROM ${table}`);
    const rows = all.map(({ __time, ...row }) => row).sort((a, b) => Number(a.id) - Number(b.id));
    const columns: any[] = (await service.get(`/tables/${table}`)).schema;
    const types = Object.fromEntries(columns.map(({ name, dataType }) => [name, dataType]));
    const files: any[] = (await service.get(`/jobs/${job.id}/files`)).values;
    return { job, table, rows, types, files, rejects: await service.rejects(job.id) };
  }
  return {
    outcome,
    newTable: () => `t${++tables}`,
    async load(extension: string, content: Uint8Array, spec: any = {}) {
      const table = `t${++tables}`;
      return outcome(table, await service.load(table, `${table}.${extension}`, content, spec));
    },
    async replay({ job, table }: any, body: object) {
      const replayed = await service.waitForJob((await service.post(`/jobs/${job.id}/replay`, body)).id);
      expect(replayed.health.code).not.toBe("internal_error");
      return outcome(table, replayed);
    },
  };
}
