import { causeMessage, cellText, positionOf } from "../client/wording.js";
import { grouped } from "../contract/counts.js";
import type { Schemas } from "../contract/schemas.js";
import { accepted } from "../contract/tally.js";
import { tableLines } from "./columns.js";
import { shortened } from "./terminal.js";

const PREVIEWED = 10;

export function tallyLines(totals: Schemas["Totals"], acceptedAs: string): string[] {
  const nulled = totals.numRowsProcessedWithWarning;
  const counts: [string, number, string?][] = [
    ["read", totals.numRowsRead],
    [acceptedAs, accepted(totals), nulled ? ` (${grouped(nulled)} with a bad value set to null)` : ""],
    ["rejected", totals.numRowsSkippedByError],
    ["filtered", totals.numRowsSkippedByFilter],
  ];
  const width = grouped(totals.numRowsRead).length;
  return counts.map(([name, count, remark = ""]) => `  ${grouped(count).padStart(width)} ${name}${remark}`);
}

export function causeLines(causes: Schemas["RejectCause"][]): string[] {
  const rows = causes.map((cause) => {
    const { count, openCount, code, columnName, example } = cause;
    const message = shortened(causeMessage(cause), 200);
    return [grouped(count), grouped(openCount), code, columnName ?? "", `${positionOf(example)}: ${message}`];
  });
  return tableLines(["records", "open", "code", "column", "example"], rows);
}

export function rejectLines(reject: Schemas["Reject"]): string[] {
  const { sourceName, state, id, raw, rawEncoding, errors } = reject;
  return [
    `${sourceName}, ${positionOf(reject)} (${state}, id ${id})`,
    `  ${rawEncoding === "base64" ? "base64: " : ""}${shortened(raw, 500)}`,
    ...errors.map(({ code, columnName, message }) => `  ${code}${columnName ? ` in ${columnName}` : ""}: ${message}`),
    "",
  ];
}

export function previewLines({ columns = [], rows, rejects, totals }: Schemas["Preview"]): string[] {
  const headings = columns.map(({ name, dataType }) => `${name} (${dataType})`);
  const cells = rows.slice(0, PREVIEWED).map((row) => columns.map(({ name }) => shortened(cellText(row[name]), 60)));
  return [
    ...(cells.length > 0 ? [...tableLines(headings, cells), ""] : []),
    ...rejects.slice(0, PREVIEWED).flatMap(rejectLines),
    "A preview of the first records. Nothing was loaded.",
    ...tallyLines(totals, "would load"),
  ];
}
