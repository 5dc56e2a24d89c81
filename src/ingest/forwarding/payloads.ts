import { stringifyJson } from "../../contract/json.js";
import type { Reject, StoredReject } from "../../rejects/reject.js";
import { presentReject, stageRecordOf } from "../rejects/presentation.js";
import type { Delivery, RecordPolicy } from "./target.js";

/** The source's bytes, or the record as the failing stage saw it. The parse stage saw only those bytes. */
export function payloadOf(reject: Reject, policy: RecordPolicy): Uint8Array {
  const record = policy === "STAGE_RECORD" ? stageRecordOf(reject) : undefined;
  return record ? Buffer.from(stringifyJson(record)) : reject.origin.raw;
}

/** The reject as the API shows it, with the job's id, and the payload in `raw`. */
export function asJson(reject: StoredReject, { jobId, recordPolicy }: Delivery): string {
  return stringifyJson({ jobId, ...presentReject(reject, payloadOf(reject, recordPolicy)) });
}

/** A delivery as one NDJSON file. Its name follows from its first reject, so sending it again replaces it. */
export function asFile(delivery: Delivery, prefix: string = ""): { name: string; content: Buffer } {
  const { jobId, rejects } = delivery;
  const name = fileName(prefix, jobId, rejects[0]!.number);
  return { name, content: Buffer.from(rejects.map((reject) => `${asJson(reject, delivery)}\n`).join("")) };
}

export function fileName(prefix: string, jobId: string, firstNumber: number): string {
  return `${prefix}${/[^/]$/.test(prefix) ? "/" : ""}${jobId}-${String(firstNumber).padStart(12, "0")}.ndjson`;
}
