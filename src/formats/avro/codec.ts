import { badArgument } from "../../contract/errors.js";
import type { FormatSettings } from "../format.js";
import type { Codec, SchemaFinder } from "../messages/codec.js";
import { registryCodec } from "../messages/registered.js";
import { DatumReader } from "./datum.js";
import { parseSchema, SchemaError, type AvroType } from "./schema.js";

/** Messages that are one Avro datum each: bare with an inline schema, and in Confluent's framing with a registry. */
export function avroCodec(
  { parseSchemaProvider: provider, binaryAsString }: FormatSettings,
  findSchema: SchemaFinder,
): Codec {
  const decoderOf = (schema: AvroType): Codec["decode"] => {
    const reader = new DatumReader(asRecord(schema), { binaryAsString });
    return (payload) => {
      const text = reader.decode(payload);
      return text instanceof Uint8Array ? { text, layout: reader.layout } : text;
    };
  };
  if (provider?.type === "connection") {
    return registryCodec(
      (id) => findSchema(provider.connectionName, id),
      "AVRO",
      ({ text, references }) => {
        const named = new Map<string, AvroType>();
        for (const reference of references) parseSchema(reference.text, named);
        return decoderOf(parseSchema(text, named));
      },
    );
  }
  if (provider?.type !== "inline-avro")
    throw badArgument({ message: 'Avro needs one of type "connection" or "inline-avro".' });
  try {
    return { decode: decoderOf(parseSchema(provider.schema)) };
  } catch (error) {
    throw error instanceof SchemaError
      ? badArgument({ message: `The schema cannot be used. ${error.message}` })
      : error;
  }
}

/** A key is often a bare string or number, which has the same bytes as a record of that one field. */
function asRecord(type: AvroType): AvroType {
  const isRecord = (type.kind === "union" ? type.branches : [type]).some(({ kind }) => kind === "record");
  return isRecord ? type : { kind: "record", name: "", fields: [{ name: "value", aliases: [], type }] };
}
