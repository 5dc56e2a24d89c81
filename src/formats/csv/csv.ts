import { isUtf8 } from "node:buffer";
import { FileError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { findLineEnd, type Head, type Layout, type Syntax } from "../text/layout.js";
import type { TextBatch } from "../text/text-batch.js";
import { headRows } from "./head-rows.js";
import { CsvTokenizer, type Dialect } from "./tokenizer.js";

export const CSV_SYNTAX: Syntax = {
  inspect(head, settings) {
    const layout: Layout = {
      ...settings,
      delimiter: settings.delimiter ?? ",",
      lineEnd: findLineEnd(head),
      hasHeader: !settings.columns,
    };
    let { start, line } = skipLines(head, layout, settings.skipHeaderRows ?? 0);
    if (!settings.columns) ({ columns: layout.columns, start, line } = readHeader(head, layout, start, line));
    return { layout, start, line, splittable: true, tokenizer: (batch) => tokenizerFor(layout, batch, true) };
  },

  tokenizer: (layout, batch) => tokenizerFor(layout, batch, false),
};

function dialectOf({ delimiter = ",", quote = '"', lineEnd = "\n", nullValues = [] }: Layout): Dialect {
  return { delimiter, quote, lineEnd, nullValues };
}

function tokenizerFor(layout: Layout, batch: TextBatch, wholeFile: boolean): CsvTokenizer {
  const names = batch.fieldSet.matchHeader(layout.columns ?? []);
  if (wholeFile && names.length > 0) batch.fieldSet.requireDeclared(names);
  return new CsvTokenizer(
    dialectOf(layout),
    names.map((name) => batch.slotFor(name)),
  );
}

function skipLines(head: Head, { lineEnd = "\n" }: Layout, count: number): { start: number; line: number } {
  const text = head.bytes.subarray(0, head.length);
  let { start } = head;
  for (let skipped = 0; skipped < count && start < head.length; skipped++) {
    start = text.indexOf(lineEnd, start) + 1 || head.length;
  }
  if (start === head.length && !head.complete)
    throw new FileError("skipHeaderRows reaches beyond the file's first megabyte.");
  return { start, line: count + 1 };
}

function readHeader(
  head: Head,
  layout: Layout,
  start: number,
  line: number,
): { columns: string[]; start: number; line: number } {
  const [header] = headRows(head, { ...dialectOf(layout), nullValues: [] }, start, line);
  if (!header && head.complete) return { columns: [], start: head.length, line };
  if (!header) throw new FileError("The header does not end within the file's first megabyte. Is the file CSV?");
  if (header.cells.length === 0) throw new FileError("A quoted name in the header is not closed.");
  if (header.cells.length > LIMITS.columns) throw new FileError(`The header has more than ${LIMITS.columns} fields.`);
  if (!isUtf8(head.bytes.subarray(start, header.next))) {
    throw new FileError(
      "The header is not in the file's encoding. Set formatSettings.encoding, for example to windows-1252.",
    );
  }
  return {
    columns: distinctNames(header.cells.map((cell) => cell?.trim() ?? "")),
    start: header.next,
    line: header.nextLine,
  };
}

/** Names a blank by its position, and numbers a repeat. Names that differ only in case count as repeats. */
export function distinctNames(names: string[], reserved: string[] = []): string[] {
  const taken = new Set(reserved.map((name) => name.toLowerCase()));
  const given = new Set(names.map((name) => name.toLowerCase()));
  return names.map((name, index) => {
    const base = name || `column_${index + 1}`;
    let candidate = base;
    const isFree = (): boolean =>
      !taken.has(candidate.toLowerCase()) && (candidate === name || !given.has(candidate.toLowerCase()));
    for (let number = 2; !isFree(); number++) candidate = `${base}_${number}`;
    taken.add(candidate.toLowerCase());
    return candidate;
  });
}
