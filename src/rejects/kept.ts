import type { DuckDBDataChunk } from "@duckdb/node-api";
import type { Stores } from "../catalog/stores.js";
import { literal } from "../engine/quoting.js";
import { stringsOf } from "../engine/strings.js";
import { rejectFiles, type RejectFile } from "./files.js";
import type { Origin } from "./origin.js";
import { filterSql, withRejectScan, type RejectFilter, type RejectScope } from "./scan.js";

/** Some rejects' records, in order. What they have beside their bytes is read only when it is asked for. */
export class KeptRecords {
  readonly count: number;
  #raws: Uint8Array[];
  #column: (index: number, row: number) => unknown;

  constructor(
    chunk: DuckDBDataChunk,
    readonly layouts: string[],
  ) {
    const vectors = Array.from({ length: chunk.columnCount }, (_, index) => chunk.getColumnVector(index));
    this.count = chunk.rowCount;
    this.#raws = stringsOf(chunk, 2);
    this.#column = (index, row) => vectors[index]!.getItem(row) ?? undefined;
  }

  number(row: number): number {
    return this.#column(0, row) as number;
  }

  /** The record was too large to keep, and `raw` is only its start. */
  isCut(row: number): boolean {
    return this.#column(1, row) as boolean;
  }

  content(row: number): Pick<Origin, "raw" | "layout" | "envelope"> {
    return {
      raw: this.#raws[row]!,
      layout: this.layouts[(this.#column(3, row) as number) - 1]!,
      envelope: this.#column(4, row) as string | undefined,
    };
  }

  position(row: number): Omit<Origin, "raw" | "layout" | "envelope"> {
    const [recordNumber, lineNumber, byteOffset, partition, offset] = [6, 7, 8, 9, 10].map(
      (index) => this.#column(index, row) as number | undefined,
    );
    return { sourceName: this.#column(5, row) as string, recordNumber, lineNumber, byteOffset, partition, offset };
  }
}

/** The records of the matching rejects in one reject file, without their errors: what a replay reads. */
export function readKeptRecords(
  stores: Stores,
  scope: RejectScope,
  file: RejectFile,
  filter: RejectFilter,
): Promise<KeptRecords[]> {
  const byError = filter.code !== undefined || filter.columnName !== undefined;
  return stores.engine.withConnection((connection) =>
    withRejectScan(stores, scope, [file], async (scan) => {
      const layouts = ((await connection.runAndReadAll(`SELECT DISTINCT layout FROM ${scan()}`)).getColumns()[0] ??
        []) as string[];
      const layout =
        layouts.length > 1
          ? `CASE layout ${layouts.map((text, index) => `WHEN ${literal(text)} THEN ${index + 1}`).join(" ")} END`
          : "1";
      const positions = ["record_number", "line_number", "byte_offset", "partition_id", "message_offset"].map(
        (name) => `${name}::DOUBLE`,
      );
      const result =
        await connection.run(`SELECT number::DOUBLE, code = 'RecordTooLarge', coalesce(raw, ''::BLOB), ${layout}, envelope, source_name, ${positions.join(", ")}
        FROM ${scan("error_index = 0")} WHERE ${byError ? `number IN (SELECT number FROM ${scan()} WHERE ${filterSql(filter)})` : filterSql(filter)}
        ORDER BY number`);
      return (await result.fetchAllChunks()).map((chunk) => new KeptRecords(chunk, layouts));
    }),
  );
}

export async function distinctLayouts(stores: Stores, scope: RejectScope, filter: RejectFilter): Promise<string[]> {
  const files = rejectFiles(scope.snapshot, scope.jobId);
  if (files.length === 0) return [];
  const result = await stores.engine.withConnection((connection) =>
    withRejectScan(stores, scope, files, (scan) =>
      connection.runAndReadAll(`SELECT DISTINCT layout FROM ${scan()} WHERE ${filterSql(filter)}`),
    ),
  );
  return (result.getColumns()[0] ?? []) as string[];
}
