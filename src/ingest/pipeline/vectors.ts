import assert from "node:assert";
import type { Field } from "../../contract/values.js";
import { hasRow, isNumberKind, NumberVector, type NumberKind, type Vector } from "../../engine/columns/vectors.js";
import { asVectorValue } from "../../engine/types.js";
import { outputAlias, type Output } from "./transform.js";
import { withOutputs, type Work } from "./work.js";

/**
 * The columns of these records' rows, in memory: as they were decoded or, for numbers and times, as DuckDB computes
 * them. Nothing if some column would have to come back from DuckDB a string at a time: it had better write them all.
 */
export async function columnVectors(
  work: Work,
  records: Int32Array,
): Promise<(Field & { vector: Vector })[] | undefined> {
  const { batch, outputs } = work;
  if (!batch.decoded) return undefined;
  const doubted = hasDoubts(batch.decoded.doubtful, batch.count, records) ? batch.decoded.doubted : [];
  const vectors = outputs.map((output) => readyVector(work, output, doubted));
  const computed = [...vectors.keys()].filter((index) => !vectors[index]);
  if (!computed.every((index) => isNumberKind(outputs[index]!.column.type))) return undefined;
  (await computeNumbers(work, records, computed)).forEach((vector, place) => (vectors[computed[place]!] = vector));
  return outputs.map(({ column }, index) => ({ ...column, vector: vectors[index]! }));
}

function hasDoubts(doubtful: Uint8Array, count: number, records: Int32Array): boolean {
  const marks = Buffer.from(doubtful.buffer, 0, count);
  for (let record = marks.indexOf(1); record >= 0; record = marks.indexOf(1, record + 1)) {
    if (hasRow(records, record)) return true;
  }
  return false;
}

function readyVector({ batch, loadTime }: Work, { column, source }: Output, doubted: number[]): Vector | undefined {
  if (source === "load time")
    return new NumberVector("timestamp", batch.memory, batch.count).fill(BigInt(loadTime) * 1000n, batch.count);
  const vector = source === undefined || doubted.includes(source) ? undefined : batch.decoded!.vectors[source];
  return vector?.kind === (column.type === "json" ? "string" : column.type) ? vector : undefined;
}

async function computeNumbers(work: Work, records: Int32Array, indexes: number[]): Promise<NumberVector[]> {
  if (indexes.length === 0) return [];
  const { memory, count } = work.batch;
  const vectors = indexes.map(
    (index) => new NumberVector(work.outputs[index]!.column.type as NumberKind, memory, count),
  );
  const values = indexes.map((index, place) => asVectorValue(outputAlias(index), vectors[place]!.kind));
  for (const vector of vectors) vector.setNulls(0, count);
  await withOutputs(work, records, indexes, [], async (rows) => {
    let done = 0;
    for await (const chunk of await work.connection.stream(`SELECT ${values.join(", ")} FROM ${rows}`)) {
      const size = chunk.rowCount;
      vectors.forEach((vector, place) => {
        const column = chunk.getColumnVector(place);
        for (let row = 0; row < size; row++)
          vector.set(records[done + row]!, column.getItem(row) as bigint | number | null);
      });
      done += size;
    }
    assert.equal(done, records.length, "DuckDB gave a value for each record.");
  });
  return vectors;
}
