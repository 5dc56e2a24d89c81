import type { Stores } from "../../catalog/stores.js";
import { JOB_COLUMN, type Field } from "../../contract/values.js";
import { hasRow, NumberVector, selectRows, type Vector } from "../../engine/columns/vectors.js";
import { identifier, literal } from "../../engine/quoting.js";
import { jsonObject } from "../../sql/values/writing.js";
import type { DataFile } from "../../tables/change.js";
import { clustered } from "../../tables/clustering.js";
import type { FileStager } from "../../tables/stager.js";
import { writeRows, type SummarizedFile } from "../../tables/write.js";
import { writeRolledUp } from "./rollup.js";
import { outputAlias } from "./transform.js";
import { ACCEPTED, WARNED, type Judgement } from "./verdicts.js";
import { withOutputs, type Work } from "./work.js";

export interface WrittenRows {
  files: DataFile[];
  /** The columns that are null in every one of the rows. */
  empty: string[];
}

/** The records that become rows. */
export function acceptedRecords({ batch }: Work, { verdicts, end }: Judgement): Int32Array {
  return selectRows(batch.memory, end, verdicts, ACCEPTED, WARNED);
}

/** Stages the rows of these records as data files. DuckDB writes them only if it has to compute or sort them. */
export async function stageRows(
  stores: Stores,
  stager: FileStager,
  work: Work,
  records: Int32Array,
): Promise<WrittenRows> {
  if (records.length === 0) return { files: [], empty: work.outputs.map(({ column }) => column.name) };
  const { timeResolution, clustering } = work.transform.recipe;
  const ready = timeResolution === undefined && !clustering && readyColumns(work, records);
  const written = ready
    ? [await stager.stageRows(ready, work.transform.recipe.jobId, records, work.batch.memory)]
    : await stageComputed(stores, stager, work, records);
  const isEmpty = (name: string): boolean =>
    written.every(({ rows, summaries }) => summaries.find((summary) => summary.name === name)?.nulls === rows);
  return {
    files: written.map(({ path, size, rows, stats }) => ({ path, size, rows, stats })),
    empty: work.outputs.map(({ column }) => column.name).filter(isEmpty),
  };
}

function readyColumns(
  { batch, outputs, loadTime }: Work,
  records: Int32Array,
): (Field & { vector: Vector })[] | undefined {
  const { decoded, memory, count } = batch;
  if (!decoded || hasDoubts(decoded.doubtful, count, records)) return undefined;
  const columns: (Field & { vector: Vector })[] = [];
  for (const { column, source } of outputs) {
    const vector =
      source === "load time"
        ? constantTime(new NumberVector("timestamp", memory, count), count, loadTime)
        : decoded.vectors[source ?? -1];
    if (!vector || vector.kind !== (column.type === "json" ? "string" : column.type)) return undefined;
    columns.push({ ...column, vector });
  }
  return columns;
}

function hasDoubts(doubtful: Uint8Array, count: number, records: Int32Array): boolean {
  const marks = Buffer.from(doubtful.buffer, 0, count);
  for (let record = marks.indexOf(1); record >= 0; record = marks.indexOf(1, record + 1))
    if (hasRow(records, record)) return true;
  return false;
}

function constantTime(vector: NumberVector, count: number, millis: number): NumberVector {
  vector.longs.fill(BigInt(millis) * 1000n, 0, count);
  vector.valid.fill(1, 0, count);
  return vector;
}

function stageComputed(
  stores: Stores,
  { table }: FileStager,
  work: Work,
  records: Int32Array,
): Promise<SummarizedFile[]> {
  const columns = work.outputs.map(({ column }) => column);
  const values = columns.map(({ name }, index) => `${outputAlias(index)} AS ${identifier(name)}`);
  const job = `${literal(work.transform.recipe.jobId)} AS ${JOB_COLUMN}`;
  return withOutputs(work, records, [...columns.keys()], [], (rows) =>
    writeRolledUp(work.transform.recipe, columns, `SELECT ${[...values, job].join(", ")} FROM ${rows}`, (select, all) =>
      writeRows(stores, work.connection, table, clustered(select, all, work.transform.recipe.clustering), all),
    ),
  );
}

/** The rows of these records, each as a JSON object. */
export async function rowsAsJson(work: Work, records: Int32Array): Promise<string[]> {
  if (records.length === 0) return [];
  const object = jsonObject(
    work.outputs.map(({ column: { name, type } }, index) => ({ name, type, sql: outputAlias(index) })),
  );
  const result = await withOutputs(work, records, [...work.outputs.keys()], [], (rows) =>
    work.connection.runAndReadAll(`SELECT ${object} FROM ${rows}`),
  );
  return result.getColumns()[0] as string[];
}
