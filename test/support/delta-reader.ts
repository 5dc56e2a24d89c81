import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { parseTrustedJson } from "../../src/contract/json.js";

const CHDB = createRequire(import.meta.url).resolve("chdb");
const PROGRAM = `process.stdout.write(require(process.argv[1]).query(process.argv[2], "JSONEachRow"))`;
const SETTINGS = "date_time_output_format = 'iso', output_format_json_quote_64bit_integers = 0";

/**
 * The rows of the Delta table in a local folder, as ClickHouse reads them with no help from us. `select` and `rest` are
 * its own SQL. Timestamps come as ISO 8601 to the microsecond, and integers beyond 53 bits as bigint.
 */
export function readDelta(location: string, select = "* EXCEPT __job_id", rest = ""): any[] {
  const table = `deltaLakeLocal('${location.replace(/['\\]/g, "\\$&")}')`;
  const sql = `SELECT ${select} FROM ${table} ${rest} SETTINGS ${SETTINGS}`;
  // It reads only below its working folder, so it runs as a process of its own in the table's.
  const options = { cwd: location, env: { ...process.env, TZ: "UTC" }, maxBuffer: 2 ** 30, encoding: "utf8" } as const;
  const lines = execFileSync(process.execPath, ["-e", PROGRAM, CHDB, sql], options).split("\n");
  return lines.filter(Boolean).map(parseTrustedJson);
}
