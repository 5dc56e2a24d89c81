import { emptyTally } from "../../contract/tally.js";
import { combined, type Change, type Receipt } from "../../tables/change.js";
import { commit } from "../../tables/commit.js";
import type { TableRef } from "../../tables/paths.js";
import type { Rewriting } from "../../tables/rewrite.js";
import type { Snapshot } from "../../tables/snapshot.js";
import { receiptFor, type Conclusion } from "../receipt.js";

/** One attempt of a job that reads no records, and changes the rows that a table already has. */
export interface RewriteOrder extends Rewriting {
  table: TableRef;
  jobId: string;
  attempt: number;
}

export interface Rewrite {
  change: Change;
  /** What it did, for the job's status and log. */
  message: string;
  /** It found nothing to do. */
  idle?: boolean;
}

/** Ends the attempt in one commit. `prepare` runs again for each version that the commit tries to follow. */
export async function commitRewrite(
  order: RewriteOrder,
  prepare: (snapshot: Snapshot) => Promise<Rewrite>,
): Promise<Receipt> {
  const { stores, table, jobId, attempt } = order;
  let receipt!: Receipt;
  await commit(stores, table, async (snapshot) => {
    const rewrite = await prepare(snapshot);
    receipt = receiptFor(order, conclusionOf(rewrite), emptyTally());
    return combined(rewrite.change, { by: { jobId, attempt }, receipt });
  });
  return receipt;
}

function conclusionOf({ message, idle }: Rewrite): Conclusion {
  return {
    state: "completed",
    health: idle ? { status: "warn", code: "no_rows_found", message } : { status: "ok" },
    message,
    notes: [{ healthStatus: idle ? "warn" : "ok", code: "JobCompleted", message }],
  };
}
