import { counted } from "../../contract/counts.js";
import type { Schemas } from "../../contract/schemas.js";
import { NOT_WHOLE } from "../../sql/values/numbers.js";
import type { CauseCount } from "../pipeline/causes.js";
import type { Stop } from "../pipeline/verdicts.js";

/** A line for a job's log. It names fields and positions, never a record's values. */
export type Note = Omit<Schemas["LogEntry"], "timestamp">;

const MOST_CAUSES = 50;
const MOST_NAMES = 10;

export function listed(names: string[]): string {
  const shown = names.slice(0, MOST_NAMES).map((name) => `"${name.slice(0, 100)}"`);
  return names.length > MOST_NAMES ? `${shown.join(", ")} and ${names.length - MOST_NAMES} more` : shown.join(", ");
}

function describePosition({ sourceName, recordNumber, lineNumber, partition, offset }: CauseCount["first"]): string {
  if (offset !== undefined)
    return `offset ${offset}${partition === undefined ? "" : ` of partition ${partition}`} of "${sourceName}"`;
  return `record ${recordNumber}${lineNumber === undefined ? "" : ` (line ${lineNumber})`} of "${sourceName}"`;
}

export function describeCause({ code, columnName, message }: CauseCount): string {
  return `${code}${columnName === undefined ? "" : ` in column "${columnName}"`}: ${message.replaceAll("{value}", "<value>")}`;
}

export function mostCommonFirst(causes: CauseCount[]): CauseCount[] {
  return causes.toSorted((a, b) => b.count - a.count);
}

/** Prices that start whole make a long column, and no mapping can then put a fraction in it. */
function adviceOn({ message, columnName }: CauseCount): string {
  return message === NOT_WHOLE && columnName !== undefined
    ? " If the column is to hold fractions, widen it to double with a PUT of the table, and replay."
    : "";
}

/** One line for each cause of bad records. */
export function causeNotes(causes: CauseCount[]): Note[] {
  const notes = mostCommonFirst(causes).map((cause): Note => ({
    healthStatus: cause.code === "UnknownSchema" ? "error" : "warn",
    code: cause.stage === "parse" && cause.code !== "UnknownSchema" ? "CannotParseExternalData" : "CannotProcessRow",
    message: `${counted(cause.count, "record")}, first at ${describePosition(cause.first)}. ${describeCause(cause)}${adviceOn(cause)}`,
  }));
  if (notes.length <= MOST_CAUSES) return notes;
  const message = `The rejects' summary has ${notes.length - MOST_CAUSES} less common causes.`;
  return [...notes.slice(0, MOST_CAUSES), { healthStatus: "warn", code: "CannotProcessRow", message }];
}

/** Why the pipeline stopped at a record. */
export function describeStop(stop: Stop, maxParseExceptions: number | undefined): string {
  return stop === "limit"
    ? `More than ${counted(maxParseExceptions!, "record")} went wrong (maxParseExceptions)`
    : 'A record went wrong where the policy is "fail"';
}
