import { counted } from "../../contract/counts.js";
import { bad, sumTallies, type Tally } from "../../contract/tally.js";
import { failure, type Conclusion } from "../receipt.js";
import { describeCause, describeStop, mostCommonFirst } from "../report/notes.js";
import type { Progress } from "./ledger.js";
import type { StreamSpec } from "./spec.js";
import type { Staged } from "./stage.js";

const DEFAULT_ROWS_FOR_PERCENT = 1000;
/** Small commits are counted together, so that the window stays this short however slow the stream is. */
const WINDOW_PARTS = 10;

function windowOf({ errorHandling }: StreamSpec): number {
  return errorHandling?.minRowsForPercent ?? DEFAULT_ROWS_FOR_PERCENT;
}

function sumOf(parts: Progress["recent"]): Progress["recent"][number] {
  return parts.reduce((sum, part) => ({ read: sum.read + part.read, bad: sum.bad + part.bad }), { read: 0, bad: 0 });
}

/** The progress once a commit with this tally is made. */
export function progressAfter(spec: StreamSpec, before: Progress, tally: Tally): Progress {
  const window = windowOf(spec);
  const recent = [...before.recent];
  const open = recent.length > 0 && recent.at(-1)!.read < window / WINDOW_PARTS ? recent.splice(-1) : [];
  recent.push(sumOf([...open, { read: tally.numRowsRead, bad: bad(tally) }]));
  while (sumOf(recent.slice(1)).read >= window) recent.shift();
  return {
    ...before,
    tally: sumTallies([before.tally, tally]),
    bad: before.bad + bad(tally),
    recent,
    ...(bad(tally) > 0 && { lastBadAt: Date.now() }),
  };
}

/** How the attempt ends, if these records take it past one of its limits. */
export function judgeLimits(spec: StreamSpec, { recent }: Progress, { stop, causes }: Staged): Conclusion | undefined {
  const { maxErrorPercent = 100 } = spec.errorHandling ?? {};
  const latest = sumOf(recent);
  const [top] = mostCommonFirst(causes);
  const tooMany = (why: string): Conclusion => {
    const likely = top ? ` The latest cause is ${describeCause(top)}` : "";
    const message = `${why}. All that was read is committed, and a restart goes on from there.${likely}`;
    return failure("error_limit_exceeded", "TooManyErrors", message);
  };
  if (stop) return tooMany(describeStop(stop, spec.maxParseExceptions));
  if (latest.read < windowOf(spec) || latest.bad * 100 <= maxErrorPercent * latest.read) return undefined;
  return tooMany(
    `${counted(latest.bad, "record")} of the last ${latest.read} went wrong, more than ${maxErrorPercent}% (maxErrorPercent)`,
  );
}
