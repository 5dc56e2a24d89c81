import type { Stores } from "../catalog/stores.js";
import type { Schemas } from "../contract/schemas.js";
import { literal, parquetScan } from "../engine/quoting.js";
import { fromStored } from "../engine/types.js";
import { tableKey, type TableAddress } from "../tables/paths.js";
import type { Snapshot } from "../tables/snapshot.js";
import { closureFiles, supersededBelow, type RejectFile } from "./files.js";

/** The rejects that one job lists, as of one version of its table. */
export interface RejectScope {
  table: TableAddress;
  snapshot: Snapshot;
  jobId: string;
}

/** A reject matches if one of its errors matches all of this. Without `states`, any but `superseded` will do. */
export interface RejectFilter {
  code?: Schemas["RejectCode"];
  columnName?: string;
  sourceName?: string;
  states?: Schemas["RejectState"][];
  numbers?: number[];
}

export function filterSql({ code, columnName, sourceName, states, numbers }: RejectFilter): string {
  const equal = Object.entries({ code, column_name: columnName, source_name: sourceName });
  return [
    states ? `state IN (${states.map(literal).join(", ")})` : "state <> 'superseded'",
    ...equal.flatMap(([column, value]) => (value === undefined ? [] : [`${column} = ${literal(value)}`])),
    ...(numbers ? [`number IN (${[-1, ...numbers].join(", ")})`] : []),
  ].join(" AND ");
}

/** Gives a subquery, in brackets and in no set order. `where` may narrow the files' own rows, before any base is added. */
export type RejectScan = (where?: string) => string;

/**
 * Lends `use` the errors in some of one job's reject files: the stored columns, with numbers and positions made
 * absolute, and each reject's `state` and `resolved_by`.
 */
export async function withRejectScan<T>(
  { storage }: Stores,
  { table, snapshot }: Pick<RejectScope, "table" | "snapshot">,
  files: RejectFile[],
  use: (scan: RejectScan) => Promise<T>,
): Promise<T> {
  const { ownerId } = files[0]!;
  const closures = closureFiles(snapshot, ownerId).filter(
    ({ from, to }) => from < files.at(-1)!.to && to > files[0]!.from,
  );
  const keys = [...files, ...closures].map(({ path }) => tableKey(table, path));

  return storage.withLocalFiles(keys, (paths) => {
    const plus = (column: string, base: keyof RejectFile["bases"]): string =>
      `${column} + ${byFile(files.map(({ bases }) => String(bases[base])))} AS ${column}`;
    const errors = (
      where: string,
    ): string => `SELECT * REPLACE (${plus("number", "number")}, ${plus("record_number", "record")},
      ${plus("line_number", "line")}, ${fromStored("created_at", "timestamp")} AS created_at)
      FROM ${parquetScan(paths.slice(0, files.length))} WHERE ${where}`;
    const closed = `SELECT number, file_index AS closure FROM ${parquetScan(paths.slice(files.length))}`;
    const ofClosure = (values: (string | undefined)[]): string =>
      closures.length === 0
        ? "NULL::VARCHAR"
        : `[${values.map((value) => (value ? literal(value) : "NULL::VARCHAR")).join(", ")}][closure::BIGINT + 1]`;
    const state = `CASE WHEN number < ${supersededBelow(snapshot, ownerId)} THEN 'superseded' WHEN warning THEN 'warning'
      ELSE coalesce(${ofClosure(closures.map(({ state }) => state))}, 'open') END`;
    const join = closures.length > 0 ? `LEFT JOIN (${closed}) USING (number)` : "";
    return use(
      (where = "true") =>
        `(SELECT errors.*, ${state} AS state, ${ofClosure(closures.map(({ by }) => by))} AS resolved_by FROM (${errors(where)}) AS errors ${join})`,
    );
  });
}

function byFile(values: string[]): string {
  return new Set(values).size === 1 ? values[0]! : `[${values.join(", ")}][file_index::BIGINT + 1]`;
}
