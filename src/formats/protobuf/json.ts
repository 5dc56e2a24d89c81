import { ScalarType, toJsonString, type DescField } from "@bufbuild/protobuf";
import type { ReflectList, ReflectMap, ReflectMessage } from "@bufbuild/protobuf/reflect";
import { floatingJson } from "../avro/json-writer.js";
import { decimalText } from "../avro/leaves.js";
import { DECIMAL, WRAPPER } from "./types.js";

/** The well-known types that have a JSON form of their own, such as an ISO 8601 text. */
const SPELT = /^google\.protobuf\.(Timestamp|Duration|FieldMask|Struct|Value|ListValue)$/;
const IMPLICIT_PRESENCE = 2;
const MOST_SCALE = 1000;

/**
 * A message as JSON. Protobuf's own mapping would lose types: it quotes 64-bit integers, writes the double 1.0 as 1,
 * and leaves out zeros. Here only a field that can be absent is.
 */
export function messageJson(
  message: ReflectMessage,
  namesOf: (field: DescField) => string[] = ({ name }) => [name],
): string {
  const { desc, fields } = message;
  if (SPELT.test(desc.typeName)) return toJsonString(desc, message.message);
  if (WRAPPER.test(desc.typeName)) return valueJson(fields[0]!, message.get(fields[0]!));
  if (desc.typeName === DECIMAL) return decimalJson(message);
  const present = fields.filter((field) => isAlwaysPresent(field) || message.isSet(field));
  const members = present.flatMap((field) =>
    namesOf(field).map((name) => `${JSON.stringify(name)}:${fieldJson(field, message.get(field))}`),
  );
  return `{${members.join()}}`;
}

function isAlwaysPresent({ presence }: DescField): boolean {
  return presence === IMPLICIT_PRESENCE;
}

function fieldJson(field: DescField, value: unknown): string {
  if (field.fieldKind === "list")
    return `[${Array.from(value as ReflectList, (item) => valueJson(field, item)).join()}]`;
  if (field.fieldKind !== "map") return valueJson(field, value);
  const entries = Array.from(
    value as ReflectMap,
    ([key, item]) => `${JSON.stringify(String(key))}:${valueJson(field, item)}`,
  );
  return `{${entries.join()}}`;
}

function valueJson(field: DescField, value: unknown): string {
  if (field.message) return messageJson(value as ReflectMessage);
  if (field.enum) return JSON.stringify(field.enum.value[value as number]?.name ?? String(value));
  if (field.scalar === ScalarType.BYTES) return `"${Buffer.from(value as Uint8Array).toString("base64")}"`;
  if (field.scalar === ScalarType.STRING) return JSON.stringify(value);
  if (field.scalar === ScalarType.DOUBLE || field.scalar === ScalarType.FLOAT)
    return floatingJson(value as number, field.scalar === ScalarType.FLOAT);
  return String(value);
}

function decimalJson(message: ReflectMessage): string {
  const { value, scale } = message.message as unknown as { value: Uint8Array; scale: number };
  const bytes = Buffer.from(value);
  return scale >= 0 && scale <= MOST_SCALE ? decimalText(bytes, scale) : `${decimalText(bytes, 0)}e${-scale}`;
}
