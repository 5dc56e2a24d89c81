import type { Stores } from "../catalog/stores.js";
import { pinInputs } from "../sources/sources.js";
import { newDefinition } from "../tables/definition.js";
import type { BatchSpec } from "./batch/plan.js";
import { previewBatch } from "./batch/preview.js";

const SPEC: BatchSpec = {
  type: "batch",
  target: { type: "table", tableName: "warm_up" },
  source: {
    type: "inline",
    data: '{"at":"2025-01-01T00:00:00Z","count":1,"share":0.5,"name":"a"}\n{"at":',
    formatSettings: { format: "nd-json" },
  },
};

/** Starts DuckDB and has V8 compile the pipeline, which would otherwise fall to the first job. It writes nothing. */
export async function warmUp(stores: Stores): Promise<void> {
  const context = { stores, project: "" };
  await stores.engine.withConnection(async () => {});
  await previewBatch(context, SPEC, newDefinition(SPEC.target.tableName), await pinInputs(context, SPEC.source));
}
