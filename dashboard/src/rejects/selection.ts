import type { Schemas } from "tallyhouse/client/client";

/** The rejects of one cause, or all of them. */
export type Selection = Pick<Schemas["RejectSelection"], "code" | "columnName">;

/** Whether the selection takes in open rejects of this cause. */
export function isOpenIn(selection: Selection, { code, columnName, openCount }: Schemas["RejectCause"]): boolean {
  return openCount > 0 && (selection.code ?? code) === code && (selection.columnName ?? columnName) === columnName;
}

export function describeSelection({ code, columnName }: Selection): string {
  return `open rejects${code ? ` with the code ${code}` : ""}${columnName ? ` in the column ${columnName}` : ""}`;
}
