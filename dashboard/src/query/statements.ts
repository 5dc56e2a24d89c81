import { quoteName } from "../specs/spec";

export function sampleQuery(tableName: string): string {
  return `SELECT * FROM ${quoteName(tableName)} LIMIT 100`;
}

/** The verb of a statement that writes, and so runs as a job. A wrong guess only earns the service's refusal. */
export function writingVerb(sql: string): "INSERT" | "REPLACE" | undefined {
  const [, verb] = /^\s*(INSERT|REPLACE)\b/i.exec(sql.replace(/--.*|\/\*[^]*?\*\//g, " ")) ?? [];
  return verb?.toUpperCase() as "INSERT" | "REPLACE" | undefined;
}
