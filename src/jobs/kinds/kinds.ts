import type { Schemas } from "../../contract/schemas.js";
import { BATCH, SQL } from "./batch.js";
import type { JobKind } from "./kind.js";
import { DELETE_DATA, DROP_TABLE, RESTORE_DATA } from "./rewrites.js";
import { STREAMING } from "./streaming.js";

type JobSpec = Schemas["JobSpec"];

const KINDS: { [Type in JobSpec["type"]]: JobKind<Extract<JobSpec, { type: Type }>> } = {
  batch: BATCH,
  sql: SQL,
  streaming: STREAMING,
  delete_data: DELETE_DATA,
  drop_table: DROP_TABLE,
  restore_data: RESTORE_DATA,
};

export function kindOf(type: JobSpec["type"]): JobKind<JobSpec> {
  return KINDS[type];
}
