import { counted, grouped } from "../../contract/counts.js";
import type { Schemas } from "../../contract/schemas.js";
import { accepted, bad, type Tally } from "../../contract/tally.js";
import { CauseCounter, type CauseCount } from "../pipeline/causes.js";
import { compileTransform } from "../pipeline/transform.js";
import { failure, type Conclusion } from "../receipt.js";
import { fieldNotes } from "../report/field-notes.js";
import { causeNotes, describeCause, describeStop, mostCommonFirst, type Note } from "../report/notes.js";
import { remarkNotes, type Remarked } from "../report/remark-notes.js";
import { basesOf } from "./positions.js";
import type { BatchPlan } from "./plan.js";
import { tallyOfSplits, type SplitResult } from "./split-result.js";

/** Decides how an attempt ends, once its source has been read as far as it will be. */
export function concludeBatch(plan: BatchPlan, results: SplitResult[]): Conclusion {
  const tally = tallyOfSplits(results);
  const causes = causesOf(results);
  const ending =
    judgeFailure(plan, results, tally, causes) ?? judgeEmpty(plan, tally) ?? describeSuccess(plan, results, tally);
  const union = (key: "late" | "seen" | "ignored" | "filled"): string[] => [
    ...new Set(results.flatMap((result) => result[key])),
  ];
  const hasRows = ending.state === "completed" && accepted(tally) > 0;
  const facts = {
    late: union("late"),
    seen: union("seen"),
    ignored: union("ignored"),
    filled: hasRows ? union("filled") : undefined,
  };
  const notes = [
    ...remarkNotes(remarksOf(plan, results)),
    ...fileNotes(plan, results),
    ...causeNotes(causes),
    ...(results.at(-1)?.stop ? [] : fieldNotes(compileTransform(plan.recipe), facts)),
  ];
  return { ...ending, notes: [...notes, ...ending.notes] };
}

export function causesOf(results: SplitResult[]): CauseCount[] {
  const counter = new CauseCounter();
  const bases = basesOf(results);
  results.forEach(({ causes }, index) => {
    const { record, line } = bases[index]!;
    for (const cause of causes) {
      const { recordNumber, lineNumber } = cause.first;
      counter.add({
        ...cause,
        first: {
          ...cause.first,
          recordNumber: recordNumber && recordNumber + record,
          lineNumber: lineNumber && lineNumber + line,
        },
      });
    }
  });
  return counter.counts;
}

function judgeFailure(
  plan: BatchPlan,
  results: SplitResult[],
  tally: Tally,
  causes: CauseCount[],
): Conclusion | undefined {
  const { onFileError = "fail", maxErrorPercent = 100 } = plan.recipe.errorHandling;
  const [top] = mostCommonFirst(causes);
  const likely = top ? ` The most common cause is ${describeCause(top)}` : "";
  const tooMany = (why: string): Conclusion =>
    failure("error_limit_exceeded", "TooManyErrors", `${why}, so nothing was loaded.${likely}`);

  const faulty = results.flatMap(({ parts }) => parts).find(({ error }) => error !== undefined);
  if (faulty && onFileError === "fail") {
    const advice = 'Nothing was loaded. To load the rest, set errorHandling.onFileError to "skip" or "tolerate".';
    return failure(
      "file_error",
      "CannotReadFile",
      `Cannot read "${plan.inputs[faulty.input]!.name}". ${faulty.error} ${advice}`,
    );
  }
  const stop = results.at(-1)?.stop;
  if (stop) return tooMany(describeStop(stop, plan.maxParseExceptions));
  if (bad(tally) * 100 > maxErrorPercent * tally.numRowsRead) {
    return tooMany(
      `${counted(bad(tally), "record")} of ${grouped(tally.numRowsRead)} went wrong, more than ${maxErrorPercent}% (maxErrorPercent)`,
    );
  }
  if (!top || tally.numRowsSkippedByError < tally.numRowsRead || plan.replay) return undefined;

  const guesses = remarksOf(plan, results)[0]?.remarks?.map((remark) => ` ${remark}`) ?? [];
  const message = `Every record was rejected.${guesses.join("")}${likely}${top.stage === "parse" ? " Check the format and its settings." : ""}`;
  if (causes.some(({ code }) => code === "InsertTimeNull")) return failure("null_timestamp", "InsertTimeNull", message);
  return failure(top.stage === "parse" ? "cannot_parse_source" : "no_rows_ingested", "JobFailed", message);
}

