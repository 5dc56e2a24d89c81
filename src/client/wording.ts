// How the command line and the dashboard both put the API's replies into words.
import { stringifyJson } from "../contract/json.js";
import type { Schemas } from "../contract/schemas.js";

export function cellText(value: unknown): string {
  return typeof value === "string" ? value : stringifyJson(value ?? null);
}

export function positionOf({ lineNumber, recordNumber, partition, offset }: Schemas["Reject"]): string {
  if (offset !== undefined) return `partition ${partition}, offset ${offset}`;
  return lineNumber === undefined ? `record ${recordNumber}` : `line ${lineNumber}`;
}

/** What the example of a cause says about that cause. It may have other errors too. */
export function causeMessage({ code, columnName, example }: Schemas["RejectCause"]): string {
  const error = example.errors.find((each) => each.code === code && each.columnName === columnName);
  return (error ?? example.errors[0])?.message ?? "";
}
