import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import type { Stores } from "../../catalog/stores.js";
import { stringifyWellFormed } from "../../contract/json.js";
import type { ValueType } from "../../contract/values.js";
import { exactPath, literal } from "../../engine/quoting.js";
import { engineType } from "../../engine/types.js";
import type { SystemTable } from "../../query/system-tables.js";
import { onDisk } from "../../storage/disk.js";

export type Columns<Item> = Record<string, [ValueType, (item: Item) => string | number | undefined]>;

/** A system table whose rows are made from the items of a list, and reach DuckDB as a scratch file. */
export function listedTable<Item>(
  columns: Columns<Item>,
  list: (stores: Stores, project: string) => AsyncIterable<Item>,
): SystemTable {
  const entries = Object.entries(columns);
  const types = entries.map(([name, [type]]) => `${literal(name)}: '${engineType(type)}'`).join(", ");
  return {
    columns: entries.map(([name, [type]]) => ({ name, type })),
    permission: "ViewJobs",
    async withRelation(stores, project, use) {
      async function* lines(): AsyncGenerator<string> {
        for await (const item of list(stores, project)) {
          yield `${stringifyWellFormed(Object.fromEntries(entries.map(([name, [, of]]) => [name, of(item)])))}\n`;
        }
      }
      const path = stores.storage.scratchPath();
      try {
        await onDisk(() => pipeline(lines, createWriteStream(path)));
        return await use(`(FROM read_ndjson(${exactPath(path)}, columns = {${types}}, hive_partitioning = false))`);
      } finally {
        await rm(path, { force: true });
      }
    },
  };
}
