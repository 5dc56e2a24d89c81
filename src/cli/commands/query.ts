import { text } from "node:stream/consumers";
import { linesOf } from "../../client/lines.js";
import { cellText } from "../../client/wording.js";
import type { Schemas } from "../../client/client.js";
import { counted } from "../../contract/counts.js";
import { parseTrustedJson } from "../../contract/json.js";
import { columnLayout } from "../columns.js";
import type { Session } from "../session.js";
import { copyToOutput, note, print } from "../terminal.js";

/** The columns are fitted to this many rows, and a longer result is printed as it arrives. */
const ROWS_PER_PRINT = 1000;

const RESULTS = {
  table: { resultFormat: "arrayLines", header: true },
  csv: { resultFormat: "csv", header: true },
  ndjson: { resultFormat: "objectLines" },
  json: { resultFormat: "object" },
} satisfies Record<string, Partial<Schemas["QueryRequest"]>>;

interface QueryOptions {
  format?: keyof typeof RESULTS;
  json?: boolean;
}

export async function query({ client }: Session, sql: string, options: QueryOptions): Promise<void> {
  const format = options.json ? "json" : (options.format ?? "table");
  const { data } = await client.api.POST("/v1/projects/{projectId}/query/sql", {
    params: { path: { projectId: client.projectId } },
    body: { query: sql === "-" ? await text(process.stdin) : sql, ...RESULTS[format] },
    parseAs: "stream",
  });
  await (format === "table" ? printTable(data!) : copyToOutput(data!));
}

async function printTable(body: ReadableStream<Uint8Array>): Promise<void> {
  let layout: ReturnType<typeof columnLayout> | undefined;
  let rows: string[][] = [];
  let count = 0;

  async function flush(): Promise<void> {
    if (!layout) await print(...(layout = columnLayout(rows.shift()!, rows)).header);
    count += rows.length;
    await print(...rows.map(layout.line));
    rows = [];
  }

  for await (const lines of linesOf(body)) {
    for (const line of lines) {
      if (rows.push((parseTrustedJson(line) as unknown[]).map(cellText)) > ROWS_PER_PRINT) await flush();
    }
  }
  await flush();
  note(counted(count, "row"));
}
