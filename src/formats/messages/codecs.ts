import type { FormatSettings } from "../format.js";
import { toUtf8 } from "../text/encoding.js";
import type { Codec, SchemaFinder } from "./codec.js";

type CodecMaker = (settings: FormatSettings, findSchema: SchemaFinder) => Promise<Codec>;

const text: CodecMaker = async (layout) => ({
  decode: (payload) => ({ text: toUtf8(payload, layout.encoding), layout }),
});

const CODECS: Partial<Record<NonNullable<FormatSettings["format"]>, CodecMaker>> = {
  "nd-json": text,
  csv: text,
  avro_stream: async (...given) => (await import("../avro/codec.js")).avroCodec(...given),
  protobuf: async (...given) => (await import("../protobuf/codec.js")).protobufCodec(...given),
};

export const PAYLOAD_FORMAT_NAMES = Object.keys(CODECS);

/** Throws a 400 for a schema in the settings that cannot be used. */
export function codecFor(settings: FormatSettings, findSchema: SchemaFinder): Promise<Codec> {
  return CODECS[settings.format ?? "nd-json"]!(settings, findSchema);
}

/** The settings of a message's value, inside any envelope. */
export function valueSettings<T extends FormatSettings>(settings: T): T | FormatSettings {
  return settings.format === "kafka" ? (settings.valueFormat ?? {}) : settings;
}

export function isBinary({ format }: FormatSettings): boolean {
  return format === "avro_stream" || format === "protobuf";
}
