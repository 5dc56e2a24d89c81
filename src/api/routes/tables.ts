import type { Stores } from "../../catalog/stores.js";
import type { Schemas } from "../../contract/schemas.js";
import { redefineTable } from "../../ingest/rewrites/widen.js";
import { totalBytes, totalRows } from "../../tables/change.js";
import { holdsRows } from "../../tables/deleted.js";
import { tableKey, type TableRef } from "../../tables/paths.js";
import { readSnapshot } from "../../tables/read.js";
import type { Snapshot } from "../../tables/snapshot.js";
import { changedDefinition, definitionOf, specOf } from "../../tables/spec.js";
import { allTables, createTable, requireTable } from "../../tables/tables.js";
import type { Handlers } from "../handler.js";
import { pageOf } from "../paging.js";
import { created, projectPath } from "../reply.js";

export const tableRoutes: Handlers = {
  async listTables({ stores, project, query }) {
    const live = (await allTables(stores, project)).filter(({ snapshot }) => !snapshot.dropped);
    const page = pageOf(live, query);
    return { ...page, values: page.values.map(({ table, snapshot }) => showTable(stores, table, snapshot)) };
  },

  async createTable({ stores, project, body }) {
    const table = await createTable(stores, project, definitionOf(body));
    return created(
      showTable(stores, table, await readSnapshot(stores, table)),
      projectPath(project, "tables", table.name),
    );
  },

  async getTable({ stores, project, params }) {
    const table = await requireTable(stores, project, params.tableName);
    return showTable(stores, table, await readSnapshot(stores, table));
  },

  async updateTable({ stores, project, params, body, signal }) {
    const table = await requireTable(stores, project, params.tableName);
    const snapshot = await redefineTable({ stores, table, signal }, (current) =>
      changedDefinition(current.definition, body, holdsRows(current)),
    );
    return showTable(stores, table, snapshot);
  },
};

function showTable({ storage }: Stores, table: TableRef, { definition, files }: Snapshot): Schemas["Table"] {
  const spec = specOf(definition);
  const sizes = { totalRows: totalRows(files), totalDataSizeBytes: totalBytes(files) };
  return { id: table.id, ...spec, ...sizes, queryableSchema: spec.schema, location: storage.location(tableKey(table)) };
}
