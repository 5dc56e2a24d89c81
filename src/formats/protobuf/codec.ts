import { createFileRegistry, fromBinary, type DescField, type DescMessage } from "@bufbuild/protobuf";
import { reflect } from "@bufbuild/protobuf/reflect";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { didYouMean } from "../../contract/suggestions.js";
import type { ValueType } from "../../contract/values.js";
import type { Flaw } from "../batch.js";
import type { FieldSet } from "../field-set.js";
import type { FormatSettings } from "../format.js";
import type { Codec, Decoded, SchemaFinder } from "../messages/codec.js";
import { registryCodec, type Decoder } from "../messages/registered.js";
import type { Layout } from "../text/layout.js";
import { messageJson } from "./json.js";
import { valueTypeOf } from "./types.js";

export function protobufCodec({ parseSchemaProvider: provider }: FormatSettings, findSchema: SchemaFinder): Codec {
  if (provider?.type === "inline-protobuf") {
    const type = inlineType(provider);
    return { decode: (payload, fields) => attempt(() => decode(type, payload, fields)) };
  }
  if (provider?.type !== "connection")
    throw badArgument({ message: 'Protobuf needs one of type "connection" or "inline-protobuf".' });
  return registryCodec(
    (id) => findSchema(provider.connectionName, id),
    "PROTOBUF",
    async (schema) => indexedDecoder((await import("./source-text.js")).messagesOfText(schema)),
  );
}

function inlineType({ descriptor, protoMessageType }: Schemas["InlineProtobufSchemaProvider"]): DescMessage {
  let types: DescMessage[];
  try {
    const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, Buffer.from(descriptor, "base64")));
    types = [...registry].filter((type) => type.kind === "message");
  } catch (error) {
    const advice = "Make it with protoc --include_imports --descriptor_set_out.";
    throw badArgument({
      message: `The descriptor is not a whole FileDescriptorSet in base64 (${(error as Error).message}). ${advice}`,
    });
  }
  const exact = types.filter(({ typeName }) => typeName === protoMessageType);
  const [type, other] = exact.length > 0 ? exact : types.filter(({ name }) => name === protoMessageType);
  if (type && !other) return type;
  const hint = other
    ? ` Give its full name, such as "${type!.typeName}".`
    : didYouMean(
        protoMessageType,
        types.map(({ typeName }) => typeName),
      );
  throw badArgument({
    message: `The descriptor has ${other ? "more than one" : "no"} message type "${protoMessageType}".${hint}`,
  });
}

/** In Confluent's framing a list of indexes says which message of the schema follows. The empty list means the first. */
function indexedDecoder(messages: DescMessage[]): Decoder {
  return (payload, fields) =>
    attempt(() => {
      const reader = new BinaryReader(payload);
      let depth = reader.sint32();
      let type = depth < 0 ? undefined : messages[depth === 0 ? 0 : reader.sint32()];
      while (type && --depth > 0) type = type.nestedMessages[reader.sint32()];
      if (!type) throw new Error("its indexes name no message of the schema");
      return decode(type, payload.subarray(reader.pos), fields);
    });
}

function decode(type: DescMessage, payload: Uint8Array, fields: FieldSet | undefined): Decoded {
  const { names, layout } = namingOf(type, fields);
  const message = reflect(type, fromBinary(type, payload, { readUnknownFields: false }), false);
  return { text: Buffer.from(messageJson(message, (field) => names.get(field)!)), layout };
}

interface Naming {
  fields: FieldSet | undefined;
  names: Map<DescField, string[]>;
  layout: Layout;
}

const latestNamings = new WeakMap<DescMessage, Naming>();

/** Druid calls user_id by its JSON name, userId, so a job that does so too is understood. */
function namingOf(type: DescMessage, fields: FieldSet | undefined): Naming {
  const latest = latestNamings.get(type);
  if (latest && latest.fields === fields) return latest;
  const namesOf = ({ name, jsonName }: DescField): string[] =>
    fields?.wants(jsonName) ? [...new Set([name, jsonName])].filter((each) => fields.wants(each)) : [name];
  const names = new Map(type.fields.map((field) => [field, namesOf(field)]));
  const types = [...names].flatMap(([field, all]) =>
    all.map((name): [string, ValueType] => [name, valueTypeOf(field)]),
  );
  const layout: Layout = { format: "nd-json", types };
  return latestNamings.set(type, { fields, names, layout }).get(type)!;
}

function attempt(decoding: () => Decoded): Decoded | Flaw {
  try {
    return decoding();
  } catch (error) {
    return {
      code: "MalformedRecord",
      message: "It is not a Protobuf message of its schema: {value}.",
      value: (error as Error).message,
    };
  }
}
