import type { Readable } from "node:stream";

export interface StoredObject {
  key: string;
  size: number;
  modified: Date;
}

export interface ObjectReader {
  /** Reads on until `target` is full or the object ends, and gives the count. `FileError` if the object is gone. */
  read(target: Uint8Array): Promise<number>;
  close(): Promise<void>;
}

/**
 * Where everything lasting is kept: a folder, or a bucket. Keys are `/`-separated paths that the service makes up from
 * ids, never from users' names. Whatever a method writes is whole and durable once it resolves, and invisible until
 * then. A store that is away or full throws `Outage`.
 */
export interface Storage {
  /** The path or URI at which other tools find `key`. */
  location(key: string): string;

  /** The whole of a small object, or undefined if there is none. */
  read(key: string): Promise<Buffer | undefined>;

  /** Reads an object of any size, which must be one that never changes, from `start` on. */
  open(key: string, start: number): ObjectReader;

  write(key: string, content: Uint8Array | Readable): Promise<void>;

  /**
   * Writes only if `key` is absent. After false, or after an `Outage`, the object may still be this very call's own
   * (a retry can meet its first try), so a caller that needs to know reads it back.
   */
  create(key: string, content: Uint8Array): Promise<boolean>;

  /** The objects directly in the folder `prefix`, in no set order. */
  list(prefix: string): AsyncIterable<StoredObject>;

  /** The names of the folders directly below `prefix`. */
  folders(prefix: string): Promise<string[]>;

  /** Removing what is absent is no error. */
  remove(key: string): Promise<void>;

  /** A fresh local path. The caller publishes or deletes the file; what a killed process leaves is swept later. */
  scratchPath(): string;

  /** Deletes the scratch files that were last written, and the local copies that were last used, before that time. */
  sweepScratch(before: Date): Promise<void>;

  /** Moves a finished scratch file to `key`. */
  publish(scratchPath: string, key: string): Promise<void>;

  /** Lends `use` a local path for each of these objects, which must be ones that never change. */
  withLocalFiles<T>(keys: string[], use: (paths: string[]) => Promise<T>): Promise<T>;
}

export function goneMessage(key: string): string {
  return `The stored file ${key} no longer exists.`;
}
