import { LIMITS } from "../../contract/limits.js";
import { Memory, type Bytes } from "../../engine/columns/memory.js";
import type { Flaw } from "../batch.js";
import type { Head, Layout } from "../text/layout.js";
import { ESCAPED_CELL, INCOMPLETE, KIND_BITS, KIND_MASK, SLOT_STRIDE, type TokenSink } from "../text/tokens.js";
import { CsvTokenizer, type Dialect } from "./tokenizer.js";

const SLOTS = Int32Array.from({ length: LIMITS.columns + 1 }, (_, slot) => slot);

/** A byte of the head, and the line that it starts. */
export interface Position {
  start: number;
  line: number;
}

export interface HeadRow {
  /** Without the spaces around them. None if the row's quotes are broken. */
  cells: string[];
  /** The line on which it starts. */
  line: number;
  next: Position;
}

export function dialectOf(layout: Layout): Dialect {
  const { delimiter = ",", quote = '"', lineEnd = "\n", nullValues = [], trailingDelimiters = 0 } = layout;
  const trim = !!layout.trim && !delimiter.includes(" ");
  return {
    delimiter,
    quote,
    lineEnd,
    nullValues,
    decimalSeparator: layout.decimalSeparator ?? ".",
    trailingDelimiters,
    trim,
  };
}

/** The rows of a file's head as a layout would read them. Blank ones are passed over. */
export function* headRows(head: Head, layout: Layout, { start, line }: Position): Generator<HeadRow> {
  const dialect = { ...dialectOf(layout), nullValues: [] };
  const tokenizer = new CsvTokenizer(dialect, SLOTS, true);
  const memory = new Memory();
  // A window of the same shape as a batch's keeps the tokenizer's reads of it quick.
  const sink = new RowSink(
    { bytes: head.bytes, view: head.view, capacity: head.capacity },
    memory.integers(SLOTS.length * SLOT_STRIDE),
    line,
  );
  if (head.complete) head.bytes.set([tokenizer.lineEnd, 0], head.length);
  const limit = head.bytes.subarray(0, head.length + Number(head.complete)).lastIndexOf(tokenizer.lineEnd) + 1;
  try {
    while (start < limit) {
      [sink.found, line] = [undefined, sink.line];
      start = tokenizer.next(sink, start, limit, head.complete);
      if (start === INCOMPLETE) return;
      if (sink.found === undefined) continue;
      const count = sink.found === "sound" ? Math.min(tokenizer.cells, SLOTS.length) : 0;
      const cells: string[] = [];
      for (let slot = 0; slot < count; slot++) cells.push(sink.cell(slot, dialect.quote).trim());
      yield { cells, line, next: { start: Math.min(start, head.length), line: sink.line } };
    }
  } finally {
    memory.release();
  }
}

export function firstRows(rows: Iterable<HeadRow>, count: number): HeadRow[] {
  const first: HeadRow[] = [];
  for (const row of rows) if (first.push(row) === count) break;
  return first;
}

class RowSink implements TokenSink {
  readonly cursor = 0;
  readonly lineEnds = new Int32Array(0);
  found: "sound" | "broken" | undefined;
  /** The record's text, where it has a character for each byte. Cutting cells from it is quicker than decoding each. */
  #ascii: string | undefined;
  #start = 0;

  constructor(
    readonly window: Bytes,
    readonly tokens: Int32Array,
    public line: number,
  ) {}

  cell(slot: number, quote: string): string {
    const start = this.tokens[slot * SLOT_STRIDE]!;
    const shape = this.tokens[slot * SLOT_STRIDE + 1]!;
    const end = start + (shape >> KIND_BITS);
    const text =
      this.#ascii?.slice(start - this.#start, end - this.#start) ?? this.window.bytes.toString("utf8", start, end);
    return (shape & KIND_MASK) === ESCAPED_CELL ? text.split(quote + quote).join(quote) : text;
  }

  slotFor(): number {
    return 0;
  }

  endRecord(start: number, end: number, flaw?: Flaw): void {
    const text = this.window.bytes.toString("utf8", start, end);
    this.#ascii = text.length === end - start ? text : undefined;
    this.#start = start;
    this.found = flaw ? "broken" : "sound";
  }

  abandonRecord(): void {}
}
