import { LIMITS } from "../../contract/limits.js";
import type { Bytes } from "../../engine/columns/memory.js";
import type { Flaw } from "../batch.js";
import type { Head } from "../text/layout.js";
import { ESCAPED_CELL, INCOMPLETE, KIND_BITS, KIND_MASK, NULL, SLOT_STRIDE, type TokenSink } from "../text/tokens.js";
import { CsvTokenizer, type Dialect } from "./tokenizer.js";

const SLOTS = Array.from({ length: LIMITS.columns + 1 }, (_, slot) => slot);

export interface HeadRow {
  /** Null where a cell is empty. None if the row's quotes are broken. */
  cells: (string | null)[];
  /** Where the row after it starts, and on which line. */
  next: number;
  nextLine: number;
}

/** The rows of a file's head as a dialect would read them, from `start` on `line`. Blank ones are passed over. */
export function* headRows(head: Head, dialect: Dialect, start: number, line: number): Generator<HeadRow> {
  const tokenizer = new CsvTokenizer(dialect, SLOTS, true);
  const sink = new RowSink(head, head.memory.integers(SLOTS.length * SLOT_STRIDE), line);
  if (head.complete) head.bytes.set([tokenizer.lineEnd, 0], head.length);
  const limit = head.bytes.subarray(0, head.length + Number(head.complete)).lastIndexOf(tokenizer.lineEnd) + 1;
  while (start < limit) {
    sink.found = undefined;
    start = tokenizer.next(sink, start, limit, head.complete);
    if (start === INCOMPLETE) return;
    if (sink.found === undefined) continue;
    const count = sink.found === "sound" ? Math.min(tokenizer.cells, SLOTS.length) : 0;
    const cells = SLOTS.slice(0, count).map((slot) => sink.cell(slot, dialect.quote));
    yield { cells, next: Math.min(start, head.length), nextLine: sink.line };
  }
}

class RowSink implements TokenSink {
  readonly cursor = 0;
  found: "sound" | "broken" | undefined;

  constructor(
    readonly window: Bytes,
    readonly tokens: Int32Array,
    public line: number,
  ) {}

  cell(slot: number, quote: string): string | null {
    const start = this.tokens[slot * SLOT_STRIDE]!;
    const shape = this.tokens[slot * SLOT_STRIDE + 1]!;
    if (shape === NULL) return null;
    const text = this.window.bytes.toString("utf8", start, start + (shape >> KIND_BITS));
    return (shape & KIND_MASK) === ESCAPED_CELL ? text.split(quote + quote).join(quote) : text;
  }

  slotFor(): number {
    return 0;
  }

  endRecord(_start: number, _end: number, flaw?: Flaw): void {
    this.found = flaw ? "broken" : "sound";
  }

  abandonRecord(): void {}
}
