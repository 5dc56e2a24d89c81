import { LIMITS } from "../../contract/limits.js";
import type { Memory } from "../../engine/columns/memory.js";
import type { Flaw } from "../batch.js";
import {
  HAS_DIGITS,
  JSON_ESCAPED,
  JSON_NESTED,
  JSON_SCALAR,
  JSON_STRING,
  KIND_BITS,
  NULL,
  scanDigits,
  type TokenSink,
} from "../text/tokens.js";
import { FIRST_BYTES, FOLLOWER, LAST_BYTES, LEAD_STRIDE, Leads, LENGTH, SLOT_START } from "./leads.js";
import {
  CLOSE_BRACE,
  COLON,
  COMMA,
  findStringBreak,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  skipSpace,
  skipStringRest,
  skipValue,
} from "./syntax.js";

/** Locates the fields of JSON objects. One serves one batch, whose slots it remembers. */
export class ObjectReader {
  #leads: Leads;
  /** The lead that was read last, and whether its value is yet to be. */
  #lead = 0;
  #atValue = false;

  /** `stop` is a line end that is not white space, or -1. */
  constructor(
    memory: Memory,
    readonly stop: number,
  ) {
    this.#leads = new Leads(memory);
  }

  /** Reads the object at `position`. Gives the position after it, or that of the byte which breaks it, inverted. */
  read(sink: TokenSink, position: number): number {
    const { bytes } = sink.window;
    this.#lead = 0;
    for (;;) {
      position = this.#readExpected(sink, position);
      if (this.#atValue) position = this.#readValue(sink, position);
      else if (bytes[position] === CLOSE_BRACE && this.#lead > 0) return position + 1;
      else {
        const mark = skipSpace(bytes, position, this.stop);
        const opens = this.#lead === 0;
        if (bytes[mark] !== (opens ? OPEN_BRACE : COMMA))
          return bytes[mark] === CLOSE_BRACE && !opens ? mark + 1 : ~mark;
        const keyStart = skipSpace(bytes, mark + 1, this.stop);
        if (bytes[keyStart] !== QUOTE) return opens && bytes[keyStart] === CLOSE_BRACE ? keyStart + 1 : ~keyStart;
        position = this.#readLead(sink, position, keyStart);
        if (position >= 0) position = this.#readValue(sink, position);
      }
      if (position < 0) return position;
    }
  }

  /**
   * Records mostly repeat the order of their keys, and checking a guess is quicker than looking one up. This reads on
   * for as long as each lead is the one that came next last time, and each value a short number or a plain string.
   */
  #readExpected({ window, tokens, cursor }: TokenSink, position: number): number {
    const { bytes, view } = window;
    const { integers, doubles } = this.#leads;
    let lead = this.#lead;
    let atValue = false;
    for (;;) {
      const next = integers[lead * LEAD_STRIDE + FOLLOWER]!;
      const at = next * LEAD_STRIDE;
      const length = integers[at + LENGTH]!;
      if (length >= 8) {
        if (view.getFloat64(position, true) !== doubles[(at + FIRST_BYTES) >> 1]) break;
        if (
          length > 16
            ? !this.#leads.isAt(next, window, position)
            : view.getFloat64(position + length - 8, true) !== doubles[(at + LAST_BYTES) >> 1]
        )
          break;
      } else if (
        length === 0 ||
        view.getInt32(position, true) !== integers[at + FIRST_BYTES] ||
        view.getInt32(position + length - 4, true) !== integers[at + LAST_BYTES]
      )
        break;
      lead = next;
      position += length;

      const token = integers[at + SLOT_START]! + cursor;
      if (bytes[position] === QUOTE) {
        const end = findStringBreak(view, position + 1);
        if ((atValue = bytes[end] !== QUOTE)) break;
        tokens[token] = position + 1;
        tokens[token + 1] = ((end - position - 1) << KIND_BITS) | JSON_STRING;
        position = end + 1;
      } else {
        const end = scanDigits(bytes, position, 0x2e, tokens, token);
        if ((atValue = end < 0 || (bytes[end]! | 0x20) === 0x65)) break;
        tokens[token] = position;
        tokens[token + 1] = ((end - position) << KIND_BITS) | JSON_SCALAR | HAS_DIGITS;
        position = end;
      }
    }
    this.#lead = lead;
    this.#atValue = atValue;
    return position;
  }

  /** Gives the position of the value. */
  #readLead(sink: TokenSink, start: number, keyStart: number): number {
    const { bytes } = sink.window;
    const keyEnd = skipStringRest(sink.window, keyStart + 1);
    if (keyEnd < 0) return keyEnd;
    const colon = skipSpace(bytes, keyEnd, this.stop);
    if (bytes[colon] !== COLON) return ~colon;
    const end = bytes[colon + 1] === 0x20 ? colon + 2 : colon + 1;
    const lead = this.#leads.find(sink, start, end, keyStart, keyEnd);
    this.#leads.integers[this.#lead * LEAD_STRIDE + FOLLOWER] = lead;
    this.#lead = lead;
    return end;
  }

  #readValue({ window, tokens, cursor }: TokenSink, position: number): number {
    const { bytes } = window;
    const token = this.#leads.integers[this.#lead * LEAD_STRIDE + SLOT_START]! + cursor;
    if (bytes[position]! <= 0x20) position = skipSpace(bytes, position, this.stop);
    const first = bytes[position]!;
    if (first === QUOTE) {
      const mark = findStringBreak(window.view, position + 1);
      const end = bytes[mark] === QUOTE ? mark + 1 : skipStringRest(window, mark);
      tokens[token] = position + 1;
      tokens[token + 1] = ((end - position - 2) << KIND_BITS) | (bytes[mark] === QUOTE ? JSON_STRING : JSON_ESCAPED);
      return end;
    }
    const end = skipValue(window, position, this.stop, 1);
    const kind = first === OPEN_BRACE || first === OPEN_BRACKET ? JSON_NESTED : JSON_SCALAR;
    tokens[token] = position;
    tokens[token + 1] = first === 0x6e ? NULL : ((end - position) << KIND_BITS) | kind;
    return end;
  }
}

const CUT_SHORT: Flaw = {
  code: "MalformedRecord",
  message: "The record ends before its JSON object does: it was cut short.",
};

/** Why the record from `start` to `end` is not one JSON object, given the position of the byte that breaks it. */
export function explainBreak(bytes: Buffer, start: number, end: number, at: number, afterObject: boolean): Flaw {
  if (at >= end && at > start) return CUT_SHORT;
  const flaw = (message: string): Flaw => ({
    code: "MalformedRecord",
    message,
    value: bytes.toString("utf8", at, Math.min(end, at + 24)),
  });
  if (afterObject)
    return flaw("The record goes on after its JSON object, with {value}. Put each object on a line of its own.");
  if (at === start && at < end) return flaw("A record must be a JSON object, but this one starts with {value}.");
  if (at === start) return { code: "MalformedRecord", message: "The record is empty." };
  if (bytes[at] === OPEN_BRACE || bytes[at] === OPEN_BRACKET) {
    return flaw(`The JSON is broken, or nested more than ${LIMITS.nesting} deep, at {value}.`);
  }
  return flaw("The JSON is broken at {value}.");
}
