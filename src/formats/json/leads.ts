import { Dictionary } from "../../engine/columns/dictionary.js";
import type { Bytes, Memory } from "../../engine/columns/memory.js";
import { SLOT_STRIDE, type TokenSink } from "../text/tokens.js";
import { findStringBreak } from "./syntax.js";

/** What is known of each lead, at these offsets from it in `view`. */
export const LENGTH = 0;
/** The lead that came after it last time. Lead 0 is no lead: it stands for the start of an object. */
export const FOLLOWER = 4;
/** Where the tokens of its key's slot start. */
export const SLOT_START = 8;
/** Its first and last eight bytes, to be compared as doubles; or four, if it is shorter than that. */
export const FIRST_BYTES = 16;
export const LAST_BYTES = 24;
const LEAD_BITS = 5;
const GLANCE_BITS = 10;

/** The leads that a batch has, each known by its place in `view`. A lead is the text before a value: `, "price": `. */
export class Leads {
  view = new DataView(new ArrayBuffer(64 << LEAD_BITS));
  #texts: Dictionary;
  #byGlance: Int32Array;

  constructor(memory: Memory) {
    this.#texts = new Dictionary(memory, "always");
    this.#texts.addValue("");
    this.#byGlance = new Int32Array(1 << GLANCE_BITS);
  }

  isAt(lead: number, window: Bytes, position: number): boolean {
    const end = position + this.view.getInt32(lead + LENGTH, true);
    return end <= window.capacity && this.#texts.holdsAt(lead >> LEAD_BITS, window.view, position, end);
  }

  /** The lead that is likeliest to stand at `position`, or 0. It has yet to be checked. */
  guess(view: DataView, position: number): number {
    return this.#byGlance[glance(view, position)]!;
  }

  /** The lead from `start` to `end` of the window, in which the key, with its quotes, lies from `keyStart` to `keyEnd`. */
  find(sink: TokenSink, start: number, end: number, keyStart: number, keyEnd: number): number {
    const known = this.#texts.count << LEAD_BITS;
    const lead = this.#texts.add(sink.window, start, end) << LEAD_BITS;
    this.#byGlance[glance(sink.window.view, start)] = lead;
    if (lead < known) return lead;

    const { bytes } = sink.window;
    if (lead === this.view.byteLength) this.#grow();
    const slot = sink.slotFor(JSON.parse(bytes.toString("utf8", keyStart, keyEnd)) as string);
    this.view.setInt32(lead + LENGTH, end - start, true);
    this.view.setInt32(lead + SLOT_START, slot * SLOT_STRIDE, true);
    const width = end - start >= 8 ? 8 : 4;
    const table = new Uint8Array(this.view.buffer);
    bytes.copy(table, lead + FIRST_BYTES, start, start + width);
    bytes.copy(table, lead + LAST_BYTES, end - width, end);
    return lead;
  }

  #grow(): void {
    const grown = new Uint8Array(this.view.byteLength * 2);
    grown.set(new Uint8Array(this.view.buffer));
    this.view = new DataView(grown.buffer);
  }
}

/** A hash of how a lead starts and how its key ends. Where there is no lead, any number will do. */
function glance(view: DataView, position: number): number {
  const first = view.getInt32(position, true);
  if ((first & 0xff00) !== 0x2200 && (first & 0xffff00) !== 0x222000) return 0;
  const keyEnd = findStringBreak(view, (position + ((first & 0xff00) === 0x2200 ? 2 : 3)) | 0);
  const last = view.getInt32(Math.max(position, (keyEnd - 4) | 0), true);
  return Math.imul(Math.imul(first, 0x85ebca6b) ^ last ^ (keyEnd - position), 0x9e3779b1) >>> (32 - GLANCE_BITS);
}
