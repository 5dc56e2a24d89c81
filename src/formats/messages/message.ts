/** One record of a stream. */
export interface Message {
  offset: number;
  /** In epoch milliseconds: the broker's time for it, or when it was pushed. */
  timestamp: number;
  /** Null for a tombstone. */
  value: Uint8Array | null;
  key?: Uint8Array | null;
  headers?: [name: Uint8Array, value: Uint8Array | null][];
}

/** A field from outside a message's value, as text. */
export type Extra = [name: string, value: string];

/** A field that every message has, though only a spec that names it reads it: the message's timestamp. */
export const MESSAGE_TIME = "__message_time";

/** What a reject keeps of a message beside its value. */
export interface Envelope extends Pick<Message, "timestamp" | "key" | "headers"> {
  /** The fields that these gave, and the JSON that a binary value stood for: a reject is shown without its schema. */
  extras?: Extra[];
  decoded?: string;
}

interface Stored extends Omit<Envelope, "key" | "headers"> {
  key?: string | null;
  headers?: [string, string | null][];
}

const toBase64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString("base64");
const fromBase64 = (text: string): Buffer => Buffer.from(text, "base64");

export function packEnvelope({ timestamp, key, headers, extras, decoded }: Envelope): string {
  return JSON.stringify({
    timestamp,
    key: key && toBase64(key),
    headers: headers?.map(([name, value]) => [toBase64(name), value && toBase64(value)]),
    extras,
    decoded,
  } satisfies Stored);
}

export function unpackEnvelope(text: string): Envelope {
  const { key, headers, ...rest } = JSON.parse(text) as Stored;
  return {
    ...rest,
    key: typeof key === "string" ? fromBase64(key) : key,
    headers: headers?.map(([name, value]) => [fromBase64(name), value === null ? null : fromBase64(value)]),
  };
}
