import { badArgument, RequestError, type Problem } from "../../contract/errors.js";

/** Gathers what is wrong with a spec, so that its author hears of everything at once. */
export class Problems {
  #all: Problem[] = [];

  add(target: string | undefined, message: string): void {
    this.#all.push({ target, message });
  }

  /** What `attempt` gives, or undefined if it finds fault with the part of the spec at `target`. */
  at<T>(target: string, attempt: () => T): T | undefined {
    try {
      return attempt();
    } catch (error) {
      return this.#take(target, error);
    }
  }

  atAsync<T>(target: string, attempt: () => Promise<T>): Promise<T | undefined> {
    return attempt().catch((error: unknown) => this.#take(target, error));
  }

  #take(target: string, error: unknown): undefined {
    if (!(error instanceof RequestError) || error.code !== "BadArgument") throw error;
    const problems = error.problems.length > 0 ? error.problems : [{ message: error.message }];
    this.#all.push(...problems.map((problem) => ({ ...problem, target: problem.target ?? target })));
  }

  throwIfAny(): void {
    if (this.#all.length > 0) throw badArgument(...this.#all);
  }
}
