import type { Stores } from "../../catalog/stores.js";
import { badArgument } from "../../contract/errors.js";
import { acceptSource } from "../../sources/sources.js";
import type { TableRef } from "../../tables/paths.js";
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
  if (spec.ingestionMode === "replace")
    throw badArgument({ target: "ingestionMode", message: 'The mode "replace" is not supported.' });
  const problems = new Problems();
  const target = await problems.atAsync("target.tableName", () =>
    findTarget(stores, project, spec.target.tableName, spec),
  );
  const inputs = await problems.atAsync("source", () => acceptSource({ stores, project }, spec.source));
  if (target) problems.at("mappings", () => checkLoadSpec(spec, target.definition));
  problems.throwIfAny();
  return { target: target!, given: { inputs } };
}

export async function acceptBatch(
  stores: Stores,
  project: string,
  spec: BatchSpec,
  jobId: string,
): Promise<{ table: TableRef; given: BatchGiven; sourceLabel: string; connectionName?: string }> {
  const { target } = await checkBatch(stores, project, spec);
  const inputs = await acceptSource({ stores, project }, spec.source, jobId);
  const connectionName = "connectionName" in spec.source ? spec.source.connectionName : undefined;
  const sourceLabel = [spec.source.type, connectionName, ...(inputs ?? []).slice(0, 20).map(({ name }) => name)].join(
    " ",
  );
  return { table: await target.ensure(), given: { inputs }, sourceLabel, connectionName };
}
