import type { Origin } from "../../rejects/origin.js";
import type { FieldSet } from "../field-set.js";
import type { FormatSettings } from "../format.js";
import type { FramedRecords } from "../text/framed.js";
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
    readonly lenient: boolean = false,
  ) {
    this.#layout = JSON.stringify(settings);
  }

  forSampling(): MessageReader {
    return new MessageReader(this.settings, this.value, this.key, true);
  }

  /** Comes before `add`, which then waits for nothing. Throws `Outage` if a schema registry is away. */
  async learn(messages: () => Message[]): Promise<void> {
    await this.value.learn?.(messages().flatMap(({ value }) => value ?? []));
    await this.key?.learn?.(messages().flatMap(({ key, value }) => (value && key) ?? []));
  }

  /** Adds one record for a message that is no tombstone. */
  add(framed: FramedRecords, message: Message): void {
    const text = this.value.decode(message.value!, framed.batch.fieldSet);
    if (!(text instanceof Uint8Array)) return framed.addFlawed(text);
    const extras = this.#extrasOf(framed.batch.fieldSet)(message);
    if (Array.isArray(extras)) framed.add(text, this.value.layout, extras);
    else framed.addFlawed(extras);
  }

  /** What a reject keeps of a message. */
  content(message: Message, fields: FieldSet): Pick<Origin, "raw" | "layout" | "envelope"> {
    const text = isBinary(valueSettings(this.settings)) ? this.value.decode(message.value!, fields) : undefined;
    const extras = this.settings.format === "kafka" ? this.#extrasOf(fields)(message) : undefined;
    const envelope = packEnvelope({
      ...message,
      extras: extras && !isFlaw(extras) ? extras : undefined,
      decoded: text && !isFlaw(text) ? new TextDecoder().decode(text) : undefined,
    });
    return { raw: message.value!, layout: this.#layout, envelope };
  }

  #extrasOf(fields: FieldSet): ExtrasReader {
    let reader = this.#extras.get(fields);
    if (!reader) this.#extras.set(fields, (reader = extrasReader(this.settings, this.key, fields, this.lenient)));
    return reader;
  }
}
