import type { Origin } from "../../rejects/origin.js";
import type { FieldSet } from "../field-set.js";
import type { FormatSettings } from "../format.js";
import type { FramedRecords } from "../text/framed.js";
import type { Layout } from "../text/layout.js";
import { isFlaw, type Codec, type SchemaFinder } from "./codec.js";
import { codecFor, isBinary, valueSettings } from "./codecs.js";
import { extrasReader, type ExtrasReader } from "./extras.js";
import { packEnvelope, type Message } from "./message.js";

/** Takes messages of one format to the text decoder. Streams, their previews and their replays all use it. */
export class MessageReader {
  #layout: string;
  #extras = new WeakMap<FieldSet, ExtrasReader>();

  /** Throws a 400 for a schema in the settings that cannot be used. */
  static async open(settings: FormatSettings, findSchema: SchemaFinder): Promise<MessageReader> {
    const keyFormat = settings.format === "kafka" ? settings.keyFormat : undefined;
    const value = await codecFor(valueSettings(settings), findSchema);
    return new MessageReader(settings, value, keyFormat && (await codecFor(keyFormat, findSchema)));
  }

  constructor(
    readonly settings: FormatSettings,
    readonly value: Codec,
    readonly key: Codec | undefined,
    /** While sampling, the layouts of the values so far. */
    readonly schemas?: Set<Layout>,
  ) {
    this.#layout = JSON.stringify(settings);
  }

  forSampling(): MessageReader {
    return new MessageReader(this.settings, this.value, this.key, new Set());
  }

  /** Comes before `add`, which then waits for nothing. Throws `Outage` if a schema registry is away. */
  async learn(messages: () => Message[]): Promise<void> {
    await this.value.learn?.(messages().flatMap(({ value }) => value ?? []));
    await this.key?.learn?.(messages().flatMap(({ key, value }) => (value && key) ?? []));
  }

  /** Adds one record for a message that is no tombstone. */
  add(framed: FramedRecords, message: Message): void {
    const value = this.value.decode(message.value!, framed.batch.fieldSet);
    if (isFlaw(value)) return framed.addFlawed(value);
    this.schemas?.add(value.layout);
    const extras = this.#extrasOf(framed.batch.fieldSet)(message);
    if (Array.isArray(extras)) framed.add(value.text, value.layout, extras);
    else framed.addFlawed(extras);
  }

  /** What a reject keeps of a message. */
  content(message: Message, fields: FieldSet): Pick<Origin, "raw" | "layout" | "envelope"> {
    const value = isBinary(valueSettings(this.settings)) ? this.value.decode(message.value!, fields) : undefined;
    const extras = this.settings.format === "kafka" ? this.#extrasOf(fields)(message) : undefined;
    const envelope = packEnvelope({
      ...message,
      extras: extras && !isFlaw(extras) ? extras : undefined,
      decoded: value && !isFlaw(value) ? new TextDecoder().decode(value.text) : undefined,
    });
    return { raw: message.value!, layout: this.#layout, envelope };
  }

  #extrasOf(fields: FieldSet): ExtrasReader {
    let reader = this.#extras.get(fields);
    if (!reader)
      this.#extras.set(fields, (reader = extrasReader(this.settings, this.key, fields, this.schemas !== undefined)));
    return reader;
  }
}