/** A replace by nothing would be a delete that nobody asked for. */
function judgeEmpty({ replacement }: BatchPlan, tally: Tally): Conclusion | undefined {
  if (!replacement || accepted(tally) > 0) return undefined;
  const message = `${describeTally(tally)} With no row to put in their place, no rows were replaced.`;
  return failure("no_rows_ingested", "InsertCannotBeEmpty", message);
}

function describeSuccess(plan: BatchPlan, results: SplitResult[], tally: Tally): Conclusion {
  const unread = results.flatMap(({ parts }) => parts).filter(({ error }) => error !== undefined).length;
  const fileErrors = `${counted(unread, "file")} could not be read to the end.`;
  const message = unread > 0 ? `${describeTally(tally)} ${fileErrors}` : describeTally(tally);
  const notes: Note[] = [{ healthStatus: "ok", code: "JobCompleted", message }];
  const warned = (code: Schemas["Health"]["code"], text: string): Conclusion => ({
    state: "completed",
    health: { status: "warn", code, message: text },
    message,
    notes,
  });

  // No count shows what such a file held, so it comes before the warnings that the tally gives too.
  if (unread > 0) return warned("file_error", fileErrors);
  if (bad(tally) > 0) return warned("invalid_rows_found", describeBad(tally));
  if (accepted(tally) === 0 && (plan.inputs.length === 0 || plan.splits.length > 0)) {
    const why = whyNoRows(plan, tally);
    notes.unshift({ healthStatus: "warn", code: "InsertCannotBeEmpty", message: why });
    return warned("no_rows_found", why);
  }
  return { state: "completed", health: { status: "ok" }, message, notes };
}

function whyNoRows({ replay, inputs, sourceType }: BatchPlan, { numRowsRead }: Tally): string {
  if (numRowsRead > 0) return "Every record was filtered out.";
  if (replay) return "There is nothing to replay: no reject is both open and selected.";
  return inputs.length === 0 && (sourceType === "directory" || sourceType === "s3")
    ? "The source selects no file. Paths start at its connection's folder or prefix."
    : "The source has no records.";
}

function describeBad({ numRowsRead, numRowsSkippedByError, numRowsProcessedWithWarning }: Tally): string {
  const fates = { rejected: numRowsSkippedByError, "loaded with a bad value set to null": numRowsProcessedWithWarning };
  const parts = Object.entries(fates).flatMap(([fate, count]) =>
    count > 0 ? `${grouped(count)} ${count === 1 ? "was" : "were"} ${fate}` : [],
  );
  return `Of ${counted(numRowsRead, "record")}, ${parts.join(" and ")}.`;
}

function describeTally(tally: Tally): string {
  const [loaded, rejected, filtered] = [accepted(tally), tally.numRowsSkippedByError, tally.numRowsSkippedByFilter].map(
    grouped,
  );
  return `Read ${counted(tally.numRowsRead, "record")}: ${loaded} loaded, ${rejected} rejected, ${filtered} filtered.`;
}

function remarksOf({ inputs }: BatchPlan, results: SplitResult[]): Remarked[] {
  return results.flatMap(({ parts }) => parts.map(({ input, remarks }) => ({ name: inputs[input]!.name, remarks })));
}

const MOST_FILE_NOTES = 20;

function fileNotes({ inputs, recipe }: BatchPlan, results: SplitResult[]): Note[] {
  const { onFileError = "fail" } = recipe.errorHandling;
  const effect =
    onFileError === "skip" ? "None of its records were loaded." : "Any records before the fault were read.";
  const faults =
    onFileError === "fail" ? [] : results.flatMap(({ parts }) => parts).filter(({ error }) => error !== undefined);
  return [
    ...faults.map(({ input, error }): Note => ({
      healthStatus: "warn",
      code: "CannotReadFile",
      message: `Cannot read "${inputs[input]!.name}". ${error} ${effect}`,
    })),
    ...inputs.flatMap(({ name, skipped }): Note[] =>
      skipped === undefined
        ? []
        : [{ healthStatus: "ok", code: "FileSkipped", message: `Skipped "${name}". ${skipped}` }],
    ),
  ].slice(0, MOST_FILE_NOTES);
}
