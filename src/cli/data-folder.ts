import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CommandError } from "./exit.js";

const ADDRESS_FILE = "service.url";

export interface FolderClaim {
  /** Tells commands that run beside the service where it listens. */
  announce(url: string): void;
  release(): void;
}

export function createDataFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new CommandError(`Cannot make the data folder: ${(error as Error).message}. Check TALLYHOUSE_DATA_DIR.`);
  }
}

/** Keeps a second service off the folder. The system holds the lock, so it ends with the process, however that ends. */
export async function claimDataFolder(folder: string): Promise<FolderClaim> {
  const { tryLock } = await import("fs-native-extensions");
  const lock = openSync(join(folder, "service.lock"), "a", 0o600);
  if (!tryLock(lock)) {
    closeSync(lock);
    const url = announcedUrl(folder);
    throw new CommandError(
      `Tallyhouse is already running on the data folder ${folder}${url ? `, at ${url}` : ""}. ` +
        'Use that one (the "load" command adds files to it), stop it, or set TALLYHOUSE_DATA_DIR to another folder.',
    );
  }
  const withdraw = (): void => rmSync(join(folder, ADDRESS_FILE), { force: true });
  withdraw();
  return {
    announce: (url) => writeFileSync(join(folder, ADDRESS_FILE), `${url}\n`),
    release() {
      withdraw();
      closeSync(lock);
    },
  };
}

export function announcedUrl(folder: string): string | undefined {
  const path = join(folder, ADDRESS_FILE);
  return (existsSync(path) && readFileSync(path, "utf8").trim()) || undefined;
}
