import { isUtf8 } from "node:buffer";
import { Outage } from "../../contract/errors.js";
import { stringifyJson } from "../../contract/json.js";
import { LIMITS } from "../../contract/limits.js";
import type { Schemas } from "../../contract/schemas.js";
import { TIME_COLUMN, type Field } from "../../contract/values.js";
import type { Memory } from "../../engine/columns/memory.js";
import { NumberVector, TextVector, type Vector } from "../../engine/columns/vectors.js";
import { fieldsOf } from "../../formats/kept-records.js";
import { messageOf, rejectId, type StoredReject } from "../../rejects/reject.js";
import { columnNameProblem, foldName, type TableDefinition } from "../../tables/definition.js";
import { stageRecordOf } from "../rejects/presentation.js";
import { payloadOf } from "./payloads.js";
import type { Delivery } from "./target.js";

type Spec = Schemas["TableRejectTarget"];

interface OwnColumn extends Field {
  /** A strict table may do without it. */
  optional?: boolean;
  of(reject: StoredReject, delivery: Delivery): string | number;
}

/** The columns that describe a reject, beside those that hold its fields. */
function ownColumns({ errorFields = {} }: Spec): OwnColumn[] {
  const listing = (
    part: keyof typeof errorFields,
    separator: string,
    of: (error: StoredReject["errors"][number]) => string,
  ): OwnColumn => ({
    name: errorFields[part] ?? `error_${part}`,
    type: "string",
    optional: !errorFields[part],
    of: ({ errors }) => errors.map(of).join(separator),
  });
  return [
    { name: TIME_COLUMN, type: "timestamp", of: ({ createdAt }) => createdAt.getTime() },
    { name: "reject_id", type: "string", optional: true, of: ({ ownerId, number }) => rejectId(ownerId, number) },
    {
      name: errorFields.count ?? "error_count",
      type: "long",
      optional: !errorFields.count,
      of: ({ errors }) => errors.length,
    },
    listing("descriptions", "; ", messageOf),
    listing("fields", ",", ({ cause }) => cause.fieldName ?? cause.columnName ?? ""),
    listing("codes", ",", ({ cause }) => cause.code),
    {
      name: "reject_record",
      type: "string",
      optional: true,
      of: (reject, { recordPolicy }) => asText(Buffer.from(payloadOf(reject, recordPolicy))),
    },
  ];
}

function asText(payload: Buffer): string {
  return isUtf8(payload) ? payload.toString() : `base64:${payload.toString("base64")}`;
}

export function errorColumnNames(spec: Spec): string[] {
  return ownColumns(spec).map(({ name }) => name);
}

/** Why the table cannot take rejects, if it cannot. */
export function misfitOf({ name, type, schemaMode, columns }: TableDefinition, spec: Spec): string | undefined {
  if (type === "aggregate") return `The table "${name}" rolls its rows up, so it cannot hold rejects.`;
  const own = ownColumns(spec);
  for (const wanted of own) {
    const column = columns.find((each) => foldName(each.name) === foldName(wanted.name));
    const fits = column
      ? column.name === wanted.name && column.type === wanted.type
      : schemaMode === "flexible" || wanted.optional;
    if (!fits) return `The table "${name}" needs a column "${wanted.name}" of type ${wanted.type}.`;
  }
  const other = columns.find(
    (column) => !own.some((each) => each.name === column.name) && (column.type !== "string" || !column.nullable),
  );
  return (
    other &&
    `The column "${other.name}" of table "${name}" must be a nullable string, since a reject's fields may hold anything.`
  );
}

/** The columns of the delivery's rows. A field that can have no column of its own is still in `reject_record`. */
export function errorRows(
  memory: Memory,
  table: TableDefinition,
  spec: Spec,
  delivery: Delivery,
): (Field & { vector: Vector })[] {
  const misfit = misfitOf(table, spec);
  if (misfit) throw new Outage(misfit);
  const { rejects, recordPolicy } = delivery;
  const known = new Map(table.columns.map(({ name }) => [foldName(name), name]));
  const admit = (name: string): string | undefined => {
    const hasRoom =
      table.schemaMode === "flexible" && known.size < LIMITS.columns && columnNameProblem(name) === undefined;
    if (!known.has(foldName(name)) && hasRoom) known.set(foldName(name), name);
    return known.get(foldName(name));
  };

  const own = ownColumns(spec).filter(({ name }) => admit(name) !== undefined);
  const columns = own.map(({ name, type, of }) => ({
    name,
    type,
    vector: vectorOf(
      memory,
      type,
      rejects.map((reject) => of(reject, delivery)),
    ),
  }));
  const texts = new Map<string, (string | undefined)[]>();
  rejects.forEach((reject, row) => {
    const parsed = reject.errors[0]!.cause.stage !== "parse";
    const record =
      recordPolicy === "STAGE_RECORD" ? stageRecordOf(reject) : parsed ? fieldsOf(reject.origin) : undefined;
    for (const [field, value] of Object.entries(record ?? {})) {
      const name = admit(field);
      if (name === undefined || own.some((column) => column.name === name)) continue;
      if (!texts.has(name)) texts.set(name, Array.from({ length: rejects.length }));
      if (value !== null) texts.get(name)![row] = typeof value === "string" ? value : stringifyJson(value);
    }
  });
  return [
    ...columns,
    ...[...texts].map(([name, values]) => ({
      name,
      type: "string" as const,
      vector: vectorOf(memory, "string", values),
    })),
  ];
}

function vectorOf(memory: Memory, type: Field["type"], values: (string | number | undefined)[]): Vector {
  if (type === "string") {
    const vector = new TextVector("string", memory, values.length);
    values.forEach((value, row) => vector.setText(row, value as string | undefined));
    return vector;
  }
  const vector = new NumberVector(type === "long" ? "long" : "timestamp", memory, values.length);
  values.forEach((value, row) => vector.setScaled(row, value as number, type === "long" ? 1 : 1000, 0));
  return vector;
}
