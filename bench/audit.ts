import assert from "node:assert";
import { tmpdir } from "node:os";
import { TIME_COLUMN } from "../src/contract/values.js";
import { Engine } from "../src/engine/engine.js";
import { identifier, literal } from "../src/engine/quoting.js";
import { checksumFor } from "./checksums.js";
import type { Dataset } from "./dataset.js";
import { timeField, type Workload } from "./workloads/workload.js";

/** How what was loaded differs from the right answer. */
export interface Audit {
  goodRecordsLost: number;
  /** Rows that should not be there, by the fault of their record. */
  badRows: Record<string, number>;
}

/** Reads the loaded files. Throws if a good record is there twice or with another value. */
export async function audit(workload: Workload, dataset: Dataset, parquet: string[]): Promise<Audit> {
  const sums = workload.fields.map(({ name, type }) => {
    const column = identifier(name === timeField(workload) ? TIME_COLUMN : name);
    return `coalesce(sum(try(${checksumFor(type).sql(`loaded.${column}`)}::HUGEINT)), 0)::VARCHAR`;
  });
  const engine = new Engine({ spillFolder: tmpdir() });
  const result = await engine.withConnection((connection) =>
    connection.runAndReadAll(`
      SELECT CASE WHEN loaded.id IS NULL THEN 'a row of nulls' ELSE faults.fault END,
        count(*)::INTEGER, count(DISTINCT loaded.id)::INTEGER, ${sums.join(", ")}
      FROM read_parquet([${parquet.map(literal).join(", ")}], union_by_name = true) loaded
      LEFT JOIN read_csv(${literal(dataset.faultsFile)}, header = true, columns = {id: 'BIGINT', fault: 'VARCHAR'}) faults
        USING (id)
      GROUP BY 1 ORDER BY 1`),
  );
  await engine.close();

  const groups = result.getRowsJS() as [string | null, number, number, ...string[]][];
  const [, rows = 0, distinct = 0, ...checksums] = groups.find(([fault]) => fault === null) ?? [];
  const goodRecordsLost = dataset.records - dataset.badRecords - rows;
  assert.equal(rows, distinct, "Some records were loaded twice");
  if (goodRecordsLost === 0 && rows > 0) assert.deepEqual(checksums, dataset.checksums, "Some values changed");
  const badRows = Object.fromEntries(groups.flatMap(([fault, count]) => (fault === null ? [] : [[fault, count]])));
  return { goodRecordsLost, badRows };
}
