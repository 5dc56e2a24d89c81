import { badArgument, type Problem } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { rejectFiles } from "../../rejects/files.js";
import { numberOf } from "../../rejects/reject.js";
import type { RejectFilter, RejectScope } from "../../rejects/scan.js";
import type { RejectSelection } from "../../sources/rejects.js";
import { plainField } from "../../sql/compile.js";
import type { TableDefinition } from "../../tables/definition.js";
import type { BatchSpec } from "../batch/plan.js";
import { namesRead } from "../spec/names-read.js";

type LoadingSpec = Schemas["BatchJobSpec"] | Schemas["StreamingJobSpec"];
type Request = Schemas["ReplayRequest"];

/** A job's spec as it was posted and, if it has run since, as it was resolved. */
export interface ReplayedSpecs {
  spec: LoadingSpec;
  resolvedSpec?: LoadingSpec;
}

/**
 * The spec of the batch job that replays `jobId`. It appends, and is not held to error limits, since all that it reads
 * has been bad before. Nor does it forward or discard: what it cannot load stays the reject that it was.
 */
export function replaySpec(
  jobId: string,
  { spec, resolvedSpec = spec }: ReplayedSpecs,
  request: Request,
  table: TableDefinition,
): BatchSpec {
  const lenient = <T extends { onError?: Schemas["ErrorPolicy"] }>(step: T): T => ({
    ...step,
    onError: step.onError && keepOrNull(step.onError),
  });
  const mappings = mergeBy(request.mappings, resolvedSpec.mappings, ({ columnName }) => columnName).map(lenient);
  const filterExpression = request.filterExpression ?? spec.filterExpression;
  const implied = spec.source.inputSchema?.length
    ? []
    : namesRead({ mappings, filterExpression }).map((name) => ({ name }));
  const fields = mergeBy(inheritedFields(spec, resolvedSpec, table), implied, ({ name }) => name);
  const { onRecordError, stages = {} } = spec.errorHandling ?? {};
  return {
    type: "batch",
    target: spec.target,
    source: {
      type: "rejects",
      jobId,
      inputSchema: mergeBy(request.inputSchema, fields, ({ name }) => name),
      formatSettings: { ...spec.source.formatSettings, ...request.formatSettings },
    },
    mappings,
    filterExpression,
    useSchemaDiscovery: resolvedSpec.useSchemaDiscovery,
    dimensionExclusions: spec.dimensionExclusions,
    checks: (request.checks ?? spec.checks)?.map(lenient),
    errorHandling: {
      onRecordError: keepOrNull(onRecordError),
      stages: Object.fromEntries(Object.entries(stages).map(([stage, policy]) => [stage, keepOrNull(policy)])),
    },
  };
}

function keepOrNull(policy: Schemas["ErrorPolicy"] | undefined): Schemas["ErrorPolicy"] {
  return policy === "null" ? "null" : "keep";
}

/** `changes` first, so that a message about one gives its index in the request, and then the rest of `base`. */
function mergeBy<T>(changes: T[] = [], base: T[] = [], keyOf: (item: T) => string): T[] {
  const changed = new Set(changes.map(keyOf));
  return [...changes, ...base.filter((item) => !changed.has(keyOf(item)))];
}

/**
 * A type that was only inferred from a column is left open again. The column decides it as it is now, or, where the
 * replay maps the field through an expression, that expression gets the field's text.
 */
function inheritedFields(spec: LoadingSpec, resolved: LoadingSpec, table: TableDefinition): Schemas["InputField"][] {
  const declared = new Set(spec.source.inputSchema?.flatMap(({ name, dataType }) => (dataType ? [name] : [])));
  const typeOf = new Map(table.columns.map(({ name, type }) => [name, type]));
  const columnTypes = new Map(
    resolved.mappings?.map(({ columnName, expression }) => [plainField(expression)?.name, typeOf.get(columnName)]),
  );
  return (resolved.source.inputSchema ?? []).map((field) => {
    const columnType = columnTypes.get(field.name);
    const isEpoch = columnType === "timestamp" && field.dataType === "long";
    return declared.has(field.name) || columnType === undefined || isEpoch ? field : { name: field.name };
  });
}

/** Throws a 400 for an id that is none of the job's. One that is no longer open is passed over, so a repeat is safe. */
export function selectionOf(
  { snapshot, jobId }: RejectScope,
  { select = {}, corrections = {} }: Pick<Request, "select" | "corrections">,
): RejectSelection {
  const files = rejectFiles(snapshot, jobId);
  const problems: Problem[] = [];
  const toNumber = (id: string, target: string): number => {
    const number = files[0] && numberOf(files[0].ownerId, id);
    if (number === undefined || number >= files.at(-1)!.to)
      problems.push({ target, message: `The job has no reject "${id}".` });
    return number!;
  };
  const filter: RejectFilter = {
    code: select.code,
    columnName: select.columnName,
    numbers: select.ids?.map((id, index) => toNumber(id, `select.ids[${index}]`)),
  };
  const corrected = Object.entries(corrections).map(([id, text]) => [toNumber(id, "corrections"), text] as const);
  const selected = select.ids && new Set(select.ids);
  for (const id of Object.keys(corrections).filter((other) => selected?.has(other) === false)) {
    problems.push({ target: "corrections", message: `The reject "${id}" is corrected, but select.ids leaves it out.` });
  }
  if (problems.length > 0) throw badArgument(...problems);
  return { filter, corrections: Object.fromEntries(corrected) };
}
