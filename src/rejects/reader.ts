import type { DuckDBConnection } from "@duckdb/node-api";
import type { Stores } from "../catalog/stores.js";
import type { Schemas } from "../contract/schemas.js";
import { rejectFiles, type RejectFile } from "./files.js";
import type { StoredReject } from "./reject.js";
import { filterSql, withRejectScan, type RejectFilter, type RejectScope } from "./scan.js";

/** How many rejects are searched at a time for the next page. */
const SEARCHED_AT_ONCE = 250_000;

/** A page ends early once its records are this large, so that a thousand huge ones cannot fill the memory. */
const PAGE_BYTES = 32 * 1024 * 1024;

export interface RejectPage {
  rejects: StoredReject[];
  /** Where the next page starts, if there is one. */
  next?: number;
}

/** The first `limit` matching rejects whose number is `from` or more, in source order. */
export function readRejects(
  stores: Stores,
  scope: RejectScope,
  filter: RejectFilter,
  from: number,
  limit: number,
): Promise<RejectPage> {
  return stores.engine.withConnection(async (connection) => {
    const files = rejectFiles(scope.snapshot, scope.jobId).filter(({ to }) => to > from);
    const numbers = await findNumbers(
      stores,
      connection,
      scope,
      files,
      `number >= ${from} AND ${filterSql(filter)}`,
      limit + 1,
    );
    const rejects = await fetchRejects(stores, connection, scope, numbers.slice(0, limit));
    return { rejects, next: numbers[rejects.length] };
  });
}

/** Every matching reject, a page at a time. */
export async function* rejectPages(
  stores: Stores,
  scope: RejectScope,
  filter: RejectFilter,
): AsyncGenerator<StoredReject[]> {
  for (let next: number | undefined = 0; next !== undefined;) {
    const page: RejectPage = await readRejects(stores, scope, filter, next, 8192);
    if (page.rejects.length > 0) yield page.rejects;
    next = page.next;
  }
}

export async function findNumbers(
  stores: Stores,
  connection: DuckDBConnection,
  scope: RejectScope,
  files: RejectFile[],
  where: string,
  limit: number,
): Promise<number[]> {
  let numbers: number[] = [];
  for (let start = 0; start < files.length && numbers.length < limit;) {
    let end = start + 1;
    for (let count = files[start]!.count; end < files.length && count < SEARCHED_AT_ONCE; end++)
      count += files[end]!.count;
    const found = await withRejectScan(stores, scope, files.slice(start, end), (scan) =>
      connection.runAndReadAll(
        `SELECT DISTINCT number::DOUBLE FROM ${scan()} WHERE ${where} ORDER BY 1 LIMIT ${limit - numbers.length}`,
      ),
    );
    numbers = numbers.concat((found.getColumns()[0] ?? []) as number[]);
    start = end;
  }
  return numbers;
}

/** The rejects with these numbers, which are in order: all of them, or as many of the first as fit in a page. */
export async function fetchRejects(
  stores: Stores,
  connection: DuckDBConnection,
  scope: RejectScope,
  numbers: number[],
): Promise<StoredReject[]> {
  const rejects: StoredReject[] = [];
  let bytes = 0;
  for (const file of rejectFiles(scope.snapshot, scope.jobId)) {
    const wanted = numbers
      .filter((number) => number >= file.from && number < file.to)
      .map((number) => number - file.bases.number);
    if (wanted.length === 0) continue;
    const [first, last] = [wanted[0]!, wanted.at(-1)!];
    const where = `number BETWEEN ${first} AND ${last}${last - first < wanted.length ? "" : ` AND number IN (${wanted.join(", ")})`}`;
    const result = await withRejectScan(stores, scope, [file], (scan) =>
      connection.runAndReadAll(`SELECT * FROM ${scan(where)} ORDER BY number, error_index`),
    );
    for (const row of result.getRowObjectsJS() as unknown as ErrorRow[]) {
      if (row.raw) {
        if (bytes > PAGE_BYTES) return rejects;
        bytes += row.raw.length;
        rejects.push(toReject(file.ownerId, row, row.raw));
      }
      rejects.at(-1)!.errors.push(toError(row));
    }
  }
  return rejects;
}

interface ErrorRow {
  number: bigint;
  warning: boolean;
  created_at: Date;
  state: Schemas["RejectState"];
  resolved_by: string | null;
  stage: Schemas["Stage"];
  code: Schemas["RejectCode"];
  message: string;
  column_name: string | null;
  field_name: string | null;
  field_index: bigint | null;
  value: string | null;
  source_name: string;
  record_number: bigint | null;
  line_number: bigint | null;
  byte_offset: bigint | null;
  partition_id: bigint | null;
  message_offset: bigint | null;
  layout: string;
  envelope: string | null;
  row_json: string | null;
  raw: Uint8Array | null;
}

function optional(value: bigint | null): number | undefined {
  return value === null ? undefined : Number(value);
}

function toReject(ownerId: string, row: ErrorRow, raw: Uint8Array): StoredReject {
  return {
    ownerId,
    number: Number(row.number),
    warning: row.warning,
    state: row.state,
    resolvedBy: row.state === "resolved" ? row.resolved_by! : undefined,
    createdAt: row.created_at,
    row: row.row_json ?? undefined,
    errors: [],
    origin: {
      sourceName: row.source_name,
      raw,
      layout: row.layout,
      envelope: row.envelope ?? undefined,
      recordNumber: optional(row.record_number),
      lineNumber: optional(row.line_number),
      byteOffset: optional(row.byte_offset),
      partition: optional(row.partition_id),
      offset: optional(row.message_offset),
    },
  };
}

function toError({
  stage,
  code,
  message,
  column_name,
  field_name,
  field_index,
  value,
}: ErrorRow): StoredReject["errors"][number] {
  const where = {
    columnName: column_name ?? undefined,
    fieldName: field_name ?? undefined,
    fieldIndex: optional(field_index),
  };
  return { cause: { stage, code, message, ...where }, value: value ?? undefined };
}
