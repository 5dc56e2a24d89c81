import type { Schemas } from "../../contract/schemas.js";
import { bad, sumTallies } from "../../contract/tally.js";
import type { Conclusion } from "../receipt.js";
import type { BatchPlan } from "./plan.js";
import type { PartResult, SplitResult } from "./split-result.js";

type JobFile = Schemas["JobFile"];

/** What became of each input. Without a conclusion, the attempt is still running. */
export function fileStatuses(plan: BatchPlan, results: SplitResult[], conclusion?: Conclusion): JobFile[] {
  const { onFileError = "fail" } = plan.recipe.errorHandling;
  const partsByInput: PartResult[][] = plan.inputs.map(() => []);
  for (const part of results.flatMap(({ parts }) => parts)) partsByInput[part.input]!.push(part);
  const stoppedIn = results.at(-1)?.stop && results.at(-1)!.parts.at(-1)!.input;
  const failedOnAll =
    conclusion?.state === "failed" && stoppedIn === undefined && conclusion.health.code !== "file_error";

  return plan.inputs.map(({ name, skipped }, input) => {
    const parts = partsByInput[input]!;
    const tally = sumTallies(parts.map((part) => part.tally));
    const { filteredBy: _, ...totals } = conclusion?.state === "completed" ? tally : { ...tally, numRowsPersisted: 0 };
    const file = (status: JobFile["status"], statusMessage?: string): JobFile => ({
      name,
      status,
      statusMessage,
      totals,
    });
    const error = parts.find((part) => part.error !== undefined)?.error;

    if (skipped !== undefined) return file("skipped", skipped);
    if (error !== undefined && onFileError === "fail") return file("failed", error);
    if (error !== undefined && (onFileError === "skip" || tally.numRowsRead === 0)) return file("skipped", error);
    if (!conclusion) return file(parts.some(({ storedBytes }) => storedBytes > 0) ? "loading" : "pending");
    if (conclusion.state === "completed")
      return error === undefined ? file(bad(tally) > 0 ? "loaded_with_errors" : "loaded") : file("partial", error);
    if (failedOnAll || input === stoppedIn) return file("failed", conclusion.message);
    return file("pending", `Not loaded, since the job ${conclusion.state === "failed" ? "failed" : "was canceled"}.`);
  });
}
