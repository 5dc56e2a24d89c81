import { accepted } from "../contract/tally.js";
import type { Entry } from "./log.js";

/** What became of all the records that jobs have ever brought to a table. Deleting rows takes nothing off it. */
export interface Intake {
  loaded: number;
  rejected: number;
  filtered: number;
  /** When records last loaded, in epoch milliseconds. */
  loadedAt?: number;
}

export const NO_INTAKE: Intake = { loaded: 0, rejected: 0, filtered: 0 };

export function withIntake(intake: Intake, { ledger, timestamp }: Entry): Intake {
  const tally = ledger.by?.tally;
  if (!tally) return intake;
  // A batch that failed has accepted records too, and has loaded none.
  const loaded = tally.numRowsPersisted > 0 ? accepted(tally) : 0;
  return {
    loaded: intake.loaded + loaded,
    rejected: intake.rejected + tally.numRowsSkippedByError,
    filtered: intake.filtered + tally.numRowsSkippedByFilter,
    loadedAt: loaded > 0 ? timestamp : intake.loadedAt,
  };
}
