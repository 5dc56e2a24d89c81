import type { Origin } from "../../rejects/origin.js";
import type { Cause, Reject } from "../../rejects/reject.js";

/** How often records went wrong in one way, and where first. It holds none of their contents, so it can be logged. */
export interface CauseCount extends Cause {
  count: number;
  first: Pick<Origin, "sourceName" | "recordNumber" | "lineNumber" | "partition" | "offset">;
}

export function causeKey({ stage, code, columnName }: Cause): string {
  return `${stage} ${code} ${columnName ?? ""}`;
}

/** Counts errors by stage, code and column. */
export class CauseCounter {
  #byKey = new Map<string, CauseCount>();
  #byCause = new WeakMap<Cause, CauseCount>();

  /** In the order in which they first occurred. */
  get counts(): CauseCount[] {
    return [...this.#byKey.values()].map((count) => ({ ...count }));
  }

  countErrors(errors: Reject["errors"], origin: Origin): void {
    for (let index = 0; index < errors.length; index++) {
      const { cause } = errors[index]!;
      let count = this.#byCause.get(cause);
      if (!count) {
        const { stage, code, message, columnName, fieldName } = cause;
        const { sourceName, recordNumber, lineNumber, partition, offset } = origin;
        const first = { sourceName, recordNumber, lineNumber, partition, offset };
        this.#byCause.set(cause, (count = this.add({ stage, code, message, columnName, fieldName, count: 0, first })));
      }
      count.count++;
    }
  }

  /** Takes in what was counted later in the source. */
  add(more: CauseCount): CauseCount {
    const count = this.#byKey.get(causeKey(more)) ?? { ...more, count: 0 };
    this.#byKey.set(causeKey(more), count);
    count.count += more.count;
    return count;
  }
}
