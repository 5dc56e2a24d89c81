import type { Stores } from "../catalog/stores.js";
import type { Schemas } from "../contract/schemas.js";
import { rejectFiles } from "./files.js";
import { fetchRejects } from "./reader.js";
import type { StoredReject } from "./reject.js";
import { filterSql, withRejectScan, type RejectScope } from "./scan.js";

export interface CauseSummary {
  stage: Schemas["Stage"];
  code: Schemas["RejectCode"];
  columnName?: string;
  count: number;
  openCount: number;
  /** The first that is open or, if none is, the first. */
  example: StoredReject;
}

type Row = [Schemas["Stage"], Schemas["RejectCode"], string | null, number, number, number];

/** A job's errors by cause, the most common first. */
export async function summarizeRejects(stores: Stores, scope: RejectScope): Promise<CauseSummary[]> {
  const files = rejectFiles(scope.snapshot, scope.jobId);
  if (files.length === 0) return [];
  return stores.engine.withConnection(async (connection) => {
    const result = await withRejectScan(stores, scope, files, (scan) =>
      connection.runAndReadAll(`SELECT stage, code, column_name, sum(errors)::DOUBLE AS total,
          coalesce(sum(errors) FILTER (open), 0)::DOUBLE, coalesce(min(earliest) FILTER (open), min(earliest))::DOUBLE AS example
        FROM (SELECT stage, code, column_name, state = 'open' AS open, count(*) AS errors, min(number) AS earliest
          FROM ${scan()} WHERE ${filterSql({})} GROUP BY ALL)
        GROUP BY ALL ORDER BY total DESC, example, column_name`),
    );
    const rows = result.getRows() as Row[];
    const examples = new Map<number, StoredReject>();
    const numbers = [...new Set(rows.map((row) => row[5]))].sort((a, b) => a - b);
    while (examples.size < numbers.length) {
      for (const reject of await fetchRejects(stores, connection, scope, numbers.slice(examples.size)))
        examples.set(reject.number, reject);
    }
    return rows.map(([stage, code, columnName, count, openCount, example]) => ({
      stage,
      code,
      columnName: columnName ?? undefined,
      count,
      openCount,
      example: examples.get(example)!,
    }));
  });
}
