import { LIMITS } from "../../contract/limits.js";
import { Dictionary } from "../../engine/columns/dictionary.js";
import type { Memory } from "../../engine/columns/memory.js";
import type { Flaw } from "../batch.js";
import {
  JSON_ESCAPED,
  JSON_NESTED,
  JSON_SCALAR,
  JSON_STRING,
  KIND_BITS,
  NULL,
  SLOT_STRIDE,
  type TokenSink,
} from "../text/tokens.js";
import {
  CLOSE_BRACE,
  COLON,
  COMMA,
  findStringBreak,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  skipNumber,
  skipSpace,
  skipStringRest,
  skipValue,
} from "./syntax.js";

/** Locates the fields of JSON objects. One serves one batch, whose slots it remembers. */
export class ObjectReader {
  /** Keys as they are written, with their quotes. */
  #keys: Dictionary;
  /** By key: where its slot's tokens start, and the key that came after it last time. */
  #slotStarts: number[] = [];
  #followers: number[] = [];

  constructor(memory: Memory) {
    this.#keys = new Dictionary(memory, "always");
    // No key is empty, so this stands for the start of an object.
    this.#learn(this.#keys.addValue(""), 0);
  }

  /** Reads the object at `position`. Gives the position after it, or that of the byte which breaks it, inverted. */
  read(sink: TokenSink, position: number, stop: number): number {
    const { window, tokens, cursor } = sink;
    const { bytes, view } = window;
    const keys = this.#keys;
    const followers = this.#followers;
    if (bytes[position] !== OPEN_BRACE) return ~position;
    position = skipSpace(bytes, position + 1, stop);
    if (bytes[position] === CLOSE_BRACE) return position + 1;

    for (let previous = 0; ;) {
      // Records mostly repeat the order of their keys, and checking a guess is quicker than looking one up.
      let key = followers[previous]!;
      let end = position + keys.lengthOf(key);
      if (key === 0 || end > window.capacity || !keys.holdsAt(key, view, position, end)) {
        end = bytes[position] === QUOTE ? skipStringRest(window, position + 1) : ~position;
        if (end < 0) return end;
        key = followers[previous] = this.#lookUp(sink, position, end);
      }
      previous = key;
      position = bytes[end] === COLON ? end : skipSpace(bytes, end, stop);
      if (bytes[position] !== COLON) return ~position;
      let first = bytes[++position]!;
      if (first <= 0x20) first = bytes[(position = skipSpace(bytes, position, stop))]!;

      const token = this.#slotStarts[key]! + cursor;
      if (first === QUOTE) {
        end = findStringBreak(view, ++position);
        const plain = bytes[end] === QUOTE;
        end = plain ? end + 1 : skipStringRest(window, end);
        tokens[token + 1] = ((end - 1 - position) << KIND_BITS) | (plain ? JSON_STRING : JSON_ESCAPED);
      } else if (first <= 0x39) {
        end = skipNumber(bytes, position);
        tokens[token + 1] = ((end - position) << KIND_BITS) | JSON_SCALAR;
      } else {
        end = skipValue(window, position, stop, 1);
        const kind = first === OPEN_BRACE || first === OPEN_BRACKET ? JSON_NESTED : JSON_SCALAR;
        tokens[token + 1] = first === 0x6e ? NULL : ((end - position) << KIND_BITS) | kind;
      }
      if (end < 0) return end;
      tokens[token] = position;

      position = bytes[end]! > 0x20 ? end : skipSpace(bytes, end, stop);
      if (bytes[position] !== COMMA) return bytes[position] === CLOSE_BRACE ? position + 1 : ~position;
      if (bytes[++position] !== QUOTE) position = skipSpace(bytes, position, stop);
    }
  }

  #lookUp(sink: TokenSink, start: number, end: number): number {
    const key = this.#keys.add(sink.window, start, end);
    if (key === this.#slotStarts.length) this.#learn(key, sink.slotFor(JSON.parse(this.#keys.text(key)) as string));
    return key;
  }

  #learn(key: number, slot: number): void {
    this.#slotStarts[key] = slot * SLOT_STRIDE;
    this.#followers[key] = 0;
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
