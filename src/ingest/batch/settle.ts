import { bad } from "../../contract/tally.js";
import type { Range } from "../../formats/format.js";
import { compileTransform, fieldSetFor, type Transform } from "../pipeline/transform.js";
import type { Hindsight } from "./load-split.js";
import type { BatchPlan } from "./plan.js";
import { tallyOfSplits, type PartResult, type SplitResult } from "./split-result.js";
import type { Split } from "./splits.js";

/** Reads a split again. Without one, settling ends at the first split that would need it. */
export type Reload = (split: Split, hindsight: Hindsight) => Promise<SplitResult>;

/**
 * Splits run side by side, so each has had to guess where its first record starts, that no bad record came before it,
 * and that no field was found before it. This goes through them in order, reads again any whose guess was wrong, and
 * gives the results that one reader going from start to end would have had.
 */
export async function settleSplits(
  plan: BatchPlan,
  results: (SplitResult | undefined)[],
  reload?: Reload,
): Promise<SplitResult[]> {
  const { onFileError = "fail" } = plan.recipe.errorHandling;
  const transform = compileTransform(plan.recipe);
  const settled: SplitResult[] = [];
  let hindsight: Hindsight = { bad: 0, late: [] };
  /** The part that the split before ended with. Its `covered` reaches as far as its input has been read. */
  let previous: PartResult | undefined;

  for (const [index, planned] of plan.splits.entries()) {
    const [{ input, range }] = planned as [Split[number]];
    const continued = range.start > 0 ? previous : undefined;
    const start = continued?.covered?.end ?? range.start;
    // The file has ended in a fault, or the last record that was read runs over this whole range.
    if (continued && (continued.error !== undefined || start >= (range.end ?? Infinity))) continue;

    let result = results[index];
    if (!result) break;
    if (
      result.planId !== plan.id ||
      !startsAt(result, start, range) ||
      overspends(plan, result, hindsight) ||
      clashes(transform, result, hindsight)
    ) {
      if (!reload) break;
      result = await reload(continued ? [{ input, range: { ...range, start, exact: true } }] : planned, hindsight);
    }
    const faulty = result.parts.find(({ error }) => error !== undefined);
    // This split has kept nothing of a file that is skipped, but the earlier ranges of that file have.
    if (faulty && continued && onFileError === "skip") {
      settled.splice(settled.findIndex(({ parts }) => parts[0]?.input === input));
    }
    settled.push(result);
    if (!result.done || result.stop || (faulty && onFileError === "fail")) break;
    previous = result.parts.at(-1);
    hindsight = { bad: bad(tallyOfSplits(settled)), late: [...new Set(settled.flatMap(({ late }) => late))] };
  }
  return settled;
}

function startsAt({ parts: [first] }: SplitResult, start: number, range: Range): boolean {
  return range.start === 0 || first?.covered?.start === start;
}

/** Whether the split has gone past the record at which the whole job reaches its limit, or has not stopped at it. */
function overspends({ maxParseExceptions = Infinity }: BatchPlan, result: SplitResult, before: Hindsight): boolean {
  return before.bad > 0 && before.bad + bad(tallyOfSplits([result])) > maxParseExceptions;
}

function clashes(transform: Transform, { late }: SplitResult, before: Hindsight): boolean {
  if (late.length === 0 || before.late.length === 0) return false;
  const all = [...new Set([...before.late, ...late])];
  return fieldSetFor(transform, all).late.length < all.length;
}
