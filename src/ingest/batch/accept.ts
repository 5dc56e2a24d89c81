import type { Stores } from "../../catalog/stores.js";
import { badArgument } from "../../contract/errors.js";
import { acceptSource } from "../../sources/sources.js";
import { clusteringProblems } from "../../tables/clustering.js";
import type { TableDefinition } from "../../tables/definition.js";
import type { TableRef } from "../../tables/paths.js";
import { checkReplace } from "../rewrites/replace.js";
import { checkLoadSpec } from "../spec/check.js";
import { Problems } from "../spec/problems.js";
import { findTarget, type Target } from "../spec/target.js";
import type { BatchGiven, BatchSpec } from "./plan.js";

/** Throws a 400 with all that is wrong with a batch spec, as far as that can be known without reading a record. */
export async function checkBatch(
  stores: Stores,
  project: string,
  spec: BatchSpec,
): Promise<{ target: Target; given: BatchGiven }> {
  const problems = new Problems();
  const target = await problems.atAsync("target.tableName", () =>
    findTarget(stores, project, spec.target.tableName, spec),
  );
  const inputs = await problems.atAsync("source", () => acceptSource({ stores, project }, spec.source));
  if (target) problems.at("mappings", () => checkLoadSpec(spec, target.definition));
  if (target) problems.at("target", () => checkReplace(spec, target.definition));
  if (target) problems.at("clusteringColumns", () => checkClustering(spec, target.definition));
  problems.throwIfAny();
  return { target: target!, given: { inputs } };
}

/** Where the records decide the columns, a clustering column may be any. */
function checkClustering(spec: BatchSpec, { columns, schemaMode }: TableDefinition): void {
  const mapped = spec.mappings?.map(({ columnName }) => columnName) ?? [];
  if (schemaMode === "flexible" && (mapped.length === 0 || spec.useSchemaDiscovery)) return;
  const problems = clusteringProblems(spec.clusteringColumns ?? [], [...columns.map(({ name }) => name), ...mapped]);
  if (problems.length > 0) throw badArgument(...problems);
}

/** `source` is what the job must hold, where that is not the spec's own. */
export async function acceptBatch(
  stores: Stores,
  project: string,
  spec: BatchSpec,
  jobId: string,
  source = spec.source,
): Promise<{ table: TableRef; given: BatchGiven; sourceLabel: string; connectionName?: string }> {
  const { target } = await checkBatch(stores, project, spec);
  const inputs = await acceptSource({ stores, project }, source, jobId);
  const connectionName = "connectionName" in source ? source.connectionName : undefined;
  const sourceLabel = [source.type, connectionName, ...(inputs ?? []).slice(0, 20).map(({ name }) => name)].join(" ");
  return { table: await target.ensure(), given: { inputs }, sourceLabel, connectionName };
}
