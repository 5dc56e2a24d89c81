import type { Flaw } from "../batch.js";
import type { FieldSet } from "../field-set.js";
import type { Layout } from "../text/layout.js";

export interface Decoded {
  /** UTF-8, valid until the next payload is decoded. */
  text: Uint8Array;
  /** How it is read: one object for all payloads of one schema. */
  layout: Layout;
}

/** Turns a message's value, or its key, into text for the text decoder. */
export interface Codec {
  /** Fetches the schemas that these need. Throws `Outage` unless the registry gives a clear answer on each. */
  learn?(payloads: Uint8Array[]): Promise<void>;
  /** `fields` says what the job calls the fields that it knows of. */
  decode(payload: Uint8Array, fields?: FieldSet): Decoded | Flaw;
}

/** A schema as a registry holds it, with those that it refers to, each after those that it needs itself. */
export interface RegisteredSchema {
  type: string;
  text: string;
  references: { name: string; text: string }[];
}

/** Asks a registry, by its connection's name. Undefined means that the registry says there is no such schema. */
export type SchemaFinder = (connectionName: string, id: number) => Promise<RegisteredSchema | undefined>;

export function isFlaw<T extends object>(result: T | Flaw): result is Flaw {
  return "code" in result;
}
