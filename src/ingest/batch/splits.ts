import { FileError } from "../../contract/errors.js";
import { WHOLE_INPUT, type Format, type Input, type Range } from "../../formats/format.js";
import type { PinnedInput } from "../../sources/source.js";

const LEAST_BYTES = 4 * 1024 * 1024;
const MOST_BYTES = 256 * 1024 * 1024;

/** Text shrinks about this much, so a compressed input is this much more work than its size suggests. */
const EXPANSION = 5;
/** What opening one more input costs, as if it were bytes to read. */
const OPENING_BYTES = 64 * 1024;

/** What one worker reads at a go: a range of one input, or several whole inputs of one format. */
export type Split = { input: number; range: Range }[];

export interface SplitSizing {
  cores: number;
  /** Overrides the size that would keep those cores busy. */
  splitBytes?: number;
}

type Opener = (pinned: PinnedInput) => { input: Input; format: Format };

/** Cuts the inputs into splits of about equal work, in source order. */
export async function planSplits(inputs: PinnedInput[], open: Opener, sizing: SplitSizing): Promise<Split[]> {
  const weigh = ({ size, settings }: PinnedInput): number =>
    size * (settings.compressionFormat ? EXPANSION : 1) + OPENING_BYTES;
  const total = inputs.reduce((sum, input) => sum + (input.skipped === undefined ? weigh(input) : 0), 0);
  // A whole number of rounds leaves no core idle at the end.
  const rounds = Math.ceil(total / (MOST_BYTES * sizing.cores));
  const target = sizing.splitBytes ?? Math.max(LEAST_BYTES, Math.ceil(total / (rounds * sizing.cores)));

  const splits: Split[] = [];
  let group: { format: Format; weight: number } | undefined;
  for (const [index, pinned] of inputs.entries()) {
    if (pinned.skipped !== undefined) continue;
    const { input, format } = open(pinned);
    const count = Math.round(pinned.size / target);
    if (count > 1 && (await canSplit(format, input))) {
      splits.push(...ranges(pinned.size, count).map((range) => [{ input: index, range }]));
      group = undefined;
      continue;
    }
    if (group?.format !== format || group.weight + weigh(pinned) / 2 > target) {
      splits.push([]);
      group = { format, weight: 0 };
    }
    splits.at(-1)!.push({ input: index, range: WHOLE_INPUT });
    group.weight += weigh(pinned);
  }
  return splits;
}

function ranges(size: number, count: number): Range[] {
  const edge = (index: number): number => Math.floor((size / count) * index);
  return Array.from({ length: count }, (_, index) => ({
    start: edge(index),
    end: index + 1 < count ? edge(index + 1) : undefined,
    exact: index === 0,
  }));
}

/** A file that cannot be read is left whole, and reading it reports the fault. */
async function canSplit(format: Format, input: Input): Promise<boolean> {
  try {
    return await format.canSplit(input);
  } catch (error) {
    if (error instanceof FileError) return false;
    throw error;
  }
}
