import { JOB_COLUMN } from "../../contract/values.js";
import { selectRows } from "../../engine/columns/vectors.js";
import { identifier, literal } from "../../engine/quoting.js";
import { readStrings } from "../../engine/strings.js";
import { jsonObject } from "../../sql/values/writing.js";
import type { DataFile } from "../../tables/change.js";
import { clustered } from "../../tables/clustering.js";
import type { FileStager } from "../../tables/stager.js";
import type { SummarizedFile } from "../../tables/write.js";
import { writeRolledUp } from "./rollup.js";
import { outputAlias } from "./transform.js";
import { columnVectors } from "./vectors.js";
import { ACCEPTED, WARNED, type Judgement } from "./verdicts.js";
import { withOutputs, type Work } from "./work.js";

const UTF8 = new TextDecoder();

export interface WrittenRows {
  files: DataFile[];
  /** The columns that are null in every one of the rows. */
  empty: string[];
}

/** The records that become rows. */
export function acceptedRecords({ batch }: Work, { verdicts, end }: Judgement): Int32Array {
  return selectRows(batch.memory, end, verdicts, ACCEPTED, WARNED);
}

/** Stages the rows of these records as data files. DuckDB writes them only if it has to sort or group them, or compute text. */
export async function stageRows(stager: FileStager, work: Work, records: Int32Array): Promise<WrittenRows> {
  if (records.length === 0) return { files: [], empty: work.outputs.map(({ column }) => column.name) };
  const { timeResolution, clustering } = work.transform.recipe;
  const ready = timeResolution === undefined && !clustering && (await columnVectors(work, records));
  const written = ready
    ? [await stager.stageRows(ready, work.transform.recipe.jobId, records, work.batch.memory)]
    : await stageComputed(stager, work, records);
  const isEmpty = (name: string): boolean =>
    written.every(({ rows, summaries }) => summaries.find((summary) => summary.name === name)?.nulls === rows);
  return {
    files: written.map(({ path, size, rows, stats }) => ({ path, size, rows, stats })),
    empty: work.outputs.map(({ column }) => column.name).filter(isEmpty),
  };
}

function stageComputed(stager: FileStager, work: Work, records: Int32Array): Promise<SummarizedFile[]> {
  const { recipe } = work.transform;
  const columns = work.outputs.map(({ column }) => column);
  const values = columns.map(({ name }, index) => `${outputAlias(index)} AS ${identifier(name)}`);
  const job = `${literal(recipe.jobId)} AS ${JOB_COLUMN}`;
  return withOutputs(work, records, [...columns.keys()], [], (rows) =>
    writeRolledUp(recipe, columns, `SELECT ${[...values, job].join(", ")} FROM ${rows}`, (select, all) =>
      stager.stageSelect(work.connection, clustered(select, all, recipe.clustering), all, recipe.jobId),
    ),
  );
}

/** The rows of these records, each as a JSON object. */
export async function rowsAsJson(work: Work, records: Int32Array): Promise<string[]> {
  if (records.length === 0) return [];
  const object = jsonObject(
    work.outputs.map(({ column: { name, type } }, index) => ({ name, type, sql: outputAlias(index) })),
  );
  const texts = await withOutputs(work, records, [...work.outputs.keys()], [], (rows) =>
    readStrings(work.connection, `SELECT ${object} FROM ${rows}`),
  );
  return texts.map((text) => UTF8.decode(text));
}
