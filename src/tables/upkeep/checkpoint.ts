import { rm, writeFile } from "node:fs/promises";
import type { Stores } from "../../catalog/stores.js";
import { exactPath, literal } from "../../engine/quoting.js";
import { onDisk } from "../../storage/disk.js";
import { addAction, markActions, metadataAction, PROTOCOL, stateAction, toLines, type Action } from "../actions.js";
import { LOG_FOLDER, logKey, tableKey, type TableAddress } from "../paths.js";
import { saveState } from "../read.js";
import type { Snapshot } from "../snapshot.js";
import type { RemovedFile } from "./removed.js";

const LAST_CHECKPOINT = `${LOG_FOLDER}/_last_checkpoint`;
const EXTENSION = "checkpoint.parquet";

const TEXTS = "MAP(VARCHAR, VARCHAR)";
const COLUMNS = Object.entries({
  protocol: "minReaderVersion INTEGER, minWriterVersion INTEGER, writerFeatures VARCHAR[]",
  metaData: `id VARCHAR, name VARCHAR, format STRUCT(provider VARCHAR, options ${TEXTS}), schemaString VARCHAR,
    partitionColumns VARCHAR[], createdTime BIGINT, configuration ${TEXTS}`,
  add: `path VARCHAR, partitionValues ${TEXTS}, size BIGINT, modificationTime BIGINT, dataChange BOOLEAN, stats VARCHAR`,
  remove: "path VARCHAR, deletionTimestamp BIGINT, dataChange BOOLEAN",
  domainMetadata: "domain VARCHAR, configuration VARCHAR, removed BOOLEAN",
}).map(([action, fields]) => `'${action}': 'STRUCT(${fields})'`);

interface LastCheckpoint {
  version: number;
  size: number;
  tags?: { previous?: string };
}

/**
 * Once `every` commits have passed since the last one, saves the table's state: as a Delta checkpoint for other readers,
 * and in our own form, which also has the receipts and side files that a checkpoint has no place for. `removed` must
 * reach at least to the snapshot's version.
 */
export async function checkpoint(
  stores: Stores,
  table: TableAddress,
  snapshot: Snapshot,
  removed: readonly RemovedFile[],
  every: number,
): Promise<void> {
  const { storage } = stores;
  const content = await storage.read(tableKey(table, LAST_CHECKPOINT));
  const last = content && (JSON.parse(content.toString()) as LastCheckpoint);
  const { version } = snapshot;
  if (version - (last?.version ?? 0) < every) return;

  await saveState(storage, table, snapshot);
  const actions = actionsOf(snapshot, removed);
  await publishActions(stores, logKey(table, version, EXTENSION), actions);
  const next: LastCheckpoint = { version, size: actions.length, tags: last && { previous: String(last.version) } };
  await storage.write(tableKey(table, LAST_CHECKPOINT), Buffer.from(JSON.stringify(next)));
  // The one before this stays, for a reader that has just chosen it.
  if (last?.tags?.previous) await storage.remove(logKey(table, Number(last.tags.previous), EXTENSION));
}

function actionsOf(snapshot: Snapshot, removed: readonly RemovedFile[]): Action[] {
  return [
    PROTOCOL,
    metadataAction(snapshot.identity, snapshot.definition),
    stateAction(snapshot),
    ...markActions(snapshot.marks),
    ...snapshot.files.map((file) => addAction(file, false)),
    ...removed
      .filter(({ data, version }) => data && version <= snapshot.version)
      .map(({ path, at }) => ({ remove: { path, deletionTimestamp: at, dataChange: false } })),
  ];
}

async function publishActions({ storage, engine }: Stores, key: string, actions: Action[]): Promise<void> {
  const [lines, parquet] = [storage.scratchPath(), storage.scratchPath()];
  try {
    await onDisk(async () => {
      await writeFile(lines, toLines(actions));
      const rows = `read_json(${exactPath(lines)}, format = 'newline_delimited', columns = {${COLUMNS.join(", ")}}, hive_partitioning = false)`;
      await engine.withConnection((connection) =>
        connection.run(`COPY (FROM ${rows}) TO ${literal(parquet)} (FORMAT parquet, WRITE_BLOOM_FILTER false)`),
      );
    });
    await storage.publish(parquet, key);
  } finally {
    await Promise.all([lines, parquet].map((path) => rm(path, { force: true })));
  }
}
