import type { Stores } from "../catalog/stores.js";
import type { Schemas } from "../contract/schemas.js";
import { literal, parquetScan } from "../engine/quoting.js";
import { fromStored } from "../engine/types.js";
import type { TableAddress } from "../tables/paths.js";
import { withTableFiles } from "../tables/scan.js";
import type { Snapshot } from "../tables/snapshot.js";
import { closureFiles, type Bases, type ClosureFile, type RejectFile } from "./files.js";
import { supersededBelow } from "./superseding.js";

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

/** Some of one job's reject files, in order. */
export interface FileGroup extends Pick<RejectScope, "table" | "snapshot"> {
  files: RejectFile[];
}

export function withRejectScan<T>(
  stores: Stores,
  scope: Pick<RejectScope, "table" | "snapshot">,
  files: RejectFile[],
  use: (scan: RejectScan) => Promise<T>,
): Promise<T> {
  return withRejectScans(stores, [{ ...scope, files }], use);
}

/**
 * Lends `use` the errors in these files: the stored columns, with numbers and positions made absolute, and each
 * reject's `job_id`, `owner_id`, `state` and `resolved_by`.
 */
export function withRejectScans<T>(
  stores: Stores,
  groups: FileGroup[],
  use: (scan: RejectScan) => Promise<T>,
): Promise<T> {
  const files = groups.flatMap(({ table, snapshot, files }) =>
    files.map((file) => ({
      ...file,
      table,
      superseded: supersededBelow(snapshot, file.ownerId),
    })),
  );
  const closures = [...new Map(groups.flatMap(closuresOf).map((file) => [file.path, file])).values()];
  const owners = [...new Set(files.map(({ ownerId }) => ownerId))];
  const ownerOf = ({ ownerId }: { ownerId: string }): number => owners.indexOf(ownerId);

  return withTableFiles(stores, [...files, ...closures], (paths) => {
    const errors = `SELECT * REPLACE (${withBases(files)}, ${fromStored("created_at", "timestamp")} AS created_at),
      ${byFile(files, ({ jobId }) => jobId)} AS job_id, ${byFile(files, ({ ownerId }) => ownerId)} AS owner_id,
      ${byFile(files, ownerOf)} AS owner, ${byFile(files, ({ superseded }) => superseded)} AS superseded_below
      FROM ${parquetScan(paths.slice(0, files.length))}`;
    const closed = `SELECT number, ${byFile(closures, ownerOf)} AS owner, file_index AS closure FROM ${parquetScan(paths.slice(files.length))}`;
    const join = closures.length > 0 ? `LEFT JOIN (${closed}) USING (number${owners.length > 1 ? ", owner" : ""})` : "";
    const ofClosure = (pick: (file: ClosureFile) => string): string =>
      closures.length > 0
        ? `CASE WHEN closure IS NOT NULL THEN ${byFile(closures, pick, "closure")} END`
        : "NULL::VARCHAR";
    const state = `CASE WHEN number < superseded_below THEN 'superseded' WHEN warning THEN 'warning'
      ELSE coalesce(${ofClosure((file) => file.state)}, 'open') END`;
    const select = `SELECT errors.*, ${state} AS state, ${ofClosure(({ by = "" }) => by)} AS resolved_by`;
    return use((where = "true") => `(${select} FROM (${errors} WHERE ${where}) AS errors ${join})`);
  });
}

/** For `REPLACE`, in a scan of these files: their numbers and positions, made absolute. */
export function withBases(files: RejectFile[]): string {
  const plus = (column: string, base: keyof Bases): string =>
    `${column} + ${byFile(files, ({ bases }) => bases[base])} AS ${column}`;
  return [plus("number", "number"), plus("record_number", "record"), plus("line_number", "line")].join(", ");
}

function closuresOf({ table, snapshot, files }: FileGroup): (ClosureFile & { ownerId: string; table: TableAddress })[] {
  const { ownerId, from } = files[0]!;
  const overlapping = closureFiles(snapshot, ownerId).filter(
    (closure) => closure.from < files.at(-1)!.to && closure.to > from,
  );
  return overlapping.map((closure) => ({ ...closure, ownerId, table }));
}

/** SQL for a value that depends only on the file that a row is in. */
function byFile<File>(files: File[], pick: (file: File) => string | number, index = "file_index"): string {
  const values = files.map(pick).map((value) => (typeof value === "string" ? literal(value) : String(value)));
  return new Set(values).size === 1 ? values[0]! : `[${values.join(", ")}][${index}::BIGINT + 1]`;
}
