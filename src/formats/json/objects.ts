import { LIMITS } from "../../contract/limits.js";
import type { Memory } from "../../engine/columns/memory.js";
import type { Flaw } from "../batch.js";
import {
  CR,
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
import { FIRST_BYTES, FOLLOWER, LAST_BYTES, Leads, LENGTH, SLOT_START } from "./leads.js";
import {
  CLOSE_BRACE,
  COLON,
  COMMA,
  findStringBreak,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  skipLiteral,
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
  #lines = 0;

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
      position = this.#readExpected(sink, position, 0, 0);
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

  /** As `Tokenizer.run`, for lines that are each an object and nothing else. */
  readLines(sink: TokenSink, position: number, stop: number, most: number): number {
    this.#lead = 0;
    this.#readExpected(sink, position, stop, most);
    return this.#lines;
  }

  /**
   * Records mostly repeat the order of their keys, and checking a guess is quicker than looking one up. This reads on
   * for as long as each lead is the one that came next last time or is guessed at a glance, and each value is a short
   * number, a literal or a plain string. It goes past the ends of `most` lines at most, and begins none from `stop` on.
   */
  #readExpected({ window, tokens, cursor, lineEnds }: TokenSink, position: number, stop: number, most: number): number {
    const { view } = window;
    const leads = this.#leads.view;
    let lead = this.#lead | 0;
    position |= 0;
    cursor |= 0;
    let atValue = false;
    let lines = 0;
    for (;;) {
      const next = leads.getInt32((lead + FOLLOWER) | 0, true);
      const length = leads.getInt32((next + LENGTH) | 0, true);
      const after = (position + length) | 0;
      let expected: boolean;
      if (length >= 8) {
        expected =
          view.getFloat64(position, true) === leads.getFloat64((next + FIRST_BYTES) | 0, true) &&
          (length > 16
            ? this.#leads.isAt(next, window, position)
            : view.getFloat64((after - 8) | 0, true) === leads.getFloat64((next + LAST_BYTES) | 0, true));
      } else {
        expected =
          length > 0 &&
          view.getInt32(position, true) === leads.getInt32((next + FIRST_BYTES) | 0, true) &&
          view.getInt32((after - 4) | 0, true) === leads.getInt32((next + LAST_BYTES) | 0, true);
      }
      if (!expected) {
        const mark = view.getUint8(position);
        if (mark === (lead === 0 ? OPEN_BRACE : COMMA)) {
          const other = this.#leads.guess(view, position);
          if (other === next) break;
          leads.setInt32((lead + FOLLOWER) | 0, other, true);
          continue;
        }
        if (mark !== CLOSE_BRACE || lines === most || lead === 0) break;
        if (view.getUint8(++position) === CR && this.stop !== CR) position++;
        if (view.getUint8(position) !== this.stop) break;
        lineEnds[lines++] = position++;
        if (lines === most || position >= stop) break;
        lead = 0;
        cursor += 2;
        continue;
      }
      lead = next;
      position = after;

      const token = (leads.getInt32((next + SLOT_START) | 0, true) + cursor) | 0;
      const first = view.getUint8(position);
      if (first === QUOTE) {
        const start = (position + 1) | 0;
        const end = findStringBreak(view, start);
        if ((atValue = view.getUint8(end) !== QUOTE)) break;
        tokens[token] = start;
        tokens[(token + 1) | 0] = ((end - start) << KIND_BITS) | JSON_STRING;
        position = (end + 1) | 0;
      } else if (first <= 0x39) {
        const end = scanDigits(view, position, 0x2e, tokens, token);
        if ((atValue = end < 0 || (view.getUint8(end) | 0x20) === 0x65)) break;
        tokens[token] = position;
        tokens[(token + 1) | 0] = ((end - position) << KIND_BITS) | JSON_SCALAR | HAS_DIGITS;
        position = end;
      } else {
        const end = skipLiteral(view, position);
        if ((atValue = end < 0)) break;
        tokens[token] = position;
        tokens[(token + 1) | 0] = first === 0x6e ? NULL : ((end - position) << KIND_BITS) | JSON_SCALAR;
        position = end;
      }
    }
    this.#lead = lead;
    this.#atValue = atValue;
    this.#lines = lines;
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
    this.#leads.view.setInt32(this.#lead + FOLLOWER, lead, true);
    this.#lead = lead;
    return end;
  }

  #readValue({ window, tokens, cursor }: TokenSink, position: number): number {
    const { bytes } = window;
    const token = this.#leads.view.getInt32(this.#lead + SLOT_START, true) + cursor;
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
