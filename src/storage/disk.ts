import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { Outage } from "../contract/errors.js";

const FULL = new Set(["ENOSPC", "EDQUOT"]);
const AWAY = new Set(["EIO", "EROFS", "ESTALE", "EMFILE", "ENFILE", "ETIMEDOUT"]);

export function errorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException | undefined)?.code ?? "";
}

/** A disk that is full or away may come back, so work that needs it waits. Other errors are left as they are. */
export function asDiskOutage(error: unknown): unknown {
  const code = errorCode(error);
  // DuckDB writes its own files, and reports the system's error as text.
  const fromEngine = error instanceof Error && /^IO Error.*(No space left on device|Disk quota)/s.test(error.message);
  if (FULL.has(code) || fromEngine) return new Outage("The disk is full. Free some space.", { cause: error });
  return AWAY.has(code) ? new Outage(`The disk cannot be used (${code}).`, { cause: error }) : error;
}

export async function onDisk<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw asDiskOutage(error);
  }
}

export async function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw asDiskOutage(error);
  }
}

/** A folder for files that are still being written. */
export class Scratch {
  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  path(): string {
    return join(this.folder, randomUUID());
  }

  async sweep(before: Date): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const path = join(this.folder, name);
      const found = await unlessMissing(stat(path));
      if (!found || found.mtime >= before) continue;
      // An empty folder may be where a running engine spills, and it would not make that folder again.
      if (!found.isDirectory() || (await unlessMissing(readdir(path)))?.length)
        await rm(path, { recursive: true, force: true });
    }
  }
}
