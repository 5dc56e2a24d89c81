import { isUtf8 } from "node:buffer";
import { FileError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { FormatSettings } from "../format.js";
import { findLineEnd, type Head, type Layout, type Syntax } from "../text/layout.js";
import type { TextBatch } from "../text/text-batch.js";
import { dialectOf, headRows, type Position } from "./head-rows.js";
import { distinctNames } from "./names.js";
import { guessNumberMarks } from "./number-marks.js";
import { guessRecordStart } from "./record-start.js";
import { remarksOn } from "./remarks.js";
import { guessStructure, type Structure } from "./structure.js";
import { CsvTokenizer } from "./tokenizer.js";

/** Excel's way to name the delimiter. */
const SEP_LINE = /^"?sep=([^\r\n"])"?\1*[\r\n]/i;
const JSON_START = /^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:/;

/** Every guess rests on the file's head and the stated settings alone, so all splits of a file make the same ones. */
export const CSV_SYNTAX: Syntax = {
  inspect(head, settings) {
    const opening = head.bytes.toString("utf8", head.start, Math.min(head.length, head.start + 256));
    if (!settings.columns && JSON_START.test(opening)) {
      throw new FileError('The file is JSON, not CSV. Name it *.json, or set formatSettings.format to "nd-json".');
    }
    const named = SEP_LINE.exec(opening)?.[1];
    const given: Layout = { ...settings, delimiter: settings.delimiter ?? named, lineEnd: findLineEnd(head) };
    const top = skipLines(head, given, settings.skipHeaderRows ?? (named ? 1 : 0));
    const structure = guessStructure(head, given, top);
    const start = structure.header?.next ?? structure.title.at(-1)?.next ?? top;

    const layout = layoutOf(head, structure, top, settings);
    const { marks, doubt } = guessNumberMarks(head, layout, headRows(head, layout, start));
    Object.assign(layout, marks);
    const remarks = [...remarksOn(head, structure, settings, top), ...(doubt ? [doubt] : [])];
    // Where no cell is seen to span lines, a quote that ends a cell is likelier to be inches, as in 12".
    const guessStart = structure.records.some(({ line, next }) => next.line > line + 1)
      ? (text: Buffer): number => guessRecordStart(text, dialectOf(layout))
      : undefined;
    return {
      layout,
      ...start,
      remarks,
      splittable: true,
      guessStart,
      tokenizer: (batch) => tokenizerFor(layout, batch, true),
    };
  },

  tokenizer: (layout, batch) => tokenizerFor(layout, batch, false),
};

function tokenizerFor(layout: Layout, batch: TextBatch, wholeFile: boolean): CsvTokenizer {
  const names = batch.fieldSet.matchHeader(layout.columns ?? []);
  if (wholeFile && names.length > 0) batch.fieldSet.requireDeclared(names);
  return new CsvTokenizer(
    dialectOf(layout),
    Int32Array.from(names, (name) => batch.slotFor(name)),
  );
}

function skipLines(head: Head, { lineEnd = "\n" }: Layout, count: number): Position {
  const text = head.bytes.subarray(0, head.length);
  let { start } = head;
  for (let skipped = 0; skipped < count && start < head.length; skipped++) {
    start = text.indexOf(lineEnd, start) + 1 || head.length;
  }
  if (start === head.length && !head.complete)
    throw new FileError("skipHeaderRows reaches beyond the file's first megabyte.");
  return { start, line: count + 1 };
}

/** Only a guess that departs from the default becomes a setting. */
function layoutOf(head: Head, structure: Structure, top: Position, stated: FormatSettings): Layout {
  const { layout, title, header, records, trailingDelimiters } = structure;
  const skipHeaderRows = (title.at(-1)?.next ?? top).line - 1;
  return {
    ...layout,
    ...(skipHeaderRows > 0 && { skipHeaderRows }),
    ...(trailingDelimiters > 0 && { trailingDelimiters }),
    ...((header ?? records[0]) && { hasHeader: header !== undefined }),
    columns: stated.columns ?? readNames(head, structure, title.at(-1)?.next ?? top),
  };
}

function readNames(head: Head, { header, records, width }: Structure, { start }: Position): string[] {
  if (!header && records.length === 0 && !head.complete) {
    throw new FileError("The first line does not end within the file's first megabyte. Is the file CSV?");
  }
  if (header?.cells.length === 0) throw new FileError("A quoted name in the header is not closed.");
  if (width > LIMITS.columns) throw new FileError(`The file has more than ${LIMITS.columns} fields.`);
  if (header && !isUtf8(head.bytes.subarray(start, header.next.start))) {
    throw new FileError(
      "The header is not in the file's encoding. Set formatSettings.encoding, for example to windows-1252.",
    );
  }
  return distinctNames(Array.from({ length: width }, (_, index) => header?.cells[index] ?? ""));
}
