import type { Schemas } from "../../contract/schemas.js";
import type { SourceContext } from "../../sources/source.js";
import { Problems } from "../spec/problems.js";
import { DIRECTORY_TARGET } from "./directory.js";
import { KAFKA_TARGET } from "./kafka.js";
import { MQTT_TARGET } from "./mqtt.js";
import { S3_TARGET } from "./s3.js";
import { TABLE_TARGET } from "./table.js";
import type { RejectTarget } from "./target.js";

export type TargetSpec = Schemas["RejectTarget"];

const TARGETS: { [Type in TargetSpec["type"]]: RejectTarget<Extract<TargetSpec, { type: Type }>> } = {
  directory: DIRECTORY_TARGET,
  kafka: KAFKA_TARGET,
  mqtt: MQTT_TARGET,
  s3: S3_TARGET,
  table: TABLE_TARGET,
};

export function targetOf({ type }: TargetSpec): RejectTarget<TargetSpec> {
  return TARGETS[type];
}

export function targetsOf(spec: Schemas["JobSpec"]): TargetSpec[] {
  return ("errorHandling" in spec && spec.errorHandling?.targets) || [];
}

/** Throws a 400 with all that is wrong with a job's targets. */
export async function checkTargets(context: SourceContext, spec: Schemas["JobSpec"]): Promise<void> {
  const problems = new Problems();
  for (const [index, target] of targetsOf(spec).entries()) {
    const at = `errorHandling.targets[${index}]`;
    await problems.atAsync(at, async () => targetOf(target).check(context, target, at));
    if (target.type === "table" && "target" in spec && target.tableName === spec.target.tableName) {
      problems.add(`${at}.tableName`, "Rejects cannot go to the table that the job loads.");
    }
  }
  problems.throwIfAny();
}

export function describeTarget(target: TargetSpec): string {
  return `The ${target.type} target "${target.type === "table" ? target.tableName : target.connectionName}"`;
}
