import { visit } from "jsonc-parser";
import type { Schemas } from "tallyhouse/client/client";

type RejectError = Schemas["RejectError"];
type Range = [start: number, end: number];

export interface Piece {
  text: string;
  isMarked: boolean;
}

/** A record cut into pieces, with the fields that failed marked. A field that cannot be found for sure is not. */
export function markFields(raw: string, errors: RejectError[], format?: Schemas["FormatSettings"]): Piece[] {
  const isJson = format?.format !== "csv" && /^\s*\{/.test(raw);
  // A record that could not be parsed has no fields, and may nest too deep for the stack.
  const isParsed = errors.every(({ stage }) => stage !== "parse");
  const ranges = isParsed ? errors.map(isJson ? jsonLocator(raw) : csvLocator(raw, format)) : [];

  const pieces: Piece[] = [];
  let at = 0;
  for (const [start, end] of ranges.filter((range) => range !== undefined).sort(([a], [b]) => a - b)) {
    if (start < at) continue;
    pieces.push({ text: raw.slice(at, start), isMarked: false }, { text: raw.slice(start, end), isMarked: true });
    at = end;
  }
  return [...pieces, { text: raw.slice(at), isMarked: false }].filter(({ text }) => text !== "");
}

/** Finds a top-level property, from its name to the end of its value. Of two with one name, the last counts. */
function jsonLocator(raw: string): (error: RejectError) => Range | undefined {
  const ranges = new Map<string, Range>();
  let current: Range = [0, 0];
  let depth = 0;
  const extend = (offset: number, length: number): void => {
    if (depth > 0) current[1] = offset + length;
  };
  const open = (): void => void depth++;
  const close = (offset: number, length: number): void => (depth--, extend(offset, length));
  visit(raw, {
    onObjectProperty(name, offset, length) {
      if (depth === 1) ranges.set(name, (current = [offset, offset + length]));
    },
    onLiteralValue: (_value, offset, length) => extend(offset, length),
    onObjectBegin: open,
    onArrayBegin: open,
    onObjectEnd: close,
    onArrayEnd: close,
  });
  return ({ fieldName, columnName }) => {
    const name = fieldName ?? columnName;
    return name === undefined ? undefined : ranges.get(name);
  };
}

function csvLocator(raw: string, format: Schemas["FormatSettings"] = {}): (error: RejectError) => Range | undefined {
  const { delimiter = ",", quote = '"' } = format;
  const cells: Range[] = [];
  for (let start = 0; start <= raw.length;) {
    const found = raw.indexOf(delimiter, quote && raw[start] === quote ? afterQuoted(raw, start, quote) : start);
    const end = found < 0 ? raw.length : found;
    cells.push([start, end]);
    start = end + delimiter.length;
  }
  return ({ fieldIndex, value = "" }) => {
    const cell = fieldIndex === undefined ? undefined : cells[fieldIndex];
    // A job's files need not share a delimiter, so the cell has to hold the value.
    const text = cell && raw.slice(...cell).replaceAll(quote + quote, quote);
    return text?.includes(value) ? cell : undefined;
  };
}

function afterQuoted(raw: string, start: number, quote: string): number {
  for (let at = start + 1; at < raw.length; at++) {
    if (raw[at] === quote && raw[++at] !== quote) return at;
  }
  return raw.length;
}
