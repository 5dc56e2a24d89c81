import { LIMITS } from "../../contract/limits.js";
import type { Flaw } from "../batch.js";
import type { FieldSet } from "../field-set.js";
import type { Layout } from "./layout.js";
import { syntaxOf } from "./syntaxes.js";
import { BATCH_BYTES, TextBatch, type TextSpan } from "./text-batch.js";
import { CELL, KIND_BITS, MESSAGE_END, SLOT_STRIDE, TOO_LARGE, type Tokenizer } from "./tokens.js";

/** Makes a batch of records that arrive one by one, as messages and rejects do. */
export class FramedRecords {
  readonly batch: TextBatch;
  #layout: Layout | undefined;
  #tokenizer: Tokenizer | undefined;
  #tokenizers = new Map<Layout, Tokenizer>();

  constructor(fields: FieldSet, maxRecords?: number) {
    this.batch = new TextBatch(fields, maxRecords);
  }

  /**
   * Adds one record of UTF-8 text, unless the batch is `full`. Records that are read alike must share one `layout`
   * object. `extras` are fields from outside the text, such as a message's key; the text's own take their place.
   */
  add(text: Uint8Array, layout: Layout, extras: [name: string, value: string][] = []): void {
    const { batch } = this;
    const { bytes } = batch.window;
    const size = extras.reduce((sum, [, value]) => sum + Buffer.byteLength(value), text.length);
    if (size > LIMITS.recordBytes) return this.addFlawed(TOO_LARGE);
    if (layout !== this.#layout) this.#use(layout);
    for (const [name, value] of extras) {
      const length = bytes.write(value, batch.used);
      batch.tokens.set([batch.used, (length << KIND_BITS) | CELL], batch.slotFor(name) * SLOT_STRIDE + batch.cursor);
      batch.used += length;
    }
    const start = batch.used;
    const end = (batch.used += text.length);
    bytes.set(text, start);
    bytes[end] = MESSAGE_END[0];
    bytes[end + 1] = MESSAGE_END[1];
    this.#tokenizer!.whole(batch, start, end);
    batch.full ||= end >= BATCH_BYTES;
  }

  /** Adds a record that could not even be made into text. */
  addFlawed(flaw: Flaw): void {
    this.batch.endRecord(this.batch.used, this.batch.used, flaw);
  }

  /** The spans must cover the records, in order. */
  finish(spans: Omit<TextSpan, "layout">[]): TextBatch {
    this.batch.endBlock();
    for (const span of spans) this.batch.spans.push({ ...span, layout: this.#layout ?? {} });
    return this.batch;
  }

  #use(layout: Layout): void {
    const { batch } = this;
    const spellings = ["decimalSeparator", "thousandsSeparator", "listDelimiter", "types"] as const;
    if (spellings.some((key) => layout[key] !== batch.spelling[key])) batch.endBlock();
    batch.spelling = this.#layout = layout;
    this.#tokenizer = this.#tokenizers.get(layout) ?? syntaxOf(layout).tokenizer(layout, batch);
    this.#tokenizers.set(layout, this.#tokenizer);
  }
}
