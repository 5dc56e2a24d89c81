import type { ValueType } from "../../contract/values.js";
import { engineType } from "../../engine/types.js";
import type { SystemTable } from "../../query/system-tables.js";
import { rejectFiles } from "../../rejects/files.js";
import { MESSAGE_SQL } from "../../rejects/reject.js";
import { withRejectScans } from "../../rejects/scan.js";
import { allTables } from "../../tables/tables.js";

const COLUMNS: [name: string, type: ValueType, sql?: string][] = [
  ["job_id", "string"],
  ["reject_id", "string", "owner_id || '.' || number"],
  ["error_index", "long"],
  ["error_type", "string", "stage"],
  ["error_code", "string", "code"],
  ["error_message", "string", MESSAGE_SQL],
  ["source_name", "string"],
  ["partition_id", "long"],
  ["record_number", "long"],
  ["line_number", "long"],
  ["record_offset", "long", "coalesce(message_offset, byte_offset)"],
  ["field_index", "long"],
  ["field_name", "string"],
  ["column_name", "string"],
  ["state", "string"],
  ["created_at", "timestamp"],
];

/** A row for each error of each reject, straight from the tables' reject files. */
export const ERRORS_TABLE: SystemTable = {
  columns: COLUMNS.map(([name, type]) => ({ name, type })),
  permission: "ReadRejects",
  async withRelation(stores, project, use) {
    const groups = (await allTables(stores, project)).flatMap(({ table, snapshot }) => {
      const jobIds = new Set(snapshot.dropped ? [] : snapshot.sides.map(({ jobId }) => jobId));
      return [...jobIds]
        .map((jobId) => ({ table, snapshot, files: rejectFiles(snapshot, jobId) }))
        .filter(({ files }) => files.length > 0);
    });
    const select = (value: (column: (typeof COLUMNS)[number]) => string): string =>
      `SELECT ${COLUMNS.map((column) => `CAST(${value(column)} AS ${engineType(column[1])}) AS ${column[0]}`).join(", ")}`;
    if (groups.length === 0) return use(`(${select(() => "NULL")} WHERE false)`);
    return withRejectScans(stores, groups, (scan) => use(`(${select(([name, , sql = name]) => sql)} FROM ${scan()})`));
  },
};
