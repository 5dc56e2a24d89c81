import type { Schemas } from "../../contract/schemas.js";
import { wouldList } from "../../sources/selection.js";
import type { SourceContext } from "../../sources/source.js";
import { Problems } from "../spec/problems.js";
import { DIRECTORY_TARGET } from "./directory.js";
import { KAFKA_TARGET } from "./kafka.js";
import { MQTT_TARGET } from "./mqtt.js";
import { fileName } from "./payloads.js";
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

const READ_BACK =
  'The source would select the files of rejects, and its next run would load them as records. Use a prefix outside the selection, or a hidden one such as ".rejects/".';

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
  }
  findFeedback(spec, problems);
  problems.throwIfAny();
}

/** Finds the targets that would mix a job's rejects with its own rows or inputs. */
export function findFeedback(spec: Schemas["JobSpec"], problems: Problems): void {
  for (const [index, target] of targetsOf(spec).entries()) {
    const at = `errorHandling.targets[${index}]`;
    if (target.type === "table" && "target" in spec && target.tableName === spec.target.tableName) {
      problems.add(`${at}.tableName`, "Rejects cannot go to the table that the job loads.");
    }
    if (isReadBack(target, spec)) problems.add(`${at}.prefix`, READ_BACK);
  }
}

function isReadBack(target: TargetSpec, spec: Schemas["JobSpec"]): boolean {
  if ((target.type !== "s3" && target.type !== "directory") || spec.type !== "batch") return false;
  const { source } = spec;
  if (source.type !== target.type || source.connectionName !== target.connectionName) return false;
  return wouldList(source, fileName(target.prefix ?? "", "job", 0));
}

export function describeTarget(target: TargetSpec): string {
  return `The ${target.type} target "${target.type === "table" ? target.tableName : target.connectionName}"`;
}
