import type { Bases } from "../../rejects/files.js";
import type { SplitResult } from "./split-result.js";

/** For each of some settled splits, how many rejects came before it, and how many records and lines of its input. */
export function basesOf(results: SplitResult[]): Bases[] {
  let next: Bases = { number: 0, record: 0, line: 0 };
  return results.map(({ parts: [first], rejects }, index) => {
    const continues = first !== undefined && results[index - 1]?.parts.at(-1)?.input === first.input;
    const bases = continues ? next : { number: next.number, record: 0, line: 0 };
    next = {
      number: bases.number + rejects.reduce((sum, { count }) => sum + count, 0),
      record: bases.record + (first?.tally.numRowsRead ?? 0),
      line: bases.line + (first?.lines ?? 0),
    };
    return bases;
  });
}
