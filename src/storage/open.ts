import { randomUUID } from "node:crypto";
import { FolderStorage } from "./folder.js";
import { configFromEnvironment } from "./s3/client.js";
import { S3Storage } from "./s3/s3.js";
import type { Storage } from "./storage.js";

/** `location` is a folder, or `s3://bucket/prefix`. */
export function openStorage(location: string, dataFolder: string): Storage {
  return location.startsWith("s3://")
    ? new S3Storage(location, dataFolder, configFromEnvironment(process.env))
    : new FolderStorage(location);
}

/**
 * For start-up. Every commit rests on `create` refusing a key that is taken, and a store that overwrites instead would
 * lose commits without a sign. For such a store, this says what is wrong.
 */
export async function checkStorage(storage: Storage): Promise<string | undefined> {
  const key = `probes/${randomUUID()}`;
  await storage.create(key, Buffer.from("first"));
  await storage.create(key, Buffer.from("second"));
  const kept = (await storage.read(key))?.toString();
  await storage.remove(key);
  if (kept === "first") return undefined;
  return (
    `The store at ${storage.location("probes")} ignores conditional writes (If-None-Match), so two writers could ` +
    "overwrite each other's commits. Set TALLYHOUSE_STORAGE to a store that honours them."
  );
}
