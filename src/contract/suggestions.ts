import { distance } from "fastest-levenshtein";

/** The known name that `name` most likely stands for, if any is close. */
function nearest(name: string, known: Iterable<string>): string | undefined {
  const wanted = name.toLowerCase();
  let best: string | undefined;
  let least = Math.max(2, Math.ceil(wanted.length / 2)) + 1;
  for (const candidate of known) {
    const lower = candidate.toLowerCase();
    const overlaps = Math.min(lower.length, wanted.length) > 2 && (lower.includes(wanted) || wanted.includes(lower));
    const gap = Math.min(distance(wanted, lower), overlaps ? 2.5 : Infinity);
    if (gap < least && gap < Math.max(wanted.length, lower.length)) [best, least] = [candidate, gap];
  }
  return best;
}

/** A sentence to append to a message, with its leading space, or nothing. */
export function didYouMean(name: string, known: Iterable<string>): string {
  const match = nearest(name, known);
  return match === undefined ? "" : ` Did you mean "${match}"?`;
}
