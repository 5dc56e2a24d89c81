// The actions of the Delta protocol, as far as we write them: https://github.com/delta-io/delta/blob/master/PROTOCOL.md
import { isDecimal, type ValueType } from "../contract/values.js";
import type { DataFile } from "./change.js";
import { storedColumns, type TableDefinition } from "./definition.js";
import { stagedAt } from "./paths.js";

/** Of everything in a table that is ours and not Delta's. */
export const FORMAT = 1;

/** How long a file stays in storage after the commit that removed it, for the readers that began before. */
export const REMOVED_FILE_HOURS = 1;

export const DEFINITION_PROPERTY = "tallyhouse.definition";
export const STATE_DOMAIN = "tallyhouse.state";
export const MARK_DOMAIN = "tallyhouse.mark.";

export interface Action {
  /** Our part is JSON within a string, so that nothing in it can trouble another reader's parser. */
  commitInfo?: { timestamp?: number; operation?: string; engineInfo?: string; txnId?: string; tallyhouse?: string };
  protocol?: { minReaderVersion: number; minWriterVersion: number; writerFeatures?: string[] };
  metaData?: {
    id: string;
    name: string;
    format: { provider: string; options: Record<string, string> };
    schemaString: string;
    partitionColumns: string[];
    createdTime: number;
    configuration: Record<string, string>;
  };
  add?: {
    path: string;
    partitionValues: Record<string, string>;
    size: number;
    modificationTime: number;
    dataChange: boolean;
    stats?: string;
  };
  remove?: { path: string; deletionTimestamp: number; dataChange: boolean };
  domainMetadata?: { domain: string; configuration: string; removed: boolean };
}

/** What stays the same for the life of a Delta table. */
export interface Identity {
  id: string;
  createdTime: number;
}

export const PROTOCOL: Action = {
  protocol: { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ["domainMetadata", "invariants"] },
};

export function assertFormat(format: number, what: string): void {
  if (format <= FORMAT) return;
  throw new Error(`${what} has format ${format}, and this Tallyhouse reads up to ${FORMAT}. Upgrade Tallyhouse.`);
}

function deltaType(type: ValueType): unknown {
  if (type === "json") return "string";
  if (isDecimal(type) || !type.endsWith("Array")) return type;
  return { type: "array", elementType: type.slice(0, -"Array".length), containsNull: true };
}

export function metadataAction({ id, createdTime }: Identity, definition: TableDefinition): Action {
  const fields = storedColumns(definition.columns).map(({ name, type, nullable }) => {
    return { name, type: deltaType(type), nullable, metadata: {} };
  });
  return {
    metaData: {
      id,
      name: definition.name,
      format: { provider: "parquet", options: {} },
      schemaString: JSON.stringify({ type: "struct", fields }),
      partitionColumns: [],
      createdTime,
      configuration: {
        // A version number that is free again would accept a writer that has been frozen since.
        "delta.enableExpiredLogCleanup": "false",
        "delta.deletedFileRetentionDuration": `interval ${REMOVED_FILE_HOURS} hours`,
        [DEFINITION_PROPERTY]: JSON.stringify(definition),
      },
    },
  };
}

export function addAction({ path, size, rows, stats }: DataFile, dataChange: boolean): Action {
  const spelled = { numRecords: rows, minValues: stats.min, maxValues: stats.max, nullCount: stats.nullCount };
  const modificationTime = stagedAt(path) ?? 0;
  return { add: { path, partitionValues: {}, size, modificationTime, dataChange, stats: JSON.stringify(spelled) } };
}

export function toDataFile({ path, size, stats }: NonNullable<Action["add"]>): DataFile {
  const { numRecords = 0, minValues = {}, maxValues = {}, nullCount = {} } = JSON.parse(stats ?? "{}");
  return { path, size, rows: numRecords, stats: { min: minValues, max: maxValues, nullCount } };
}

/** A null value removes the domain. */
function domainAction(domain: string, value: unknown): Action {
  return { domainMetadata: { domain, configuration: JSON.stringify(value ?? null), removed: value == null } };
}

export function markActions(marks: Record<string, unknown>): Action[] {
  return Object.entries(marks).map(([name, value]) => domainAction(MARK_DOMAIN + name, value));
}

export function stateAction({ cutoff, dropped }: { cutoff: number; dropped: boolean }): Action {
  return domainAction(STATE_DOMAIN, { format: FORMAT, cutoff, dropped });
}

export function toLines(actions: Action[]): Buffer {
  return Buffer.from(actions.map((action) => `${JSON.stringify(action)}\n`).join(""));
}
