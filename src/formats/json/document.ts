import { FileError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Bytes, Memory } from "../../engine/columns/memory.js";
import { countBytes, INCOMPLETE, LF, type Tokenizer, type TokenSink } from "../text/tokens.js";
import { JsonLines } from "./lines.js";
import { explainBreak, ObjectReader } from "./objects.js";
import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  skipSpace,
  skipValue,
} from "./syntax.js";

/** What a document's reader carries from one batch to the next. */
export interface DocumentState {
  inArray: boolean;
  /** How far the last object that began a line was indented. */
  indent?: number;
}

/** The elements of a top-level array, or objects one after another, laid out over any lines. */
export class JsonDocument implements Tokenizer {
  readonly lineEnd = undefined;
  #objects: ObjectReader;

  constructor(
    readonly memory: Memory,
    readonly state: DocumentState,
  ) {
    this.#objects = new ObjectReader(memory, -1);
  }

  next(sink: TokenSink, start: number, limit: number, final: boolean): number {
    const { bytes } = sink.window;
    const first = skipSpace(bytes, start, -1);
    if (first >= limit && !final && limit - start < 4096) return INCOMPLETE;
    if (first > start) {
      const lineStart = start + bytes.subarray(start, first).lastIndexOf(LF) + 1;
      if (lineStart > start) this.state.indent = first - lineStart;
      return this.#pass(sink, start, first);
    }
    if (bytes[start] === COMMA) return start + 1;
    if (bytes[start] === (this.state.inArray ? CLOSE_BRACKET : OPEN_BRACKET)) {
      this.state.inArray = !this.state.inArray;
      return start + 1;
    }

    const after = this.#objects.read(sink, start);
    if (after >= 0) {
      sink.endRecord(start, after);
      return this.#pass(sink, start, after);
    }
    sink.abandonRecord();
    // A value that breaks at the very end of what has been read may only be incomplete.
    const end = endOfBroken(bytes, start, limit, final || ~after < limit - 8 ? (this.state.indent ?? 0) : undefined);
    if (end === undefined && limit - start > LIMITS.recordBytes) {
      throw new FileError(
        `The JSON value that starts on line ${sink.line} does not end within ${LIMITS.recordBytes / 2 ** 20} MB, the limit for one record. If it wraps the records, load the array inside it.`,
      );
    }
    if (end === undefined && !final) return INCOMPLETE;
    if (end === undefined) this.finish();
    let last = end ?? limit;
    while (last > start + 1 && (bytes[last - 1]! <= 0x20 || bytes[last - 1] === COMMA)) last--;
    sink.endRecord(start, last, explainBreak(bytes, start, last, ~after, false));
    return this.#pass(sink, start, last);
  }

  whole(sink: TokenSink, start: number, end: number): void {
    (this.#lines ??= new JsonLines(this.memory)).whole(sink, start, end);
  }

  finish(): void {
    if (this.state.inArray) throw new FileError("The file ends before its JSON array does: it was cut short.");
  }

  #lines: JsonLines | undefined;

  #pass(sink: TokenSink, start: number, end: number): number {
    sink.line += countBytes(sink.window.bytes, LF, start, end);
    return end;
  }
}

/**
 * Where a broken value ends: where its brackets balance, or else before the next line that opens an object at the given
 * indent, so that a missing brace costs one record. Undefined if that lies beyond `limit`.
 */
function endOfBroken(bytes: Uint8Array, start: number, limit: number, indent?: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let position = start; position < limit; position++) {
    const byte = bytes[position]!;
    if (byte === LF) {
      inString = false;
      const next = position + 1 + (indent ?? limit);
      const opens = next < limit && bytes[next] === OPEN_BRACE && skipSpace(bytes, position + 1, LF) === next;
      if (depth === 0 || opens) return position;
    } else if (inString) {
      if (byte === BACKSLASH && bytes[position + 1] !== LF) position++;
      else inString = byte !== QUOTE;
    } else if (byte === QUOTE) inString = true;
    else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++;
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
      if (depth === 0) return Math.max(position, start + 1);
      if (--depth === 0) return position + 1;
    } else if (byte === COMMA && depth === 0) return position;
  }
  return undefined;
}

/** Whether a file that starts with these bytes is a document rather than lines. A broken first line does not make it one. */
export function isDocument(head: Bytes, start: number, length: number, complete: boolean): boolean {
  const { bytes } = head;
  const first = skipSpace(bytes, start, -1);
  const lineEnd = bytes.subarray(0, length).indexOf(LF, first);
  const second = skipSpace(bytes, first + 1, -1);
  const opensAlone = lineEnd >= 0 && second > lineEnd;

  if (bytes[first] === OPEN_BRACE) {
    if (opensAlone && bytes[second] === QUOTE) return true;
    const end = skipValue(head, first, -1, 0);
    return lineEnd >= 0 && (end < 0 ? !complete && ~end > lineEnd && ~end >= length - 8 : end > lineEnd);
  }
  if (bytes[first] !== OPEN_BRACKET) return false;

  // An array that ends on the first line is a bad record if objects follow it.
  const isWholeFile = (close: number): boolean =>
    close > lineEnd || bytes[skipSpace(bytes, close + 1, -1)] !== OPEN_BRACE;
  if (bytes[second] === CLOSE_BRACKET) return isWholeFile(second);
  if (bytes[second] !== OPEN_BRACE) return opensAlone;
  const arrayEnd = skipValue(head, first, -1, -1);
  if (arrayEnd >= 0) return isWholeFile(arrayEnd - 1);
  const elementEnd = endOfBroken(bytes, second, length);
  if (elementEnd === undefined) return !complete || lineEnd < 0 || opensAlone;
  return bytes[skipSpace(bytes, elementEnd, -1)] !== OPEN_BRACE;
}
