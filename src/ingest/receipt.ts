import type { Schemas } from "../contract/schemas.js";
import type { Tally } from "../contract/tally.js";
import type { Receipt } from "../tables/change.js";
import type { Note } from "./report/notes.js";

/** How an attempt ends, in the words that its users see. */
export interface Conclusion {
  state: Receipt["state"];
  health: Schemas["Health"];
  message: string;
  notes: Note[];
}

/** What a receipt holds beside its state and tally: all that the job shows once it has ended. */
export interface ReceiptDetails extends Omit<Conclusion, "state"> {
  files?: Schemas["JobFile"][];
}

export function failure(code: NonNullable<Schemas["Health"]["code"]>, logCode: string, message: string): Conclusion {
  return {
    state: "failed",
    health: { status: "error", code, message },
    message,
    notes: [{ healthStatus: "error", code: logCode, message }],
  };
}

export function receiptFor(
  { jobId, attempt }: { jobId: string; attempt: number },
  { state, ...conclusion }: Conclusion,
  tally: Tally,
  files?: Schemas["JobFile"][],
): Receipt {
  const details: ReceiptDetails = { ...conclusion, files };
  return { jobId, attempt, state, finishedAt: new Date().toISOString(), tally, details };
}
