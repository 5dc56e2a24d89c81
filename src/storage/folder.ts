import { readSync } from "node:fs";
import { link, mkdir, open, readdir, readFile, rename, rm, stat, writeFile, type FileHandle } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Readable } from "node:stream";
import { isMainThread } from "node:worker_threads";
import { FileError, Outage } from "../contract/errors.js";
import { errorCode, onDisk, Scratch, unlessMissing } from "./disk.js";
import { checkedFolder, checkedKey } from "./keys.js";
import { goneMessage, type ObjectReader, type Storage, type StoredObject } from "./storage.js";

/** A worker's thread has nothing else to do while it waits, and handing each read to another costs more than the read. */
async function readAt(file: FileHandle, target: Uint8Array, position: number): Promise<number> {
  if (!isMainThread) return readSync(file.fd, target, 0, target.length, position);
  return (await file.read(target, 0, target.length, position)).bytesRead;
}

/** Storage in a local folder. Every file is written and synced under a scratch name, and only then given its key. */
export class FolderStorage implements Storage {
  readonly #root: string;
  readonly #scratch: Scratch;
  /** The folders directly below the root that are known to have existed. None is ever removed. */
  readonly #seen = new Set<string>();

  constructor(root: string) {
    this.#root = resolve(root);
    // Inside the root, because neither a rename nor a hard link can cross file systems.
    this.#scratch = new Scratch(join(this.#root, "scratch"));
  }

  location(key: string): string {
    return join(this.#root, checkedKey(key));
  }

  async read(key: string): Promise<Buffer | undefined> {
    return (await unlessMissing(readFile(this.location(key)))) ?? this.#confirmMissing(key);
  }

  open(key: string, start: number): ObjectReader {
    let file: FileHandle | undefined;
    let position = start;
    return {
      read: async (target) => {
        const handle = (file ??= (await unlessMissing(open(this.location(key)))) ?? (await this.#confirmMissing(key)));
        if (!handle) throw new FileError(goneMessage(key));
        let filled = 0;
        for (let count = -1; count !== 0 && filled < target.length; filled += count, position += count) {
          count = await onDisk(() => readAt(handle, target.subarray(filled), position));
        }
        return filled;
      },
      close: async () => file?.close(),
    };
  }

  async write(key: string, content: Uint8Array | Readable): Promise<void> {
    await this.#stage(key, content, rename);
  }

  async create(key: string, content: Uint8Array): Promise<boolean> {
    try {
      // Unlike a rename, a link fails if its name is taken.
      await this.#stage(key, content, link);
      return true;
    } catch (error) {
      if (errorCode(error) === "EEXIST") return false;
      throw error;
    }
  }

  async *list(prefix: string): AsyncIterable<StoredObject> {
    const folder = checkedFolder(prefix);
    for (const entry of (await unlessMissing(readdir(this.location(folder), { withFileTypes: true }))) ?? []) {
      const key = `${folder}/${entry.name}`;
      const found = entry.isFile() && (await unlessMissing(stat(this.location(key))));
      if (found) yield { key, size: found.size, modified: found.mtime };
    }
  }

  async folders(prefix: string): Promise<string[]> {
    const entries = await unlessMissing(readdir(this.location(checkedFolder(prefix)), { withFileTypes: true }));
    return (entries ?? []).filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  }

  async remove(key: string): Promise<void> {
    await onDisk(() => rm(this.location(key), { force: true }));
  }

  scratchPath(): string {
    return this.#scratch.path();
  }

  async sweepScratch(before: Date): Promise<void> {
    await this.#scratch.sweep(before);
  }

  async publish(scratchPath: string, key: string): Promise<void> {
    await onDisk(async () => {
      await sync(scratchPath);
      await place(scratchPath, this.location(key), rename);
    });
  }

  async withLocalFiles<T>(keys: string[], use: (paths: string[]) => Promise<T>): Promise<T> {
    return use(keys.map((key) => this.location(key)));
  }

  /** A volume that is no longer mounted must not look like one whose files are gone, or whose logs have no more entries. */
  async #confirmMissing(key: string): Promise<undefined> {
    const [top, below] = key.split("/") as [string, string?];
    if (below !== undefined && (await unlessMissing(stat(this.location(top))))) this.#seen.add(top);
    else if (this.#seen.has(top)) throw new Outage("The storage folder cannot be used: it has gone, or was emptied.");
  }

  async #stage(key: string, content: Uint8Array | Readable, give: GiveName): Promise<void> {
    const [path, scratch] = [this.location(key), this.scratchPath()];
    // A stream may fail while the file is still being opened; reading it then raises that error.
    if (content instanceof Readable) content.on("error", () => {});
    try {
      await onDisk(async () => {
        await writeFile(scratch, content, { flush: true });
        await place(scratch, path, give);
      });
    } finally {
      await rm(scratch, { force: true });
    }
  }
}

type GiveName = (from: string, to: string) => Promise<void>;

/** A name lasts only once the folder that holds it is synced, and that goes for the names of new folders too. */
async function place(from: string, to: string, give: GiveName): Promise<void> {
  const firstMade = await mkdir(dirname(to), { recursive: true });
  await give(from, to);
  const top = dirname(firstMade ?? to);
  for (let folder = dirname(to); ; folder = dirname(folder)) {
    await sync(folder);
    if (folder === top) break;
  }
}

async function sync(path: string): Promise<void> {
  const file = await open(path);
  try {
    await file.sync();
  } finally {
    await file.close();
  }
}
