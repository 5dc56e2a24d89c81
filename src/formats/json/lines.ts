import type { Memory } from "../../engine/columns/memory.js";
import { CR, LF, skipByteOrderMark, type Tokenizer, type TokenSink } from "../text/tokens.js";
import { explainBreak, ObjectReader } from "./objects.js";
import { OPEN_BRACE, skipSpace } from "./syntax.js";

/** One JSON object a line. */
export class JsonLines implements Tokenizer {
  #objects: ObjectReader;
  #messages: ObjectReader;

  constructor(
    memory: Memory,
    readonly lineEnd: number = LF,
  ) {
    this.#objects = new ObjectReader(memory, lineEnd);
    this.#messages = new ObjectReader(memory, -1);
  }

  next(sink: TokenSink, start: number): number {
    const { bytes } = sink.window;
    const { lineEnd } = this;
    // Files that were joined end to end carry a byte order mark at each seam.
    const first = bytes[start] === OPEN_BRACE ? start : skipSpace(bytes, skipByteOrderMark(bytes, start), lineEnd);
    let last = first;
    if (bytes[first] !== lineEnd) {
      const after = this.#objects.read(sink, first);
      const stop = after < 0 ? ~after : bytes[after] === lineEnd ? after : skipSpace(bytes, after, lineEnd);
      const sound = after >= 0 && bytes[stop] === lineEnd;
      last = sound ? stop : bytes.indexOf(lineEnd, stop);
      const end = bytes[last - 1] === CR ? last - 1 : last;
      sink.endRecord(start, end, sound ? undefined : explainBreak(bytes, first, end, stop, after >= 0));
    }
    sink.line++;
    return last + 1;
  }

  run(sink: TokenSink, start: number, stop: number, most: number): number {
    return this.#objects.readLines(sink, start, stop, most);
  }

  whole(sink: TokenSink, start: number, end: number): void {
    const { bytes } = sink.window;
    const first = skipSpace(bytes, skipByteOrderMark(bytes, start), -1);
    const after = this.#messages.read(sink, first);
    const stop = after < 0 ? ~after : skipSpace(bytes, after, -1);
    sink.endRecord(
      start,
      end,
      after >= 0 && stop === end ? undefined : explainBreak(bytes, first, end, stop, after >= 0),
    );
  }
}
