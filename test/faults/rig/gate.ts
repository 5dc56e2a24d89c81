import { waitFor } from "../../support/wait.js";

/** One process's use of storage, just before it is made or just after, while that process waits for a verdict. */
export interface Access {
  /** The name under which the process was started. */
  who: string;
  /** `create` is the write that only one writer can win. `scratch` is a local file that has no key yet. */
  action: "read" | "write" | "create" | "remove" | "scratch";
  key: string;
  moment: "before" | "after";
}

/**
 * `away` is an I/O error on a folder and a dropped connection on S3; after the access, it is a reply that was lost.
 * `full` is a full disk. `die` kills the very process that asked, which only one on a folder can do.
 */
export type Verdict = "go" | "away" | "full" | "die";

export type Pattern = { [Part in keyof Access]?: Access[Part] | RegExp };

/** Every access to storage, by any process, passes here. A rule counts its hits, which proves that its fault happened. */
export class Gate {
  #rules = new Set<(access: Access) => Verdict | Promise<Verdict> | undefined>();

  #releases: ((verdict: Verdict) => void)[] = [];

  async judge(access: Access): Promise<Verdict> {
    for (const rule of this.#rules) {
      const verdict = (await rule(access)) ?? "go";
      if (verdict !== "go") return verdict;
    }
    return "go";
  }

  /** Rules on every access that matches, until it is lifted. */
  on(pattern: Pattern, decide: (access: Access) => Verdict | Promise<Verdict>) {
    const hits: Access[] = [];
    const wanted = Object.entries({ moment: "before", ...pattern }) as [keyof Access, string | RegExp][];
    const rule = (access: Access) => {
      const fits = ([part, value]: (typeof wanted)[number]) =>
        value instanceof RegExp ? value.test(access[part]) : value === access[part];
      if (!wanted.every(fits)) return undefined;
      hits.push(access);
      return decide(access);
    };
    this.#rules.add(rule);
    return {
      hits,
      reached: (count = 1) => waitFor(() => hits[count - 1]),
      lift: () => void this.#rules.delete(rule),
    };
  }

  /** Keeps each access that matches waiting until `release`. */
  hold(pattern: Pattern, when = async () => true) {
    let release!: (verdict: Verdict) => void;
    const released = new Promise<Verdict>((resolve) => (release = resolve));
    this.#releases.push(release);
    const { hits, reached, lift } = this.on(pattern, async () => ((await when()) ? released : "go"));
    return {
      hits,
      reached,
      /** Holds no more, and leaves those that are held where they are. */
      lift,
      release(verdict: Verdict = "go") {
        lift();
        release(verdict);
      },
    };
  }

  clear(): void {
    this.#rules.clear();
    for (const release of this.#releases.splice(0)) release("go");
  }
}
