import type { Schemas } from "../contract/schemas.js";
import type { Origin } from "./origin.js";

const QUOTED_LENGTH = 80;

/** One way in which records go wrong. Many errors share one. In `message`, `{value}` stands for each one's value. */
export interface Cause {
  stage: Schemas["Stage"];
  code: Schemas["RejectCode"];
  message: string;
  columnName?: string;
  fieldName?: string;
  fieldIndex?: number;
}

export interface RecordError<C extends Cause = Cause> {
  cause: C;
  value?: string;
}

/** A bad record that is kept. */
export interface Reject {
  /** Counts a job's rejects from 0, in source order and on through its attempts. A replay keeps the number. */
  number: number;
  /** The record was loaded all the same, with a null for each bad value. */
  warning: boolean;
  origin: Origin;
  errors: RecordError[];
  /** The row as JSON, where a check or the table refused it. What an earlier stage saw follows from `origin`. */
  row?: string;
}

/** A reject as a table's log has it now. */
export interface StoredReject extends Reject {
  /** The job that first read the record. Its replays list the reject too. */
  ownerId: string;
  state: Schemas["RejectState"];
  resolvedBy?: string;
  createdAt: Date;
}

export function rejectId(ownerId: string, number: number): string {
  return `${ownerId}.${number}`;
}

/** Undefined unless `id` could be that of one of this owner's rejects. */
export function numberOf(ownerId: string, id: string): number | undefined {
  const digits = id.slice(ownerId.length + 1);
  return id.startsWith(`${ownerId}.`) && /^(0|[1-9]\d{0,14})$/.test(digits) ? Number(digits) : undefined;
}

export function messageOf({ cause, value = "" }: RecordError): string {
  const characters = [...value.slice(0, QUOTED_LENGTH * 2 + 1)];
  const shown = characters.length > QUOTED_LENGTH ? `${characters.slice(0, QUOTED_LENGTH).join("")}…` : value;
  return cause.message.replaceAll("{value}", () => `'${shown}'`);
}

/** `messageOf` for the columns `message` and `value` of a scan. */
export const MESSAGE_SQL = `replace(message, '{value}', '''' || CASE WHEN length(value) > ${QUOTED_LENGTH}
  THEN left(value, ${QUOTED_LENGTH}) || '…' ELSE coalesce(value, '') END || '''')`;
