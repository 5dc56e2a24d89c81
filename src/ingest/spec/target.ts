import type { Stores } from "../../catalog/stores.js";
import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { didYouMean } from "../../contract/suggestions.js";
import { asAggregate } from "../../tables/aggregates.js";
import { newDefinition, tableNameProblem, type TableDefinition } from "../../tables/definition.js";
import type { TableRef } from "../../tables/paths.js";
import { readSnapshot } from "../../tables/read.js";
import { ensureTable, findTable, listTables } from "../../tables/tables.js";

/** The table that a job will write to. If it does not exist yet, nothing has made it. */
export interface Target {
  definition: TableDefinition;
  ensure(): Promise<TableRef>;
}

type Creation = Pick<
  Schemas["BatchJobSpec"],
  "createTableIfNotExists" | "partitionedBy" | "clusteringColumns" | "mappings"
>;

export async function findTarget(stores: Stores, project: string, name: string, creation: Creation): Promise<Target> {
  const table = await findTable(stores, project, name);
  if (table) return { definition: (await readSnapshot(stores, table)).definition, ensure: async () => table };
  if (!creation.createTableIfNotExists) {
    const hint = didYouMean(
      name,
      (await listTables(stores, project)).map((other) => other.name),
    );
    throw badArgument({
      message: `There is no table "${name}".${hint} To make it, set createTableIfNotExists to true.`,
    });
  }
  const problem = tableNameProblem(name);
  if (problem) throw badArgument({ message: problem });
  const detail = newDefinition(name, {
    partitioningGranularity: creation.partitionedBy ?? "day",
    clusteringColumns: creation.clusteringColumns ?? [],
  });
  const definition = creation.mappings?.some(({ isAggregation }) => isAggregation) ? asAggregate(detail) : detail;
  return { definition, ensure: async () => (await ensureTable(stores, project, definition)).table };
}
