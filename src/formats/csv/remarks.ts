import type { FormatSettings } from "../format.js";
import type { Head } from "../text/layout.js";
import type { Position } from "./head-rows.js";
import type { Structure } from "./structure.js";

const TOTALS_LINE = /[\r\n][",;|\t ]*(grand |sub)?(totals?|sum)[ :"]*[,;|\t][^\r\n]*\s*$/i;
const OTHER_DELIMITERS = [" ", ":", "^", "~", "\u0001", "\u001f"];

/** What the log must say about a structure, since a wrong guess there would cost a record or make one up. */
export function remarksOn(head: Head, structure: Structure, stated: FormatSettings, top: Position): string[] {
  const { title, header, doubtful, records } = structure;
  const remarks: string[] = [];
  if (title.length > 0) {
    const [first, last] = [title[0]!.line, title.at(-1)!.next.line - 1];
    const lines = first === last ? `Line ${first} was` : `Lines ${first} to ${last} were`;
    remarks.push(
      `${lines} skipped as a title above the header. To skip other lines or none, set formatSettings.skipHeaderRows (without the title, ${top.line - 1}).`,
    );
  }
  if (doubtful) {
    remarks.push(
      `Line ${header!.line} was read as the header, though it may not be one. If it is a record, set formatSettings.hasHeader to false; if a title, set formatSettings.skipHeaderRows.`,
    );
  }
  if (!header && records.length > 0 && !stated.columns && stated.hasHeader === undefined) {
    remarks.push(
      "The file seems to have no header, so its first line is a record and its fields are column_1 and so on. Name them in formatSettings.columns, or set formatSettings.hasHeader to true.",
    );
  }
  const other = stated.delimiter === undefined ? otherDelimiter(structure) : undefined;
  if (other) {
    remarks.push(
      `Each line was read as one field. If ${JSON.stringify(other)} separates the fields, set formatSettings.delimiter.`,
    );
  }
  if (head.complete && TOTALS_LINE.test(head.bytes.toString("latin1", Math.max(0, head.length - 1024), head.length))) {
    remarks.push(
      "The last line looks like a row of totals, and was read like any other record. If it loaded, leave it out with filterExpression.",
    );
  }
  return remarks;
}

function otherDelimiter({ header, records, width }: Structure): string | undefined {
  if (width !== 1 || !header || records.length === 0) return undefined;
  return OTHER_DELIMITERS.find((mark) => {
    const counts = [header, ...records].map(({ cells: [cell = ""] }) => cell.split(mark).filter(Boolean).length);
    return counts[0]! > 1 && counts.every((count) => count === counts[0]);
  });
}
