import type { Storage } from "../storage/storage.js";
import { assertFormat, FORMAT } from "./actions.js";

// A table's files under `_tallyhouse/` are JSON objects that state their format.

export function writeOwnFile(storage: Storage, key: string, content: object): Promise<void> {
  return storage.write(key, Buffer.from(JSON.stringify({ format: FORMAT, ...content })));
}

export async function readOwnFile<T>(storage: Storage, key: string): Promise<T | undefined> {
  const stored = await storage.read(key);
  if (!stored) return undefined;
  const { format, ...content } = JSON.parse(stored.toString()) as { format: number };
  assertFormat(format, `The file ${key}`);
  return content as T;
}
