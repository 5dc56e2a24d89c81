import { randomUUID } from "node:crypto";
import { FolderStorage } from "./folder.js";
import type { Storage } from "./storage.js";

/** `location` is a folder. */
export function openStorage(location: string, _dataFolder: string): Storage {
  return new FolderStorage(location);
}

/**
 * For start-up. Every commit rests on `create` refusing a key that is taken, and a store that overwrites instead would
 * lose commits without a sign.
 */
export async function checkStorage(storage: Storage): Promise<void> {
  const key = `probes/${randomUUID()}`;
  await storage.create(key, Buffer.from("first"));
  await storage.create(key, Buffer.from("second"));
  const kept = (await storage.read(key))?.toString();
  await storage.remove(key);
  if (kept !== "first") {
    throw new Error(
      `The store at ${storage.location("probes")} ignores conditional writes (If-None-Match), so two writers could ` +
        "overwrite each other's commits. Set TALLYHOUSE_STORAGE to a store that honours them.",
    );
  }
}
