import { CELL, findEither, HAS_DIGITS, KIND_BITS, repeated, scanDigits, type TokenSink } from "../text/tokens.js";

/**
 * Tokenizes the cells that most files consist of: not empty, on one line, with no doubled quote, and with a delimiter of
 * one byte after them. It leaves every other cell to the tokenizer, whose loop has too many cases to be this quick.
 */
export class QuickCells {
  /** The cell at which the last run stopped. */
  cell = 0;

  constructor(
    readonly delimiter: number,
    readonly quote: number,
    readonly point: number,
    readonly slotStarts: Int32Array,
  ) {}

  /** Reads on from `cell` at `position`, and gives the position of the first cell that it leaves. */
  run({ window: { bytes, view }, tokens, cursor }: TokenSink, position: number, cell: number, lineEnd: number): number {
    const { delimiter, quote, point, slotStarts } = this;
    for (const last = slotStarts.length - 1; cell < last; cell++) {
      const token = slotStarts[cell]! + cursor;
      const quoted = bytes[position] === quote ? 1 : 0;
      const start = position + quoted;
      const closer = quoted === 1 ? quote : delimiter;
      let kind = CELL | HAS_DIGITS;
      let end = bytes[start]! <= 0x39 ? scanDigits(bytes, start, point, tokens, token) : -1;
      if (end < 0 || bytes[end] !== closer) {
        kind = CELL;
        end = findEither(view, start, repeated(closer), repeated(lineEnd));
        if (bytes[end] !== closer || end === start) break;
      }
      if (quoted === 1 && bytes[end + 1] !== delimiter) break;
      tokens[token] = start;
      tokens[token + 1] = ((end - start) << KIND_BITS) | kind;
      position = end + quoted + 1;
    }
    this.cell = cell;
    return position;
  }
}
