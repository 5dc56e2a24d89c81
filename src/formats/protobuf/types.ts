import { ScalarType, type DescField } from "@bufbuild/protobuf";
import type { ValueType } from "../../contract/values.js";
import { listTypeOf } from "../../sql/values/types.js";

export const WRAPPER = /^google\.protobuf\.(Double|Float|U?Int64|U?Int32|Bool|String|Bytes)Value$/;
export const DECIMAL = "confluent.type.Decimal";

const SCALARS: Partial<Record<ScalarType, ValueType>> = {
  [ScalarType.BOOL]: "boolean",
  [ScalarType.BYTES]: "string",
  [ScalarType.STRING]: "string",
  [ScalarType.DOUBLE]: "double",
  [ScalarType.FLOAT]: "float",
  [ScalarType.UINT64]: "decimal(20,0)",
  [ScalarType.FIXED64]: "decimal(20,0)",
};

/** The type that holds every value of a field unchanged. */
export function valueTypeOf(field: DescField): ValueType {
  if (field.fieldKind === "map") return "json";
  const type = elementTypeOf(field);
  return field.fieldKind === "list" ? listTypeOf(type) : type;
}

function elementTypeOf({ scalar, message }: DescField): ValueType {
  if (scalar !== undefined) return SCALARS[scalar] ?? "long";
  // Each of Confluent's decimals has a scale of its own, so only text holds them all.
  if (!message || message.typeName === DECIMAL || /^google\.protobuf\.(Duration|FieldMask)$/.test(message.typeName))
    return "string";
  if (WRAPPER.test(message.typeName)) return elementTypeOf(message.fields[0]!);
  return message.typeName === "google.protobuf.Timestamp" ? "timestamp" : "json";
}
