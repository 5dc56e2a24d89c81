import { dateOf, type Order, type TimeSpelling } from "./dates.js";

const MOST_TEMPLATES = 4;

/** How a field spells its times, where ISO 8601 is not enough. */
export interface SampledTimes {
  /** The commonest first. */
  templates: string[];
  /** Some values are ISO 8601. */
  iso: boolean;
  /** Absent unless the day and the month are both numbers before the year. */
  order?: Order | "either" | "both";
  shortYear: boolean;
}

interface Spelt {
  count: number;
  orders: Set<TimeSpelling["order"]>;
  shortYear: boolean;
}

export class TimeEvidence {
  iso = 0;
  #spelt = new Map<string, Spelt>();

  /** Gives false if the value is no time. */
  add(spelling: TimeSpelling | undefined, count: number): boolean {
    if (!spelling) return false;
    const { template, order, shortYear } = spelling;
    const entry = this.#spelt.get(template) ?? { count: 0, orders: new Set(), shortYear };
    this.#spelt.set(template, entry);
    entry.count += count;
    entry.orders.add(order);
    return true;
  }

  /** How many values the conclusion would read. */
  get count(): number {
    return this.#commonest().reduce((sum, [, { count }]) => sum + count, this.iso);
  }

  conclude(): SampledTimes {
    const commonest = this.#commonest();
    const orders = new Set(commonest.flatMap(([, entry]) => [...entry.orders]));
    const shown = (["day first", "month first"] as const).filter((order) => orders.has(order));
    // 31.01.2024 says nothing about 01/02/2024.
    const unsettled = commonest.filter(([, entry]) => entry.orders.has("either")).map(([template]) => template);
    const isShown = unsettled.every((template) =>
      commonest.some(([other, entry]) => dateOf(other) === dateOf(template) && entry.orders.has(shown[0])),
    );
    return {
      templates: commonest.map(([template]) => template),
      iso: this.iso > 0,
      order: shown.length > 1 ? "both" : !isShown || (shown.length === 0 && orders.has("either")) ? "either" : shown[0],
      shortYear: commonest.some(([, { shortYear }]) => shortYear),
    };
  }

  #commonest(): [string, Spelt][] {
    return [...this.#spelt].sort(([, a], [, b]) => b.count - a.count).slice(0, MOST_TEMPLATES);
  }
}
