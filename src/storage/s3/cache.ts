import { createHash } from "node:crypto";
import { link, mkdir, readdir, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { onDisk, unlessMissing, type Scratch } from "../disk.js";

const DOWNLOADS_AT_ONCE = 8;

export interface CachedObject {
  /** Tells it from every other object, in any store. */
  location: string;
  download(): AsyncIterable<Uint8Array>;
}

/**
 * Local copies of objects that never change, shared by every process on the data folder. Whoever uses a copy gets a hard
 * link of its own to it, so anyone may evict any copy at any time, and no process need know what another is reading.
 */
export class LocalCache {
  readonly #limit = pLimit(DOWNLOADS_AT_ONCE);

  constructor(
    readonly folder: string,
    readonly scratch: Scratch,
    readonly maxBytes: number,
  ) {}

  async lend<T>(objects: CachedObject[], use: (paths: string[]) => Promise<T>): Promise<T> {
    const loan = this.scratch.path();
    const paths = objects.map((_, index) => join(loan, String(index)));
    try {
      await onDisk(() => Promise.all([loan, this.folder].map((folder) => mkdir(folder, { recursive: true }))));
      const fetching = objects.map((object, index) => this.#limit(() => this.#fetch(object, paths[index]!)));
      // No download may still be writing into the loan when it is removed.
      await Promise.allSettled(fetching);
      if ((await Promise.all(fetching)).includes("downloaded")) await this.trim();
      return await use(paths);
    } finally {
      await rm(loan, { recursive: true, force: true });
    }
  }

  async forget(location: string): Promise<void> {
    await rm(this.#pathOf(location), { force: true });
  }

  /** Evicts the least recently used copies beyond the bound, and all that were last used before that time. */
  async trim(unusedSince = new Date(0)): Promise<void> {
    const paths = ((await unlessMissing(readdir(this.folder))) ?? []).map((name) => join(this.folder, name));
    const found = await Promise.all(paths.map((path) => unlessMissing(stat(path))));
    const copies = found.flatMap((facts, at) =>
      facts ? { path: paths[at]!, size: facts.size, used: facts.mtime } : [],
    );
    let bytes = 0;
    for (const { path, size, used } of copies.sort((a, b) => Number(b.used) - Number(a.used))) {
      bytes += size;
      if (bytes > this.maxBytes || used < unusedSince) await rm(path, { force: true });
    }
  }

  async #fetch({ location, download }: CachedObject, path: string): Promise<"cached" | "downloaded"> {
    const copy = this.#pathOf(location);
    if (await unlessMissing(link(copy, path).then(() => true))) {
      await utimes(path, new Date(), new Date());
      return "cached";
    }
    await onDisk(async () => {
      // Synced, or a power cut could leave a copy that is cut short under its final name.
      await writeFile(path, download(), { flush: true });
      await link(path, `${path}.copy`);
      await rename(`${path}.copy`, copy);
    });
    return "downloaded";
  }

  #pathOf(location: string): string {
    return join(this.folder, createHash("sha256").update(location).digest("hex"));
  }
}
