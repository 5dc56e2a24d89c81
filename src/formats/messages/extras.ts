import { isUtf8 } from "node:buffer";
import type { Flaw } from "../batch.js";
import type { FieldSet } from "../field-set.js";
import type { FormatSettings } from "../format.js";
import { toUtf8 } from "../text/encoding.js";
import { firstValue } from "./keys.js";
import { isFlaw, type Codec } from "./codec.js";
import { MESSAGE_TIME, type Extra, type Message } from "./message.js";

const NONE: Extra[] = [];
const LATEST_TIME = Date.parse("9999-12-31T23:59:59.999Z");

export type ExtrasReader = (message: Message) => Extra[] | Flaw;

/**
 * Makes fields of what comes with a message's value. A key or header that no column reads cannot spoil its record. A
 * sample reads them all before that is known, so it is `lenient` and leaves out what it cannot read.
 */
export function extrasReader(
  settings: FormatSettings,
  keyCodec: Codec | undefined,
  fields: FieldSet,
  lenient: boolean,
): ExtrasReader {
  const timeOf = fields.wants(MESSAGE_TIME) ? timeReader() : () => NONE;
  if (settings.format !== "kafka") return timeOf;

  const { keyColumnName = "kafka.key", timestampColumnName = "kafka.timestamp" } = settings;
  const { headerLabelPrefix = "kafka.header.", headerFormat } = settings;
  const isRead = (name: string): boolean => fields.wants(name) || fields.considers(name);
  return (message) => {
    const { key, headers = [], timestamp } = message;
    const extras: Extra[] = [...timeOf(message)];
    if (timestamp >= 0) extras.push([timestampColumnName, String(timestamp)]);
    if (key && isRead(keyColumnName)) {
      const value = keyCodec ? keyValue(key, keyCodec) : (asText(key) ?? notText(keyColumnName, "keyFormat"));
      if (typeof value === "string") extras.push([keyColumnName, value]);
      else if (value && !lenient) return value;
    }
    for (const [label, bytes] of headers) {
      const name = headerLabelPrefix + new TextDecoder().decode(label);
      if (!bytes || !isRead(name)) continue;
      const value = asText(toUtf8(bytes, headerFormat?.encoding));
      if (value !== undefined) extras.push([name, value]);
      else if (!lenient) return notText(name, "headerFormat.encoding");
    }
    return extras;
  };
}

/** Messages come in runs with one timestamp, so its text is made once for each run. */
function timeReader(): (message: Message) => Extra[] {
  let last = NaN;
  let extras = NONE;
  return ({ timestamp }) => {
    if (timestamp === last) return extras;
    last = timestamp;
    // Kafka writes -1 for a message that has no time.
    const known = timestamp >= 0 && timestamp <= LATEST_TIME;
    return (extras = known ? [[MESSAGE_TIME, new Date(timestamp).toISOString()]] : NONE);
  };
}

/** As in Druid, a key stands for the value of its first field. */
function keyValue(key: Uint8Array, codec: Codec): string | Flaw | undefined {
  const decoded = codec.decode(key);
  const value = isFlaw(decoded) ? decoded : firstValue(decoded.text, decoded.layout);
  return typeof value === "object" ? { ...value, message: `In the message's key: ${value.message}` } : value;
}

function asText(bytes: Uint8Array): string | undefined {
  return isUtf8(bytes) ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString() : undefined;
}

function notText(name: string, setting: string): Flaw {
  const message = `The field {value} is not text. Set formatSettings.${setting}, or list it in dimensionExclusions.`;
  return { code: "InvalidEncoding", message, value: name };
}
