import type { Stores } from "../../catalog/stores.js";
import { supersede } from "../../rejects/superseding.js";
import { advance, type Stream } from "../../sources/streams/stream.js";
import { commit } from "../../tables/commit.js";
import type { Note } from "../report/notes.js";
import type { StreamAttempt } from "./commits.js";
import { positionMarks, positionsOf } from "./ledger.js";

/** Moves only the partitions whose offsets are lost, to the earliest that they have. */
export async function skipLostOffsets(
  stores: Stores,
  { table, family }: StreamAttempt,
  stream: Required<Stream>,
): Promise<Note> {
  let message = "";
  await commit(stores, table, async (snapshot) => {
    const before = positionsOf(snapshot, family);
    const { moves, losses } = await stream.skipLost(before);
    message =
      losses.length === 0
        ? "No offsets are lost, so none was moved."
        : `${losses.join(" ")} The job goes on from the earliest offsets there.`;
    return { operation: "RESET", marks: positionMarks(family, before, advance(before, moves)) };
  });
  return { healthStatus: "warn", code: "OffsetsReset", message };
}

/** Moves every partition back to where the spec says to start. */
export async function rewindOffsets(
  stores: Stores,
  { jobId, table, family, spec }: StreamAttempt,
  stream: Required<Stream>,
): Promise<Note> {
  const { readFromPoint = "earliest" } = spec;
  const moves = await stream.rewind(readFromPoint);
  await commit(stores, table, (snapshot) => {
    const before = positionsOf(snapshot, family);
    const superseded = readFromPoint === "earliest" ? supersede(snapshot, jobId) : {};
    return { operation: "RESET", marks: { ...positionMarks(family, before, advance(before, moves)), ...superseded } };
  });
  const effect =
    readFromPoint === "earliest"
      ? "Records that were loaded before are loaded again, and the job's rejects so far are superseded."
      : "Records that were not read yet are skipped.";
  return {
    healthStatus: "warn",
    code: "OffsetsReset",
    message: `Every partition was moved to its ${readFromPoint} offset. ${effect}`,
  };
}
