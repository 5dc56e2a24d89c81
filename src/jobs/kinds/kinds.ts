import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { BATCH } from "./batch.js";
import type { JobKind } from "./kind.js";
import { STREAMING } from "./streaming.js";

type JobSpec = Schemas["JobSpec"];

const KINDS: { [Type in JobSpec["type"]]?: JobKind<Extract<JobSpec, { type: Type }>> } = {
  batch: BATCH,
  streaming: STREAMING,
};

export function kindOf(type: JobSpec["type"]): JobKind<JobSpec> {
  const kind = KINDS[type];
  if (!kind) throw badArgument({ target: "type", message: `Jobs of type "${type}" are not supported.` });
  return kind;
}
