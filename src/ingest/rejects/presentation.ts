import { isUtf8 } from "node:buffer";
import { parseTrustedJson } from "../../contract/json.js";
import type { Schemas } from "../../contract/schemas.js";
import { fieldsOf } from "../../formats/kept-records.js";
import { messageOf, rejectId, type Reject, type StoredReject } from "../../rejects/reject.js";

/** A reject as the API, the downloads and the targets show it. */
export function presentReject(reject: StoredReject, payload: Uint8Array = reject.origin.raw): Schemas["Reject"] {
  const { ownerId, number, state, resolvedBy, createdAt, origin, errors } = reject;
  const { sourceName, recordNumber, lineNumber, byteOffset, partition, offset } = origin;
  const raw = Buffer.from(payload.buffer, payload.byteOffset, payload.length);
  const rawEncoding = isUtf8(raw) ? "utf8" : "base64";
  return {
    id: rejectId(ownerId, number),
    state,
    resolvedByJobId: resolvedBy,
    createdTimestamp: createdAt.toISOString(),
    sourceName,
    recordNumber,
    lineNumber,
    byteOffset,
    partition,
    offset,
    raw: raw.toString(rawEncoding),
    rawEncoding,
    stageRecord: stageRecordOf(reject),
    errors: errors.map((error) => {
      const { stage, code, columnName, fieldName, fieldIndex } = error.cause;
      return { stage, code, columnName, fieldName, fieldIndex, value: error.value, message: messageOf(error) };
    }),
  };
}

/** The record as the first stage that refused it saw it. The parse stage sees only bytes. */
export function stageRecordOf({ row, origin, errors }: Reject): Record<string, unknown> | undefined {
  if (row !== undefined) return parseTrustedJson(row) as Record<string, unknown>;
  return errors[0]!.cause.stage === "parse" ? undefined : fieldsOf(origin);
}
