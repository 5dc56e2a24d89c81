import { Dictionary } from "../../engine/columns/dictionary.js";
import type { Bytes, Memory } from "../../engine/columns/memory.js";
import { SLOT_STRIDE, type TokenSink } from "../text/tokens.js";

/** What is known of each lead, at these offsets in `integers`. */
export const LENGTH = 0;
/** The lead that came after it last time. Lead 0 is no lead: it stands for the start of an object. */
export const FOLLOWER = 1;
/** Where the tokens of its key's slot start. */
export const SLOT_START = 2;
/** Its first and last eight bytes, to be compared as doubles; or four, if it is shorter than that. */
export const FIRST_BYTES = 4;
export const LAST_BYTES = 6;
export const LEAD_STRIDE = 8;

/** Numbers the leads that a batch has. A lead is the text before a value, as it is written: `, "price": `. */
export class Leads {
  integers = new Int32Array(64 * LEAD_STRIDE);
  doubles = new Float64Array(this.integers.buffer);
  #texts: Dictionary;

  constructor(memory: Memory) {
    this.#texts = new Dictionary(memory, "always");
    this.#texts.addValue("");
  }

  isAt(lead: number, window: Bytes, position: number): boolean {
    const end = position + this.integers[lead * LEAD_STRIDE + LENGTH]!;
    return end <= window.capacity && this.#texts.holdsAt(lead, window.view, position, end);
  }

  /** The lead from `start` to `end` of the window, in which the key, with its quotes, lies from `keyStart` to `keyEnd`. */
  find(sink: TokenSink, start: number, end: number, keyStart: number, keyEnd: number): number {
    const known = this.#texts.count;
    const lead = this.#texts.add(sink.window, start, end);
    if (lead < known) return lead;

    const { bytes } = sink.window;
    const at = lead * LEAD_STRIDE;
    if (at === this.integers.length) this.#grow();
    this.integers[at + LENGTH] = end - start;
    this.integers[at + SLOT_START] =
      sink.slotFor(JSON.parse(bytes.toString("utf8", keyStart, keyEnd)) as string) * SLOT_STRIDE;
    const width = end - start >= 8 ? 8 : 4;
    const table = new Uint8Array(this.integers.buffer);
    bytes.copy(table, (at + FIRST_BYTES) * 4, start, start + width);
    bytes.copy(table, (at + LAST_BYTES) * 4, end - width, end);
    return lead;
  }

  #grow(): void {
    const old = this.integers;
    (this.integers = new Int32Array(old.length * 2)).set(old);
    this.doubles = new Float64Array(this.integers.buffer);
  }
}
