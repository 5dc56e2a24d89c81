import { expect, test } from "vitest";
import { wasLoadedBefore } from "../../src/cli/commands/load.js";

test("a job that read records is not called already loaded, though its first page of files was skipped", () => {
  const outcome = (numRowsRead: number): any => ({
    executionStatus: "completed",
    health: { status: "ok" },
    totals: { numRowsRead },
    files: [{ status: "skipped" }],
  });
  expect([0, 1].map(outcome).map(wasLoadedBefore)).toEqual([true, false]);
});
