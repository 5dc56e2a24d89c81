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

  /** `stop` is a line end that is not white space, or -1. */
  constructor(
    memory: Memory,
    readonly stop: number,
  ) {
    this.#leads = new Leads(memory);
  }

  /** Reads the object at `position`. Gives the position after it, or that of the byte which breaks it, inverted. */
  read(sink: TokenSink, position: number): number {
    const { window, tokens, cursor } = sink;
    const { bytes, view } = window;
    const { stop } = this;
    const leads = this.#leads;
    let { integers, doubles } = leads;

    for (let previous = 0; ;) {
      // Records mostly repeat the order of their keys, and checking a guess is quicker than looking one up.
      let lead = integers[previous * LEAD_STRIDE + FOLLOWER]!;
      const at = lead * LEAD_STRIDE;
      const length = integers[at + LENGTH]!;
      const guessed =
        length >= 8
          ? view.getFloat64(position, true) === doubles[(at + FIRST_BYTES) >> 1] &&
            (length <= 16
              ? view.getFloat64(position + length - 8, true) === doubles[(at + LAST_BYTES) >> 1]
              : leads.isAt(lead, window, position))
          : length > 0 &&
            view.getInt32(position, true) === integers[at + FIRST_BYTES] &&
            view.getInt32(position + length - 4, true) === integers[at + LAST_BYTES];
      if (guessed) position += length;
      else {
        const mark = skipSpace(bytes, position, stop);
        if (previous > 0 && bytes[mark] === CLOSE_BRACE) return mark + 1;
        if (bytes[mark] !== (previous > 0 ? COMMA : OPEN_BRACE)) return ~mark;
        const keyStart = skipSpace(bytes, mark + 1, stop);
        if (bytes[keyStart] !== QUOTE)
          return previous === 0 && bytes[keyStart] === CLOSE_BRACE ? keyStart + 1 : ~keyStart;
        const keyEnd = skipStringRest(window, keyStart + 1);
        if (keyEnd < 0) return keyEnd;
        const colon = skipSpace(bytes, keyEnd, stop);
        if (bytes[colon] !== COLON) return ~colon;
        const valueStart = bytes[colon + 1] === 0x20 ? colon + 2 : colon + 1;
        lead = leads.find(sink, position, valueStart, keyStart, keyEnd);
        ({ integers, doubles } = leads);
        integers[previous * LEAD_STRIDE + FOLLOWER] = lead;
        position = valueStart;
      }
      previous = lead;

      const token = integers[lead * LEAD_STRIDE + SLOT_START]! + cursor;
      let first = bytes[position]!;
      if (first <= 0x20) first = bytes[(position = skipSpace(bytes, position, stop))]!;
      let end: number;
      if (first === QUOTE) {
        end = findStringBreak(view, ++position);
        const plain = bytes[end] === QUOTE;
        end = plain ? end + 1 : skipStringRest(window, end);
        tokens[token + 1] = ((end - 1 - position) << KIND_BITS) | (plain ? JSON_STRING : JSON_ESCAPED);
      } else if (
        first <= 0x39 &&
        (end = scanDigits(bytes, position, 0x2e, tokens, token)) >= 0 &&
        (bytes[end]! | 0x20) !== 0x65
      ) {
        tokens[token + 1] = ((end - position) << KIND_BITS) | JSON_SCALAR | HAS_DIGITS;
      } else {
        end = skipValue(window, position, stop, 1);
        const kind = first === OPEN_BRACE || first === OPEN_BRACKET ? JSON_NESTED : JSON_SCALAR;
        tokens[token + 1] = first === 0x6e ? NULL : ((end - position) << KIND_BITS) | kind;
      }
      if (end < 0) return end;
      tokens[token] = position;
      if (bytes[end] === CLOSE_BRACE) return end + 1;
      position = end;
    }
  }
}

/** Why the record from `start` to `end` is not one JSON object, given the position of the byte that breaks it. */
export function explainBreak(bytes: Buffer, start: number, end: number, at: number, afterObject: boolean): Flaw {
  const flaw = (message: string): Flaw => ({
    code: "MalformedRecord",
    message,
    value: bytes.toString("utf8", at, Math.min(end, at + 24)),
  });
  if (afterObject)
    return flaw("The record goes on after its JSON object, with {value}. Put each object on a line of its own.");
  if (at === start && at < end) return flaw("A record must be a JSON object, but this one starts with {value}.");
  if (at === start) return { code: "MalformedRecord", message: "The record is empty." };
  if (at >= end)
    return { code: "MalformedRecord", message: "The record ends before its JSON object does: it was cut short." };
  if (bytes[at] === OPEN_BRACE || bytes[at] === OPEN_BRACKET) {
    return flaw(`The JSON is broken, or nested more than ${LIMITS.nesting} deep, at {value}.`);
  }
  return flaw("The JSON is broken at {value}.");
}
