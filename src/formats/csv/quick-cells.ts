import {
  CELL,
  CR,
  findEither,
  HAS_DIGITS,
  KIND_BITS,
  NULL,
  repeated,
  scanDigits,
  type TokenSink,
} from "../text/tokens.js";

/**
 * Tokenizes the cells that most files consist of: on one line, with no doubled quote, and with a delimiter of one byte
 * between them. It leaves every other cell to the tokenizer, whose loop has too many cases to be this quick.
 */
export class QuickCells {
  /** How many whole records the last run read, and the cell at which it stopped. */
  records = 0;
  cell = 0;

  constructor(
    readonly delimiter: number,
    readonly quote: number,
    readonly point: number,
    readonly slotStarts: Int32Array,
  ) {}

  /**
   * Reads on from `cell` at `position`, and gives the position of the first cell that it leaves. It reads to the end of
   * `most` records at most, and begins none from `stop` on.
   */
  run(sink: TokenSink, position: number, cell: number, lineEnd: number, stop: number, most: number): number {
    const { slotStarts } = this;
    const delimiter = this.delimiter | 0;
    const quote = this.quote | 0;
    const point = this.point | 0;
    const { window, tokens, lineEnds } = sink;
    const { view } = window;
    const last = (slotStarts.length - 1) | 0;
    let cursor = sink.cursor | 0;
    position |= 0;
    cell |= 0;
    lineEnd |= 0;
    let records = 0;
    for (let recordStart = position; ;) {
      const token = (slotStarts[cell]! + cursor) | 0;
      const follower = cell < last ? delimiter : lineEnd;
      const quoted = view.getUint8(position) === quote;
      const start = quoted ? (position + 1) | 0 : position;
      const closer = quoted ? quote : delimiter;
      let kind = CELL | HAS_DIGITS;
      let end = scanDigits(view, start, point, tokens, token);
      if (end < 0 || view.getUint8(end) !== (quoted ? quote : follower)) {
        kind = CELL;
        end = findEither(view, start, repeated(closer), repeated(lineEnd));
        if (view.getUint8(end) !== (quoted ? quote : follower)) break;
        if (!quoted && end === start) kind = NULL;
      }
      let after = quoted ? (end + 1) | 0 : end;
      if (cell === last) {
        if (quoted && view.getUint8(after) === CR && lineEnd !== CR) after++;
        else if (!quoted && end > start && view.getUint8(end - 1) === CR && --end === start) kind = NULL;
        // A record of delimiters alone is a blank.
        if (records === most || view.getUint8(after) !== lineEnd || after - recordStart <= last + 1) break;
      } else if (quoted && view.getUint8(after) !== delimiter) break;
      tokens[token] = start;
      tokens[(token + 1) | 0] = ((end - start) << KIND_BITS) | kind;
      position = (after + 1) | 0;
      if (cell++ < last) continue;

      lineEnds[records++] = after;
      cell = 0;
      cursor += 2;
      recordStart = position;
      if (records === most || position >= stop) break;
    }
    this.records = records;
    this.cell = cell;
    return position;
  }
}
