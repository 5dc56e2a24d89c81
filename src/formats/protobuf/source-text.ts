import { create, createFileRegistry, type DescMessage, type MessageInitShape } from "@bufbuild/protobuf";
import {
  Edition,
  FeatureSet_FieldPresence,
  FeatureSet_MessageEncoding,
  FieldDescriptorProto_Label,
  FieldDescriptorProto_Type,
  FileDescriptorProtoSchema,
  type DescriptorProtoSchema,
  type FieldDescriptorProtoSchema,
} from "@bufbuild/protobuf/wkt";
import protobuf from "protobufjs";
import type { RegisteredSchema } from "../messages/codec.js";

// Registries hold schemas as .proto text. protobufjs parses that, and its types become descriptors, so that one decoder
// serves registered and inline schemas alike.

type MessageInit = MessageInitShape<typeof DescriptorProtoSchema> & { name: string };
type FieldInit = MessageInitShape<typeof FieldDescriptorProtoSchema>;

/** Files that Confluent's registry knows without a reference, beyond those that protobufjs does. */
const BUILT_IN = new Map(
  Object.entries({
    "confluent/type/decimal.proto":
      "package confluent.type; message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }",
    "google/type/date.proto": "package google.type; message Date { int32 year = 1; int32 month = 2; int32 day = 3; }",
    "google/type/latlng.proto": "package google.type; message LatLng { double latitude = 1; double longitude = 2; }",
    "google/type/money.proto":
      "package google.type; message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }",
    "google/type/timeofday.proto":
      "package google.type; message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }",
  }),
);

/** The schema's own messages, in the order in which it declares them. Throws if it is broken or incomplete. */
export function messagesOfText({ text, references }: RegisteredSchema): DescMessage[] {
  const root = new protobuf.Root();
  const parse = (source: string, into = root): protobuf.IParserResult =>
    protobuf.parse(source, into, { keepCase: true });
  const imports = new Set(
    [...references.map((reference) => reference.text), text].flatMap((source) => parse(source).imports ?? []),
  );
  for (const name of imports) {
    if (references.some((reference) => reference.name === name)) continue;
    if (BUILT_IN.has(name)) parse(`syntax = "proto3"; ${BUILT_IN.get(name)}`);
    else if (name.startsWith("google/protobuf/")) root.addJSON(protobuf.common.get(name)?.nested ?? {});
  }

  // The root's own method would insist on what custom options extend, which decoding never needs.
  protobuf.Namespace.prototype.resolveAll.call(root);

  const { nestedType: messageType, enumType } = describeScope(root);
  const file = create(FileDescriptorProtoSchema, {
    syntax: "editions",
    edition: Edition.EDITION_2023,
    messageType,
    enumType,
  });
  const registry = createFileRegistry(file, () => undefined);
  const alone = parse(text, new protobuf.Root());
  const own = alone.root.define(alone.package ?? []).nestedArray.filter((each) => each instanceof protobuf.Type);
  return own.map(({ fullName }) => registry.getMessage(fullName.slice(1))!);
}

/** A package becomes a message with no fields, so that all types fit in one file and keep their full names. */
function describeScope(scope: protobuf.NamespaceBase): MessageInit {
  const fields = scope instanceof protobuf.Type ? scope.fieldsArray : [];
  const oneofs =
    scope instanceof protobuf.Type ? scope.oneofsArray.filter(({ isProto3Optional }) => !isProto3Optional) : [];
  const scopes = scope.nestedArray.filter(
    (each) => each instanceof protobuf.Namespace && !(each instanceof protobuf.Service),
  );
  return {
    name: scope.name,
    field: fields.map((field) => describeField(field, oneofs)),
    oneofDecl: oneofs.map(({ name }) => ({ name })),
    nestedType: [
      ...(scopes as protobuf.Namespace[]).map(describeScope),
      ...fields.filter(({ map }) => map).map(describeEntry),
    ],
    enumType: scope.nestedArray
      .filter((each) => each instanceof protobuf.Enum)
      .map(({ name, values }) => ({
        name,
        value: Object.entries(values).map(([label, number]) => ({ name: label, number })),
      })),
  };
}

function describeField(field: protobuf.Field, oneofs: protobuf.OneOf[]): FieldInit {
  const { name, id, map, repeated, delimited, hasPresence, resolvedType, partOf } = field;
  const isExplicit = hasPresence || map || repeated || resolvedType instanceof protobuf.Type;
  return {
    name,
    jsonName: field.jsonName,
    number: id,
    label: map || repeated ? FieldDescriptorProto_Label.REPEATED : FieldDescriptorProto_Label.OPTIONAL,
    ...(map
      ? { type: FieldDescriptorProto_Type.MESSAGE, typeName: `${field.parent!.fullName}.${entryName(field)}` }
      : typeOf(field)),
    oneofIndex: partOf && oneofs.includes(partOf) ? oneofs.indexOf(partOf) : undefined,
    options: {
      features: {
        fieldPresence: isExplicit ? undefined : FeatureSet_FieldPresence.IMPLICIT,
        messageEncoding: delimited ? FeatureSet_MessageEncoding.DELIMITED : undefined,
      },
    },
  };
}

const entryName = ({ id }: protobuf.Field): string => `Entry${id}_`;

function describeEntry(field: protobuf.Field): MessageInit {
  const key = typeOf({ type: (field as unknown as protobuf.MapField).keyType, resolvedType: null });
  return {
    name: entryName(field),
    options: { mapEntry: true },
    field: [
      { name: "key", number: 1, ...key },
      { name: "value", number: 2, ...typeOf(field) },
    ],
  };
}

function typeOf({
  type,
  resolvedType,
}: Pick<protobuf.Field, "type" | "resolvedType">): Pick<FieldInit, "type" | "typeName"> {
  const kind = resolvedType instanceof protobuf.Type ? "MESSAGE" : resolvedType ? "ENUM" : type.toUpperCase();
  return {
    type: FieldDescriptorProto_Type[kind as keyof typeof FieldDescriptorProto_Type],
    typeName: resolvedType?.fullName,
  };
}
