import pLimit from "p-limit";
import type { Flaw } from "../batch.js";
import type { Codec, RegisteredSchema, SchemaFinder } from "./codec.js";

/** In Confluent's framing, a zero byte and the schema's id come before the payload. */
const HEADER_BYTES = 5;
const LOOKUPS_AT_ONCE = 8;

const NOT_FRAMED: Flaw = {
  code: "MalformedRecord",
  message:
    "It does not start with a zero byte and a schema id. If its producer uses no registry, give the schema inline.",
};

/** Gives a binary payload as a JSON object, or says what is wrong with it. */
export type Decoder = Codec["decode"];

/** A codec for payloads that name their schemas by id. `compile` throws for a schema that it cannot use. */
export function registryCodec(
  find: (id: number) => ReturnType<SchemaFinder>,
  type: "AVRO" | "PROTOBUF",
  compile: (schema: RegisteredSchema) => Decoder | Promise<Decoder>,
): Codec {
  const decoders = new Map<number, Decoder>();

  async function decoderOf(id: number, schema: RegisteredSchema): Promise<Decoder> {
    if (schema.type !== type) return () => unknownSchema(id, `is ${schema.type}, not ${type}`);
    try {
      return await compile(schema);
    } catch (error) {
      return () => unknownSchema(id, `cannot be used: ${(error as Error).message.slice(0, 200)}`);
    }
  }

  return {
    async learn(payloads) {
      // A schema never changes, but one that is missing may come back, so it is asked for each time.
      const missing = new Set(payloads.flatMap((payload) => idOf(payload) ?? []).filter((id) => !decoders.has(id)));
      const limit = pLimit(LOOKUPS_AT_ONCE);
      const lookUp = async (id: number): Promise<void> => {
        const schema = await find(id);
        if (schema) decoders.set(id, await decoderOf(id, schema));
      };
      await Promise.all([...missing].map((id) => limit(lookUp, id))).finally(() => limit.clearQueue());
    },

    decode(payload, fields) {
      const id = idOf(payload);
      if (id === undefined) return NOT_FRAMED;
      return (
        decoders.get(id)?.(payload.subarray(HEADER_BYTES), fields) ??
        unknownSchema(id, "is not in the registry. Once it is, replay these records")
      );
    },
  };
}

/** Undefined for an id that no registry could give, and would refuse to look up. */
function idOf(payload: Uint8Array): number | undefined {
  if (payload.length < HEADER_BYTES || payload[0] !== 0 || payload[1]! >= 0x80) return undefined;
  return (payload[1]! << 24) | (payload[2]! << 16) | (payload[3]! << 8) | payload[4]!;
}

function unknownSchema(id: number, predicate: string): Flaw {
  return { code: "UnknownSchema", message: `The schema with id ${id} ${predicate.replace(/\.$/, "")}.` };
}
